import fs from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {checkConfigDir} from '../../../../src/agents/claude/setup/checks.ts';
import {addLine, EMPTY_TRANSCRIPT} from '../../../../src/agents/claude/transcript/transcript.ts';
import {parseLine} from '../../../../src/agents/claude/transcript/line.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';
import * as line from '../lines.ts';

const rows = () => readBoard().sessions;
const waitForState = (state) =>
  waitFor(
    () => rows().find((row) => row.state === state),
    () => JSON.stringify(rows()),
  );
const DAY_MS = 86_400_000;
// Off Linux, a start from before the process began would mean that its pid was reused.
const longAgo = {startedAt: Date.now() - 3 * DAY_MS};
const task = (id, type = 'shell') => ({id, type, status: 'running', description: id});

test('before setup, the status file and the transcript tell work, its end and an error apart', async () => {
  const claude = fakeClaude(enterSandbox(), {file: process.platform === 'linux' ? longAgo : {}});
  claude.setStatus('busy');
  claude.append(line.prompt(), line.toolUse('a', 'Edit', {file_path: `${claude.cwd}/src/a.ts`}));
  expect(rows()).toMatchObject([
    {state: 'working', tool: 'Edit', detail: 'src/a.ts', model: 'claude-opus-5-6', context: {tokens: 21_010}},
  ]);
  expect(readBoard().notes).toMatchObject([{id: 'setup'}]);

  claude.append(line.toolResult('a'), line.toolUse('b', 'Bash', {command: 'git push'}));
  claude.setStatus('waiting', {waitingFor: 'permission prompt'});
  expect(rows()).toMatchObject([{state: 'approval', tool: 'Bash', detail: 'git push', requests: []}]);

  claude.append(line.toolResult('b'), line.reply('\nPushed.\nDetails follow.'));
  claude.setStatus('idle');
  expect(rows()).toMatchObject([{state: 'done', detail: 'Pushed.', unseen: true, turn: {filesWritten: 1}}]);

  claude.append(line.prompt(), line.apiError('Usage limit reached', 'rate_limit'));
  expect(rows()).toMatchObject([{state: 'error', detail: 'Usage limit reached', limited: true}]);

  claude.append(line.prompt(), line.interrupt());
  await waitForState('idle');
});

test('a model keeps the mark of its large context window', () => {
  const claude = fakeClaude(enterSandbox());
  claude.append({...line.reply('Done.'), requestedModel: 'claude-opus-5-6[1m]'});
  expect(rows()[0].model).toBe('claude-opus-5-6[1m]');
});

test('a resumed conversation does not bring back its last result', () => {
  const claude = fakeClaude(enterSandbox());
  claude.append({...line.reply('From yesterday.'), timestamp: new Date(Date.now() - DAY_MS)});
  expect(rows()).toMatchObject([{state: 'idle', detail: ''}]);
});

test('only tasks since the last prompt hold a session in background, and a teammate never does', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  await claude.stop('Serving.', {background_tasks: [task('server')]});
  expect(rows()).toMatchObject([{state: 'background', waitingFor: 'server', unseen: true}]);

  await claude.prompt();
  await claude.stop('Fixed.', {background_tasks: [task('server'), task('helper', 'in_process_teammate')]});
  expect(rows()).toMatchObject([{state: 'done', detail: 'Fixed.'}]);
});

test('three subagents give one `done`, when the last has reported', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  const states = [];
  for (const left of [['a', 'b', 'c'], ['b', 'c'], ['c']]) {
    await claude.hook('Stop', {background_tasks: left.map((id) => task(id, 'subagent'))});
    states.push(rows()[0].state);
    await claude.hook('UserPromptSubmit', {prompt: '<task-notification>'});
    states.push(rows()[0].state);
  }
  await claude.stop();
  expect([...states, rows()[0].state].join(' ')).toBe(
    'background working background working background working done',
  );
});

test('an event that comes late does not revive an interrupted turn', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  claude.setStatus('idle');
  await waitForState('idle');
  await claude.hook('PostToolUse', {tool_name: 'Bash'});
  await claude.hook('Notification', {notification_type: 'idle_prompt'});
  expect(rows()).toMatchObject([{state: 'idle'}]);
});

test.each([
  ['an unknown status', (claude) => claude.setStatus('pondering')],
  ['a half-written file', (claude) => fs.writeFileSync(claude.statusFile, '{"pid":')],
  ['no file', (claude) => fs.rmSync(claude.statusFile)],
])('with %s, hooks and transcript carry on, and doctor says so', async (_, spoil) => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  expect(checkConfigDir(claude.home)).toMatchObject([{level: 'ok'}]);
  spoil(claude);
  expect(rows()).toMatchObject([{state: 'working', evidence: 'hooks and transcript'}]);
  expect(checkConfigDir(claude.home)).toMatchObject([{level: 'warning'}]);
  claude.append(line.interrupt());
  expect(rows()).toMatchObject([{state: 'idle'}]);
});

