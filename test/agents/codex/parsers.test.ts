import {spawn} from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import {expect, onTestFinished, test} from 'vitest';
import {runsCommand} from '../../../src/agents/codex/requests/approved.ts';
import {readDaemonRequest, unwrapShell} from '../../../src/agents/codex/daemon/request.ts';
import {readCodexProcessWithPs, parseMode} from '../../../src/agents/codex/state/process.ts';
import {readPayload} from '../../../src/agents/codex/hook/payload.ts';
import {describeActivity, parseRolloutLine} from '../../../src/agents/codex/rollout/line.ts';
import {requestSchema} from '../../../src/core/request.ts';
import {STATES} from '../../../src/core/session.ts';
import {enterStage, readFixture} from './stage.ts';
import {waitForStart} from '../../support/wait.ts';

test.each([
  ['codex', 'terminal'],
  ['codex --no-daemon resume 123', 'terminal'],
  ['codex -p review -C exec', 'terminal'],
  ['codex -m gpt-6-sol exec hello', 'exec'],
  ['codex app-server --listen unix:// --managed-daemon', 'daemon'],
  ['codex app-server --analytics-default-enabled', 'other'],
])('`%s` runs as %s', (command, mode) => {
  expect(parseMode(command.split(' '))).toBe(mode);
});

// Windows has no `ps`.
test.skipIf(process.platform === 'win32').for([
  ['/opt/My Tools/codex app-server --managed-daemon', 'daemon'],
  ['/opt/@openai/codex-darwin-arm64/bin/codex-aarch64-apple-darwin exec', 'exec'],
  ['codex exec tidy /src/codex', 'exec'],
  ['codex', 'terminal'],
])('by its command line, `%s` runs as %s', async ([argv0, mode]) => {
  const child = spawn('/bin/sh', [], {argv0});
  onTestFinished(() => void child.kill());
  await waitForStart(child.pid);
  expect(readCodexProcessWithPs(Number(child.pid))).toMatchObject({process: {pid: child.pid}, mode});
});

test('a payload needs sound ids, and a reshaped field reads as missing', () => {
  const payload = {hook_event_name: 'Stop', session_id: 'a-1', cwd: '/'};
  expect(readPayload({...payload, agent_id: null, model: {}, tool_input: []})).toEqual({
    ...payload,
    tool_input: {},
  });
  for (const fields of [{session_id: '../a'}, {session_id: 1}, {agent_id: 'a/b'}, {cwd: null}])
    expect(readPayload({...payload, ...fields})).toBeUndefined();
  expect(readPayload(null)).toBeUndefined();
});

test('a quoted script comes out of its shell call as it went in', () => {
  const quote = (text) =>
    text
      .split(/('[^a-z]*)/)
      .map((part) => (part.includes("'") ? `"${part.replace(/["\\$`]/g, '\\$&')}"` : `'${part}'`))
      .join('');
  const scripts = fc.string({unit: fc.constantFrom(...'ab \'"\\$`\n;é'.split(''))});
  fc.assert(
    fc.property(scripts, (script) => unwrapShell(`/bin/zsh -lc ${quote(script)}`) === script),
    {seed: 1},
  );
});

test.each([
  `/bin/bash -lc 'ls' ; rm x`,
  `/tmp/bin/bash -lc 'ls'`,
  `/bin/bash -lc "$(id)"`,
  `/bin/bash -lc 'ls`,
])('%s is shown whole', (command) => expect(unwrapShell(command)).toBe(command));

test.each([
  [['/bin/bash', '-c', 'make && make test'], 'make && make test', true],
  [['/bin/bash', '-c', 'make test'], 'make && make test', false],
  [['git', 'commit', '-m', 'a b'], 'git add . && git commit -m "a b"', true],
  [['node', '/usr/bin/npm', 'test'], 'npm test', true],
  [['node', '/srv/server.js'], 'npm test', false],
  [['cargo', 'test'], 'npm test', false],
  [[], 'npm test', false],
])('whether %j runs `%s`: %s', (args, command, expected) => {
  expect(runsCommand(args, command)).toBe(expected);
});

test('random values in a rollout, or a torn one, leave a row with clean text', () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  const lines = ['command', 'question-later', 'usage-limit'].flatMap((name) =>
    readFixture(`rollouts/${name}`),
  );
  const keys = [...new Set(lines.flatMap(({payload}) => Object.keys(payload)))];
  const damage = fc.dictionary(
    fc.constantFrom(...keys),
    fc.oneof(fc.jsonValue(), fc.string({unit: 'binary'})),
  );
  const damaged = fc.tuple(fc.constantFrom(...lines), damage);
  const property = fc.property(fc.array(damaged), fc.uint8Array(), (picked, garbage) => {
    fs.writeFileSync(stage.rollout, garbage);
    for (const [line, fields] of picked) stage.append({...line, payload: {...line.payload, ...fields}});
    const {state, detail} = stage.row();
    return STATES.includes(state) && !/[\u0000-\u001F]/.test(detail);
  });
  fc.assert(property, {seed: 2});
});

test('random parameters from the daemon give a sound request or none', () => {
  const methods = ['commandExecution/requestApproval', 'fileChange/requestApproval', 'tool/requestUserInput'];
  const names = fc.constantFrom('command', 'kind', 'questions', 'availableDecisions', 'startedAtMs', 'cwd');
  const values = fc.oneof(fc.jsonValue(), fc.string());
  const property = fc.property(
    fc.constantFrom(...methods),
    fc.dictionary(names, values),
    (method, fields) => {
      const params = {threadId: 'a', turnId: 'b', itemId: 'c', ...fields};
      const handed = readDaemonRequest({method: `item/${method}`, params}, [], '/');
      return !handed || requestSchema.safeParse(handed.request).success;
    },
  );
  fc.assert(property, {seed: 3, numRuns: 300});
});

test.each([
  ['Bash', {name: 'exec', input: 'text(await tools.exec_command({cmd: "list"}))'}],
  ['Bash', {name: 'shell_command', arguments: '{"command":"list"}'}],
  ['mcp__db__run', {name: 'exec', input: 'text(await tools.mcp__db__run({command: "list"}))'}],
  ['mcp__db__run', {name: 'mcp__db__run', arguments: '{"command":"list"}'}],
  ['shell', {name: 'shell', namespace: 'mcp__db', arguments: '{"command":"list"}'}],
])('a call with a command is named %s: %j', (tool, call) => {
  const line = {timestamp: new Date(), type: 'response_item', payload: {type: 'function_call', ...call}};
  expect(describeActivity(parseRolloutLine(Buffer.from(JSON.stringify(line))))).toEqual({
    tool,
    detail: 'list',
  });
});
