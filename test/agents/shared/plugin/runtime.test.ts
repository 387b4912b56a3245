import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {info} from '../../../../src/agents/pi/info.ts';
import {pingPlugin, showSession} from '../../../../src/agents/shared/plugin/messages.ts';
import {createReport, defineProcessRecords} from '../../../../src/agents/shared/plugin/report.ts';
import {getProcessKey, startPlugin} from '../../../../src/agents/shared/plugin/runtime.ts';
import {answers, sendAnswer} from '../../../../src/approvals/answers.ts';
import {MOVED_ON, NEW_TURN, STOPPED} from '../../../../src/approvals/model/reply-status.ts';
import {putInInbox, receipts, sendReply} from '../../../../src/approvals/replies.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {processRef} from '../../../../src/system/process/index.ts';
import {aRequest} from '../../../support/builders.ts';
import {waitFor} from '../../../support/wait.ts';
import {enterPluginSandbox} from './support.ts';

const records = defineProcessRecords(info.id);
const ALLOW = {decision: 'allow'} as const;
const text = (words) => ({kind: 'text', text: words}) as const;

function begin(settings = {}) {
  const stage = enterPluginSandbox(settings);
  const actions = {answer: vi.fn(), reply: vi.fn(() => null), stop: vi.fn(() => null), show: vi.fn()};
  const runtime = startPlugin({info, configDir: '/agent', actions});
  onTestFinished(() => runtime.stop('unload'));
  const report = (fields = {}) =>
    runtime.report(
      createReport({key: 'a', cwd: '/project', conversationId: 'c1', state: 'working', ...fields}),
    );
  const stored = () => JSON.stringify(records.read(getProcessKey()) ?? '');
  /** Waits until the plugin has looked at every file that was written before. */
  const sync = async () => expect(await pingPlugin(processRef())).toBe(true);
  return {...stage, actions, runtime, report, stored, sync};
}

test('an answer reaches the agent once, and only for its own request', async () => {
  const {report, actions, waitForState, sync} = begin();
  report({requests: [aRequest({id: 'r1'}), aRequest({id: 'r2'})]});
  const {requests, episode} = await waitForState('approval');
  answers.write('closed', {answer: ALLOW, from: 'test'});
  sendAnswer('row', requests[1], ALLOW, 'test');
  await sync();
  await sync();
  expect(actions.answer.mock.calls.map(([, {id}, answer]) => [id, answer])).toEqual([['r2', ALLOW]]);

  report({requests: [aRequest({id: 'r3', openedAtMs: Date.now()})]});
  await sync();
  expect(readBoard().sessions).toMatchObject([{state: 'approval', episode, requests: [{id: 'r3'}]}]);
});

test.each([
  ['approvals are off', {approvals: {enabled: false}}, ALLOW, {}],
  ['privacy is strict', {privacy: 'strict'}, ALLOW, {}],
  ['the settings are damaged', '{"approvals": ', ALLOW, {}],
  ['it does not fit', {}, {decision: 'allow', offers: [0]}, {}],
  ['it is damaged', {}, {decision: 'yes'}, {}],
  ['only the terminal can answer', {}, ALLOW, {status: 'terminal-only'}],
])('an answer decides nothing when %s, and not later either', async (_, settings, answer, fields) => {
  const {sandbox, report, actions, waitForState, sync} = begin();
  report({requests: [aRequest(fields)]});
  await waitForState('approval');
  sandbox.configure(settings);
  sandbox.write(answers.fileOf('r1'), {version: 1, value: {answer, from: 'test'}});
  await sync();
  sandbox.configure({});
  await sync();
  expect(actions.answer).not.toHaveBeenCalled();
});

test('an answer that the agent refuses leaves the request to the terminal', async () => {
  const {report, actions, waitForState, waitForRow} = begin();
  actions.answer.mockRejectedValue(new Error('no'));
  report({requests: [aRequest()]});
  sendAnswer('row', (await waitForState('approval')).requests[0], ALLOW, 'test');
  await waitForRow(({requests}) => requests[0].status === 'terminal-only');
});

