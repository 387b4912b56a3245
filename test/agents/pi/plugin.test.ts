import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import register from '../../../src/agents/pi/plugin/main.ts';
import {trackTurns} from '../../../src/agents/pi/plugin/turns.ts';
import {sendAnswer} from '../../../src/approvals/answers.ts';
import {sendReply} from '../../../src/approvals/replies.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterPluginSandbox} from '../shared/plugin/support.ts';

/** Stands in for Pi. Its dialogs stay open until the test types an answer, or their signal aborts. */
function startPi(cwd, {mode = 'tui', obeysSignal = true} = {}) {
  const handlers = {};
  const shown: ((typed) => void)[] = [];
  const open = (cancelled) => (_title, _second, options?) =>
    new Promise((resolve) => {
      shown.push(resolve);
      if (obeysSignal) options?.signal?.addEventListener('abort', () => resolve(cancelled));
    });
  const ui: any = {confirm: open(false), select: open(undefined), custom: open(undefined)};
  ui.onTerminalInput = (listener) => (handlers['key'] = listener);
  const leaf = {type: 'message'};
  const sessionManager = {
    getSessionId: () => 'c1',
    getSessionFile() {},
    getSessionName() {},
    getEntries: () => [],
    getLeafEntry: () => leaf,
  };
  const context = {mode, cwd, ui, sessionManager, getContextUsage() {}, abort() {}};
  const emit = (name, event = {}) => handlers[name](event, context);
  register({on: (name, handler) => (handlers[name] = handler)} as any);
  emit('session_start');
  onTestFinished(() => emit('session_shutdown', {reason: 'quit'}));
  return {ui, emit, leaf, type: (typed) => shown.at(-1)(typed)};
}

function begin(options = {}) {
  const stage = enterPluginSandbox();
  const pi = startPi(stage.sandbox.home, options);
  const run = (command) =>
    pi.emit('tool_execution_start', {toolCallId: command, toolName: 'bash', args: {command}});
  const nextRequest = async () => (await stage.waitForRow(({requests}) => requests.length > 0)).requests[0];
  const answer = (request, given) => sendAnswer('row', request, given, 'test');
  pi.emit('agent_start');
  return {...stage, ...pi, run, nextRequest, answer};
}

test('a queued prompt shows once it joins the turn', () => {
  const {handlers, toReport} = trackTurns('/project', () => false);
  handlers.input({text: 'first', source: 'interactive'});
  handlers.agent_start();
  handlers.input({text: 'second', source: 'interactive'});
  handlers.message_end({message: {role: 'assistant'}});
  expect(toReport().detail).toBe('first');
  handlers.message_start({message: {role: 'user', content: 'second'}});
  expect(toReport().detail).toBe('second');
});

test('recorded events give these states', () => {
  enterPluginSandbox();
  const turns = trackTurns('/project', () => false);
  const seen: string[] = [];
  for (const line of fs
    .readFileSync(path.join(ROOT, 'test/fixtures/pi/events.jsonl'), 'utf8')
    .trim()
    .split('\n')) {
    const event = JSON.parse(line);
    if (event.type === 'session_before_compact') turns.noteUserAction();
    turns.handlers[event.type]?.(event);
    const {state, detail, retryAtMs} = turns.toReport();
    const text = `${retryAtMs ? 'retry' : state} ${detail}`.trim();
    if (text !== seen.at(-1) && !detail.includes('[[script')) seen.push(text);
  }
  expect(seen).toEqual([
    'idle',
    'working rm -rf build; touch a',
    'working',
    'working f.txt',
    'done All **done**.',
    'retry 500: Overloaded',
    'done Hm',
    'working touch b',
    'idle Interrupted',
    'retry 401: Bad key',
    'error 401: Bad key',
    'compacting',
    'idle',
    'idle Interrupted',
  ]);
});

test.each([
  ['confirm', ['Run this?', 'make'], {decision: 'allow'}, true],
  ['confirm', ['Run this?', 'make'], {decision: 'deny'}, false],
  ['select', ['Dangerous:\n\n  make\n\nAllow?', ['Yes', 'No']], {decision: 'allow'}, 'Yes'],
  ['select', ['Dangerous:\n\n  make\n\nAllow?', ['Yes', 'No']], {decision: 'deny'}, 'No'],
  ['select', ['Which?', ['a', '\u001B[1mb']], {decision: 'reply', replies: [['b']]}, '\u001B[1mb'],
  ['select', ['Which?', ['a', 'b']], {decision: 'deny'}, undefined],
])('%s %j answered with %j gives %j', async (kind, args, given, result) => {
  const {ui, run, nextRequest, answer} = begin();
  run('make');
  const asked = ui[kind](...args);
  expect(answer(await nextRequest(), given)).toBe('sent');
  expect(await asked).toBe(result);
});