test('a live process with no evidence is `unknown`', () => {
  fakeClaude(enterSandbox()).setStatus(undefined);
  expect(rows()).toMatchObject([{state: 'unknown'}]);
});

test('silence never removes a row, and `kill -9` does', async () => {
  const claude = fakeClaude(enterSandbox());
  claude.setStatus('busy', {statusUpdatedAt: Date.now() - DAY_MS});
  expect(rows()).toMatchObject([{state: 'working'}]);
  await claude.kill();
  expect(fs.existsSync(claude.statusFile)).toBe(true);
  expect(rows()).toEqual([]);
});

// Windows notices this only after a moment, which `test/windows/system.test.ts` waits for.
test.skipIf(process.platform === 'win32')('a pid that another process took over has no row', () => {
  fakeClaude(enterSandbox(), {file: {...longAgo, procStart: '1'}});
  expect(rows()).toEqual([]);
});

// Only Linux has pid namespaces.
test.runIf(process.platform === 'linux')('a pid from another namespace is never checked here', () => {
  const claude = fakeClaude(enterSandbox(), {pid: 5_000_000, file: {pidDomain: 'linux::pid:[1]'}});
  claude.setStatus('busy');
  expect(rows()).toMatchObject([{state: 'working', pid: null, location: null}]);
});

test("a session in the editor's panel is not in the terminal that started the editor", async () => {
  const editor = {CURSOR_TRACE_ID: 'c', VSCODE_CODE_CACHE_PATH: '/Cursor/CachedData/1'};
  const env = {TERM: 'xterm-kitty', KITTY_WINDOW_ID: '1', ...editor};
  await fakeClaude(enterSandbox(), {env, file: {entrypoint: 'claude-vscode'}}).prompt();
  expect(rows()[0].location.env).toEqual({TERM_PROGRAM: 'vscode', ...editor});
});

test('scripts are counted and spare workers hidden, but every session with a person is shown', () => {
  const sandbox = enterSandbox();
  for (let index = 0; index < 20; index++) fakeClaude(sandbox, {file: {entrypoint: 'sdk-cli'}});
  fakeClaude(sandbox, {file: {spare: true, kind: 'bg'}});
  fakeClaude(sandbox, {project: 'remote', file: {entrypoint: 'sdk-cli', bridgeSessionId: 'b'}});
  fakeClaude(sandbox, {project: 'editor', file: {entrypoint: 'claude-vscode'}});
  fakeClaude(sandbox, {project: 'desktop', file: {entrypoint: 'claude-desktop'}});
  expect(readBoard().unattended).toBe(20);
  expect(
    rows()
      .map(({label}) => label)
      .sort(),
  ).toEqual(['desktop', 'editor', 'remote']);
});

test('an end without a start is harmless, and a Stop that lands after the end brings nothing back', async () => {
  const claude = fakeClaude(enterSandbox());
  fs.rmSync(claude.statusFile);
  await claude.hook('SessionEnd', {reason: 'other'});
  await claude.hook('Stop');
  expect(rows()).toEqual([]);
});

test('a second config folder shares the board once a hook has run there', async () => {
  const sandbox = enterSandbox();
  fakeClaude(sandbox, {project: 'home'});
  await fakeClaude(sandbox, {project: 'work', configDir: 'work-account'}).hook('SessionStart');
  fakeClaude(sandbox, {project: 'older', configDir: 'work-account'});
  expect(
    rows()
      .map(({label}) => label)
      .sort(),
  ).toEqual(['home', 'older', 'work']);
});

test('/rename wins over a made-up title, and a derived name is no title', () => {
  const claude = fakeClaude(enterSandbox(), {file: {name: 'proj-67', nameSource: 'derived'}});
  expect(rows()[0].title).toBeNull();
  claude.setStatus('idle', {name: 'Made up', nameSource: 'auto'});
  expect(rows()[0].title).toBe('Made up');
  claude.append({type: 'custom-title', customTitle: 'mine\u001B]0;x\u0007'});
  expect(rows()[0].title).toBe('mine');
});

test('no transcript line makes the reader throw', () => {
  const shapes = [
    line.prompt(),
    line.reply('x'),
    line.toolUse('a', 'Bash', {questions: [null]}),
    line.toolResult('a'),
    line.apiError('x', 'y'),
  ];
  const names = fc.constantFrom(
    'type',
    'message',
    'timestamp',
    'call',
    'attachment',
    'error',
    'cwd',
    'compactMetadata',
  );
  const lines = fc.tuple(fc.constantFrom<any>(...shapes), fc.dictionary(names, fc.jsonValue(), {maxKeys: 2}));
  fc.assert(
    fc.property(fc.array(lines), (all) => {
      const parsed = all.flatMap(
        ([shape, noise]) => parseLine(Buffer.from(JSON.stringify({...shape, ...noise}))) ?? [],
      );
      expect(parsed.reduce(addLine, EMPTY_TRANSCRIPT).replyAtMs).not.toBeNaN();
    }),
    {seed: 3, numRuns: 300},
  );
});