test('requests that a machine answers at once are no need, even when they overlap', async () => {
  const {report, sync} = begin();
  vi.useFakeTimers({toFake: ['Date']});
  onTestFinished(() => void vi.useRealTimers());
  for (let index = 0; index < 5; index++) {
    report({requests: [aRequest({id: `r${index}`, openedAtMs: Date.now()})]});
    await sync();
    vi.advanceTimersByTime(150);
    expect(readBoard().sessions).toMatchObject([{state: 'working', requests: []}]);
  }
  vi.advanceTimersByTime(150);
  expect(readBoard().sessions).toMatchObject([{state: 'approval'}]);
});

test.each([
  ['under strict privacy', {privacy: 'strict'}, 'abrupt'],
  ['after an exit', {}, 'exit'],
] as const)('the plugin writes no text %s', (_, settings, ending) => {
  const {report, runtime, stored} = begin(settings);
  report({title: 'secret', detail: 'secret', requests: [aRequest({command: 'secret'})]});
  // This writes at once, before the board's cleanup could remove the text.
  runtime.stop(ending);
  expect(stored()).toContain('hidden');
  expect(stored()).not.toContain('secret');
});

test('a headless run is only counted, and an exit leaves no closed session', async () => {
  const {report, runtime, stored, waitForBoard, waitForState} = begin();
  report({isAttended: false, requests: [aRequest({command: 'secret'})]});
  expect((await waitForBoard(({unattended}) => unattended === 1)).sessions).toEqual([]);
  expect(stored()).not.toContain('secret');

  report();
  await waitForState('working');
  runtime.stop('exit');
  await waitFor(() => records.keys().length === 0);
  expect(readBoard().closed).toEqual([]);
});

test('a switch to strict privacy removes the text of a session that reports nothing more', async () => {
  const {sandbox, report, stored} = begin();
  report({title: 'secret'});
  await waitFor(() => stored().includes('secret'));
  sandbox.configure({privacy: 'strict'});
  await waitFor(() => !stored().includes('secret'));
});

test('a reply waits for the end of the turn, and an interrupt or a new conversation refuses it', async () => {
  const {report, actions, waitForState, waitForReply} = begin();
  for (const [next, status, reason] of [
    [{state: 'idle'}, 'refused', STOPPED],
    [{conversationId: 'c2'}, 'refused', MOVED_ON],
    [{state: 'done'}, 'delivered', null],
  ]) {
    report();
    const id = sendReply({...(await waitForState('working')), conversationId: 'c1'}, text('next'), 'test');
    await waitForReply(id, 'queued');
    expect(actions.reply).not.toHaveBeenCalled();
    report(next);
    expect(await waitForReply(id, status)).toMatchObject({reason});
  }
  expect(actions.reply).toHaveBeenCalledOnce();
});

const compactedAt = (atMs) => [{kind: 'compactEnd', atMs, text: ''}];

test.each([
  ['working', {state: 'background', turn: {prompted: false}}, 'refused'],
  ['working', {state: 'background', turn: {prompted: true}}, 'delivered'],
  ['compacting', {state: 'idle', events: compactedAt(1000)}, 'refused'],
  ['compacting', {state: 'idle', events: compactedAt(3000)}, 'delivered'],
  ['compacting', {state: 'done', sinceMs: 1000}, 'refused'],
  ['compacting', {state: 'done', sinceMs: 1000, events: compactedAt(3000)}, 'delivered'],
  ['compacting', {state: 'done', sinceMs: 3000}, 'delivered'],
])('a reply that waits in %s until %j is %s', async (state, next: any, status) => {
  const {report, waitForState, waitForReply} = begin();
  report({state, sinceMs: 2000});
  const id = sendReply({...(await waitForState(state)), conversationId: 'c1'}, text('next'), 'test');
  await waitForReply(id, 'queued');
  report({...next, turn: next.turn ? {durationMs: null, filesWritten: null, ...next.turn} : null});
  await waitForReply(id, status);
});

