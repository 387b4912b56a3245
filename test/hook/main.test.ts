import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {readBoard} from '../../src/sessions/board.ts';
import {readLog} from '../../src/store/log.ts';
import * as line from '../agents/claude/lines.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {HOOK} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';

const SILENT = {exitCode: 0, stdout: '', stderr: ''};

function ourFiles(sandbox) {
  const entries = fs
    .readdirSync(sandbox.state, {recursive: true})
    .map((name) => path.join(sandbox.state, name));
  // A waiting hook may be writing its code cache, through a temporary file.
  return entries.filter((file) => !/cache.hook-.*\.draft$/.test(file) && fs.statSync(file).isFile());
}

const allOurText = (sandbox) =>
  ourFiles(sandbox)
    .map((file) => fs.readFileSync(file, 'latin1'))
    .join();

test.each([
  ['nothing', ''],
  ['bytes', Buffer.from([0xff, 0, 0xfe])],
  ['cut-off JSON', '{"prompt":"CANARY'],
  ['another shape', '[1]'],
  ['null', 'null'],
])('the hook is silent on %s', async (_, input) => {
  const sandbox = enterSandbox();
  for (const agent of ['claude', 'codex', 'nobody']) {
    expect(await sandbox.run(process.execPath, [HOOK, agent], {input})).toMatchObject(SILENT);
  }
  expect(JSON.stringify(readLog())).not.toContain('CANARY');
});

test('a payload past the limit is refused with a reason, and one below it counts', async () => {
  const claude = fakeClaude(enterSandbox());
  expect(await claude.hook('Stop', {last_assistant_message: 'x'.repeat(17 * 2 ** 20)})).toMatchObject(SILENT);
  expect(readLog()).toMatchObject([{kind: 'fault', text: expect.stringContaining('16 MiB')}]);
  await claude.stop('x'.repeat(15 * 2 ** 20));
  expect(readBoard().sessions[0].detail).toBe(`${'x'.repeat(299)}…`);
});

test('the hook is silent when its folder cannot be made', async () => {
  const sandbox = enterSandbox();
  sandbox.write('.local/state', 'a file in the way');
  const claude = fakeClaude(sandbox);
  expect(await claude.hook('Stop')).toMatchObject(SILENT);
  expect(await claude.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {}})).toMatchObject(SILENT);
});

test('50 hooks at once lose nothing', async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  const events = [
    'SessionStart',
    'UserPromptSubmit',
    'Stop',
    'StopFailure',
    'PreCompact',
    'PostCompact',
    'SessionEnd',
  ];
  // Most events come only once, so a lost update would leave a fact out.
  const burst = [...events, ...Array.from({length: 43}, () => 'Notification')].toSorted(
    (a, b) => a.length - b.length,
  );
  const results = await Promise.all(
    burst.map((event) => claude.hook(event, {notification_type: 'permission_prompt'})),
  );
  expect(results).toMatchObject(burst.map(() => SILENT));

  const [file, ...leftovers] = ourFiles(sandbox).filter((name) => name.includes('sessions'));
  expect(leftovers).toEqual([]);
  expect(Object.keys(JSON.parse(sandbox.read(file)).value).join(' ')).toBe(
    'origin conversation launch start prompt userPrompt stop failure compactStart compactEnd dialog end'
      .split(' ')
      .sort()
      .join(' '),
  );
});

// It tests the launcher for `sh`.
test.runIf(process.platform === 'linux').each(['dash', 'bash'])(
  'without CLAUDE_PID, a %s between us and the agent is passed over',
  async (shell) => {
    const sandbox = enterSandbox();
    const claude = fakeClaude(sandbox, {pid: process.pid});
    const input = JSON.stringify(claude.payload('UserPromptSubmit'));
    await sandbox.run(
      shell,
      ['-c', `${shell} -c '"$0" "$1" claude; :' "$0" "$1"; :`, process.execPath, HOOK],
      {input},
    );
    expect(readBoard().sessions).toMatchObject([{pid: process.pid, promptedAtMs: expect.any(Number)}]);
  },
);

async function playTurn(sandbox) {
  const claude = fakeClaude(sandbox, {env: {ANTHROPIC_API_KEY: 'CANARY-key', OTHER: 'CANARY-env'}});
  await claude.prompt('CANARY-prompt');
  claude.append(line.prompt('CANARY-prompt'), line.toolUse('a', 'Bash', {command: 'SAID-command'}));
  const {waiting} = await claude.ask('Bash', {command: 'SAID-command'});
  const whileOpen = allOurText(sandbox);
  claude.append(line.toolResult('a', 'CANARY-output'));
  await waiting;
  await claude.hook('PostToolUseFailure', {tool_input: {command: 'SAID-command'}, error: 'CANARY-output'});
  await claude.hook('PostCompact', {compact_summary: 'CANARY-summary'});
  await claude.stop('SAID-reply\nCANARY-second-line', {
    session_title: 'SAID-title',
    session_crons: [{id: 'c', prompt: 'CANARY-timer'}],
  });
  return {whileOpen, shown: JSON.stringify(await sandbox.status())};
}

test('prompts, tool output and the environment reach no file of ours, and a closed request leaves no input', async () => {
  const sandbox = enterSandbox();
  const {whileOpen, shown} = await playTurn(sandbox);
  expect(whileOpen).toContain('SAID-command');
  expect(shown).toContain('SAID-reply');
  expect(whileOpen + allOurText(sandbox)).not.toContain('CANARY');
  expect(allOurText(sandbox)).not.toContain('SAID-command');
});

test('under strict privacy no conversation text is stored or shown', async () => {
  const sandbox = enterSandbox();
  sandbox.configure({privacy: 'strict', alerts: {events: {failedCommand: true}}});
  const {whileOpen, shown} = await playTurn(sandbox);
  expect(shown).toContain('background');
  expect(whileOpen + shown + allOurText(sandbox)).not.toMatch(/CANARY|SAID/);
});

// Windows has no file modes.
test.skipIf(process.platform === 'win32')('our files and folders are private', async () => {
  const sandbox = enterSandbox();
  await playTurn(sandbox);
  const modes = ourFiles(sandbox).flatMap((file) =>
    [file, path.dirname(file)].map((each) => fs.statSync(each).mode & 0o777),
  );
  expect(new Set(modes)).toEqual(new Set([0o600, 0o700]));
});