test('a dialog shows as a command only if it quotes that command, and a select takes only its choices', async () => {
  const {ui, run, type, nextRequest, answer, waitForState} = begin();
  run('ls');
  void ui.confirm('Delete the tools?', 'All of them.');
  const {body, fields} = await nextRequest();
  expect([body, fields.map(({value}) => value)]).toEqual([
    {type: 'input'},
    ['Delete the tools?', 'All of them.', expect.stringContaining('"ls"')],
  ]);
  type(false);
  void ui.select('Which?', ['a']);
  const [question] = (await waitForState('question')).requests;
  expect(answer(question, {decision: 'reply', replies: [['typed']]})).toBe('refused');
});

test('an answer to a dialog that has closed does not decide the same dialog asked again', async () => {
  const {ui, type, nextRequest, answer, waitForRow} = begin();
  const first = ui.confirm('Run this?', 'make');
  const request = await nextRequest();
  type(false);
  expect(await first).toBe(false);
  const second = ui.confirm('Run this?', 'make');
  answer(request, {decision: 'allow'});
  await waitForRow(({requests}) => requests[0] && requests[0].id !== request.id);
  type(false);
  expect(await second).toBe(false);
});

test("a dialog that did not close keeps the terminal's answer", async () => {
  const {ui, type, nextRequest, answer, waitForRow} = begin({obeysSignal: false});
  const asked = ui.confirm('Run this?', 'make');
  answer(await nextRequest(), {decision: 'allow'});
  await waitForRow(({requests}) => requests[0].status === 'terminal-only');
  type(false);
  expect(await asked).toBe(false);
});

// Wine makes no symbolic links, and Windows lets only some users make them.
test.skipIf(process.platform === 'win32')(
  'a command whose path has become a link is shown again instead of being allowed',
  async () => {
    const {sandbox, ui, run, type, nextRequest, answer, waitForRow} = begin();
    run('rm notes/a');
    const asked = ui.confirm('Run this?', 'rm notes/a');
    const request = await nextRequest();
    fs.symlinkSync(sandbox.bin, path.join(sandbox.home, 'notes'));
    answer(request, {decision: 'allow'});
    await waitForRow(({requests}) => requests[0].context.warnings[0]?.flag === 'changed');
    type(false);
    expect(await asked).toBe(false);
  },
);

test("the caller's own signal and a stop both close a dialog, and a custom dialog is left to the terminal", async () => {
  const {ui, waitForState} = begin();
  const caller = new AbortController();
  const cancelled = ui.confirm('Run this?', 'make', {signal: caller.signal});
  caller.abort();
  expect(await cancelled).toBe(false);

  const stopped = ui.confirm('Run this?', 'make');
  sendReply(await waitForState('approval'), {kind: 'stop'}, 'test');
  expect(await stopped).toBe(false);

  void ui.custom(() => {});
  expect(await waitForState('question')).toMatchObject({
    requests: [{status: 'terminal-only'}],
    whyNoStop: expect.stringContaining('terminal'),
  });
});

test('a dialog between turns or a passive overlay is no need, and a session inside the same process gets no row', async () => {
  const {sandbox, ui, emit, waitForState} = begin();
  void ui.custom(() => {}, {overlay: true, overlayOptions: {nonCapturing: true}});
  const subagent = startPi(sandbox.home, {mode: 'print'});
  subagent.emit('agent_start');
  emit('agent_settled', {aborted: false});
  void ui.select('Which theme?', ['dark']);
  subagent.emit('session_shutdown', {reason: 'quit'});
  const {id} = await waitForState('done');
  expect(sandbox.read(`${sandbox.state}/live/pi/${id.slice('pi-'.length)}.json`)).toContain('"requests":[]');
});

test('a compaction that no person asked for leaves the last result on the board', async () => {
  const {emit, boards, waitForRow, waitForState} = begin();
  emit('key');
  emit('agent_settled', {aborted: false});
  const {episode} = await waitForState('done');
  emit('session_before_compact');
  await waitForRow(({whyNoReply}) => whyNoReply?.includes('compacting'));
  emit('session_compact');
  expect(await waitForRow(({events}) => events.length === 2)).toMatchObject({
    state: 'done',
    episode,
    whyNoReply: null,
  });
  expect(boards.flatMap(({sessions}) => sessions.map(({state}) => state))).not.toContain('compacting');

  emit('key');
  emit('session_before_compact');
  await waitForState('compacting');
});

test.each([
  ['context_edit', ['key'], 'idle'],
  ['context_edit', [], 'error'],
  ['message', ['key'], 'error'],
])('a failed turn that ends at a %s after %j is %s', async (type, events, state) => {
  const {emit, leaf, waitForRow, waitForState} = begin();
  await waitForState('working');
  emit('key');
  emit('message_end', {message: {role: 'assistant', stopReason: 'error'}});
  leaf.type = type;
  for (const name of events) emit(name);
  emit('agent_settled', {aborted: false});
  expect((await waitForRow((row) => row.state !== 'working')).state).toBe(state);
});

test('no event makes a handler throw', async () => {
  const {emit, waitForState} = begin();
  for (const name of ['input', 'message_end', 'tool_execution_start', 'ui_prompt_start']) emit(name, null);
  emit('agent_settled', {aborted: false});
  await waitForState('done');
  expect(emit('project_trust', null)).toEqual({trusted: 'undecided'});
});