test('a stop is refused for a later turn, and while replies are off', async () => {
  const {sandbox, report, actions, waitForState} = begin();
  async function stop(id) {
    putInInbox(
      {id, sessionId: 'pi-a', conversationId: 'c1', sentAtMs: Date.now(), content: {kind: 'stop'}},
      null,
    );
    return (await waitFor(() => receipts.read(id))).reason;
  }
  report({promptedAtMs: Date.now() + 60_000});
  await waitForState('working');
  expect(await stop('late')).toBe(NEW_TURN);
  report();
  expect(await stop('good')).toBeNull();
  sandbox.configure({});
  expect(await stop('off')).toContain('are off');
  expect(actions.stop).toHaveBeenCalledOnce();
});

test('two terminals give one row, which follows the one that shows the session', async () => {
  const {sandbox, report, actions, waitForRow, waitForBoard} = begin();
  const other = sandbox.run(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  report({isInFront: false});
  await waitForRow(({pid}) => pid === process.pid);
  const reports = ['a', 'b'].map((key) =>
    createReport({key, cwd: '/project', conversationId: `other-${key}`}),
  );
  records.write('other', {...records.read(getProcessKey()), process: processRef(other.pid), reports});
  const {sessions} = await waitForBoard((board) => board.sessions.length === 2);
  expect(sessions.map(({pid}) => pid)).toEqual([other.pid, other.pid]);

  other.kill('SIGKILL');
  const board = await waitForBoard(({closed}) => closed.length > 0);
  expect(board).toMatchObject({sessions: [{pid: process.pid}], closed: [{conversationId: 'other-b'}]});
  await showSession(board.sessions[0]);
  await waitFor(() => actions.show.mock.calls.length === 1);
});

test('the row returns after the state folder was deleted, and its report goes once bellboard is deleted', async () => {
  const {sandbox, launcher, report, runtime, stored} = begin();
  report({title: 'first'});
  await waitFor(() => stored().includes('first'));
  fs.rmSync(sandbox.state, {recursive: true});
  // Under Wine no event tells of the deletion, so the row returns with the next report.
  if (process.platform === 'win32') report({title: 'first'});
  await waitFor(() => stored().includes('first'));

  fs.rmSync(launcher);
  report({title: 'second'});
  runtime.stop('abrupt');
  expect(records.keys()).toEqual([]);
});

test('a warning stands for a session whose report does not fit on the disk', async () => {
  const {sandbox, report, waitForState} = begin();
  report();
  await waitForState('working');
  const {writeFileSync} = fs;
  const write = vi.spyOn(fs, 'writeFileSync').mockImplementation((file, content, options) => {
    if (typeof content === 'string' && content.includes('too long'))
      throw Object.assign(new Error('full'), {code: 'ENOSPC'});
    writeFileSync(file, content, options);
  });
  onTestFinished(() => write.mockRestore());
  report({detail: 'too long'});
  await waitFor(() => !fs.existsSync(records.fileOf(getProcessKey())));
  // This process still has the report in memory, so another must read the board.
  expect(await sandbox.status()).toMatchObject({
    sessions: [],
    notes: [{text: expect.stringContaining('The disk is full, so Pi')}],
  });

  report({state: 'done'});
  await waitForState('done');
  expect((await sandbox.status()).notes).toEqual([]);
});

test('a queued reply waits while the agent has a reason against it', async () => {
  const {report, actions, waitForState, waitForReply} = begin();
  report();
  const id = sendReply(await waitForState('working'), text('next'), 'test');
  await waitForReply(id, 'queued');
  report({state: 'done', whyNoReply: 'It is compacting.'});
  await waitForState('done');
  expect(actions.reply).not.toHaveBeenCalled();
  report({state: 'done'});
  await waitForReply(id, 'delivered');
});

test('the plugin polls only while a request is open', async () => {
  const {report, waitForState, sync} = begin();
  const intervals = vi.spyOn(globalThis, 'setInterval');
  const cleared = vi.spyOn(globalThis, 'clearInterval');
  onTestFinished(() => void vi.restoreAllMocks());
  report({state: 'done'});
  await waitForState('done');
  await sync();
  expect(intervals).not.toHaveBeenCalled();

  report({requests: [aRequest()]});
  await waitForState('approval');
  report({state: 'done'});
  await waitForState('done');
  expect(cleared).toHaveBeenCalledWith(intervals.mock.results[0].value);
});
