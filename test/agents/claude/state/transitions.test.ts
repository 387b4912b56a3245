import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {sessionFiles} from '../../../../src/agents/claude/state/hook-events.ts';
import {requestFiles} from '../../../../src/agents/claude/requests/pending.ts';
import {readBoard, watchBoard} from '../../../../src/sessions/board.ts';
import {holdClock} from '../../../support/clock.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';
import * as line from '../lines.ts';

const HOUR_MS = 3_600_000;
const row = () => readBoard().sessions[0];

/** Every row that a live feed gives from now on. */
function record() {
  const rows = [];
  const feed = watchBoard(({sessions}) => rows.push(...sessions));
  onTestFinished(() => feed.stop());
  return rows;
}

test("a prompt that another tool's hook blocks ends in idle, also after a finished turn", async () => {
  const claude = fakeClaude(enterSandbox());
  claude.append(line.prompt(), line.reply('Earlier.'));
  await claude.stop();
  await claude.prompt();
  claude.setStatus('idle');
  holdClock()(1000);
  expect(row().state).toBe('idle');
});

test('a turn that ends under /status is no question, and keeps its time until the hook reports', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  const advance = holdClock();
  advance(5000);
  claude.append(line.toolUse('a', 'Bash', {command: 'ls'}), line.toolResult('a'));
  const rows = record();
  advance(5000);
  claude.setStatus('waiting', {waitingFor: 'dialog open', name: 'Ended'});
  await waitFor(() => rows.at(-1).title === 'Ended');
  claude.append(line.reply('Over.'));
  advance(1000);
  claude.setStatus('waiting', {waitingFor: 'dialog open', name: 'Later', statusUpdatedAt: Date.now() - 1000});
  await waitFor(() => rows.at(-1).title === 'Later');
  expect(new Set(rows.map(({episode}) => episode))).toEqual(new Set([rows[0].episode]));
  expect(rows[0].state).toBe('working');
});

test('after an Esc that left no trace, opening /status is no work', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  claude.setStatus('idle');
  holdClock()(1000);
  const rows = record();
  claude.setStatus('waiting', {waitingFor: 'dialog open', name: 'Opened'});
  await waitFor(() => rows.at(-1).title === 'Opened');
  expect(new Set(rows.map(({state}) => state))).toEqual(new Set(['idle']));
});

test('a dialog that stops a turn is a question', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  claude.append(line.toolUse('a', 'Bash', {command: 'ls'}));
  claude.setStatus('waiting', {waitingFor: 'dialog open'});
  holdClock()(1000);
  expect(row().state).toBe('question');
});

test('an answered prompt keeps its words until the status file follows', () => {
  const claude = fakeClaude(enterSandbox());
  const advance = holdClock();
  claude.append(line.toolUse('a', 'Bash', {command: 'git push'}));
  advance(50);
  claude.setStatus('waiting', {waitingFor: 'permission prompt'});
  advance(5000);
  claude.append(line.callStarted('a'));
  expect(row()).toMatchObject({state: 'approval', tool: 'Bash', detail: 'git push'});
});

test("a foreground subagent's dialog is one episode before and after its request is on file", async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  claude.setStatus('waiting', {waitingFor: 'permission prompt'});
  const {episode} = row();
  await claude.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'ls'}, agent_id: 'a1'});
  expect(row()).toMatchObject({episode, requests: [{summary: 'ls'}]});
});

test('subagents that ask at once are one episode, however the queue moves', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  const ids = ['a', 'b', 'c'];
  const rows = record();
  await Promise.all(
    ids.map((id) =>
      claude.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: id}, agent_id: id}),
    ),
  );
  await waitFor(() => rows.at(-1).requests.length === 3);
  for (const left of [2, 1]) {
    requestFiles.remove(rows.at(-1).requests[0].id);
    await waitFor(() => rows.at(-1).requests.length === left);
  }
  const needs = rows.filter(({state}) => state === 'approval');
  expect(new Set(needs.map(({episode}) => episode)).size).toBe(1);
});

test('the transcript is followed into a worktree', async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  claude.append(line.toolUse('a', 'EnterWorktree', {}));
  expect(row()).toMatchObject({tool: 'EnterWorktree', detail: ''});
  sandbox.write(`.claude/projects/-tree/${claude.sessionId}.jsonl`, fs.readFileSync(claude.transcript));
  fs.rmSync(claude.transcript);
  claude.setStatus('busy', {cwd: '/tree'});
  expect(row().tool).toBe('EnterWorktree');
});

test('after the clock was set back, turns still end and an answered request still closes', async () => {
  const sandbox = enterSandbox();
  sandbox.configure({approvals: {enabled: false}});
  const atMs = Date.now() + HOUR_MS;
  const claude = fakeClaude(sandbox, {file: {startedAt: atMs}});
  claude.append({...line.interrupt(), timestamp: new Date(atMs)});
  const {id, waiting} = await claude.ask();
  await waiting;
  const stored = requestFiles.read(id);
  requestFiles.write(id, {...stored, dialogAtMs: atMs});
  const stop = {atMs: atMs + 1, conversationId: claude.sessionId, text: 'Before.', tasks: []};
  sessionFiles.report(stored.session, {stop});

  await claude.prompt();
  expect(record()).toMatchObject([{state: 'working'}]);
  expect(requestFiles.keys()).toEqual([]);
  await claude.stop('After.');
  expect(row()).toMatchObject({state: 'done', detail: 'After.'});
});

test('a transcript line past the limit hides nothing that follows', async () => {
  const claude = fakeClaude(enterSandbox());
  claude.setStatus('busy');
  claude.append(line.prompt());
  const rows = record();
  fs.truncateSync(claude.transcript, 65 * 2 ** 20);
  fs.appendFileSync(claude.transcript, '\n');
  claude.append(line.toolUse('a', 'Bash', {command: 'ls'}));
  await waitFor(() => rows.at(-1).detail === 'ls');
  expect(row()).toMatchObject({state: 'working', detail: 'ls'});
});

test("a queued prompt works on, although the hook reports the last turn's error after its start", async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  claude.setStatus('busy');
  await claude.hook('StopFailure', {last_assistant_message: 'Refused', error: 'unknown'});
  const failedAtMs = sessionFiles.read(row().id).failure.atMs;
  const stamp = (each, agoMs) => ({...each, timestamp: new Date(failedAtMs - agoMs)});
  claude.append(stamp(line.prompt(), 3), stamp(line.apiError('Refused', 'unknown'), 2));
  const advance = holdClock();
  vi.setSystemTime(failedAtMs);
  expect(row().state).toBe('working');

  claude.append(stamp(line.prompt('queued'), 1));
  advance(5000);
  expect(row()).toMatchObject({state: 'working', detail: 'queued'});
  expect(readBoard({statesOnly: true}).sessions[0].state).toBe('working');
  // The error does not come back while the end of the queued turn is on its way.
  claude.setStatus('idle');
  expect(row().state).not.toBe('error');
});

test.each([
  ['during', 'done', true],
  ['after', 'idle', false],
])('a /compact that was typed %s a turn ends in %s', async (_when, state, isQueued) => {
  const claude = fakeClaude(enterSandbox());
  const startMs = Date.now();
  const ago = (ms) => new Date(startMs - ms);
  const queued = {type: 'queue-operation', operation: 'enqueue', timestamp: ago(2000)};
  claude.append({...line.prompt(), timestamp: ago(3000)});
  await claude.prompt('please', {agoMs: 3000});
  if (isQueued)
    fs.appendFileSync(
      claude.transcript,
      `${JSON.stringify({...queued, sessionId: claude.sessionId, content: '/compact'})}\n`,
    );
  claude.append(line.reply('One.'));
  await claude.stop('One.');
  claude.setStatus('busy');
  await claude.hook('PreCompact', {trigger: 'manual'});
  expect(row().state).toBe('compacting');
  await claude.hook('PostCompact', {trigger: 'manual'});
  claude.append({type: 'system', subtype: 'compact_boundary', compactMetadata: {trigger: 'manual'}});
  claude.setStatus('idle');
  expect(row().state).toBe(state);
});

test.each([
  ['during a turn keeps its result', 'done', {dequeuedMs: 30, clearedMs: 55}],
  ['during a turn keeps its error', 'error', {dequeuedMs: 18, clearedMs: 36}],
  ['after a turn removes its result', 'idle', {dequeuedMs: undefined, clearedMs: 55}],
  ['as a reply during a turn keeps its result', 'done', {dequeuedMs: 997, clearedMs: 1020}],
  ['as a reply to a result removes it', 'idle', {dequeuedMs: 9000, clearedMs: 9025}],
])('a /clear that was sent %s', async (_story, state, {dequeuedMs, clearedMs}) => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  await (state === 'error' ? claude.fail('One.') : claude.stop('One.'));
  const before = row();
  const after = (ms) => new Date(before.sinceMs + ms);
  const last = state === 'error' ? line.apiError('One.', 'unknown') : line.reply('One.');
  claude.append({...line.prompt(), timestamp: after(-20)});
  // Claude Code can write this line before the last lines of the turn.
  if (dequeuedMs) {
    const dequeue = {type: 'queue-operation', operation: 'dequeue', timestamp: after(dequeuedMs)};
    fs.appendFileSync(claude.transcript, `${JSON.stringify(dequeue)}\n`);
  }
  claude.append({...last, timestamp: after(-10)});
  holdClock()(10_000);
  claude.setStatus('idle', {sessionId: randomUUID(), sessionSince: +after(clearedMs), promptedAt: undefined});
  const {episode, detail} = before;
  expect(row()).toMatchObject(state === 'idle' ? {state} : {state, episode, detail, unseen: true});
  expect(readBoard({statesOnly: true}).sessions[0].state).toBe(state);
});

test('a queued /clear does not read idle while the error of its turn is on its way', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  const advance = holdClock();
  const rows = record();
  advance(5000);
  const sessionId = randomUUID();
  claude.setStatus('idle', {sessionId, sessionSince: Date.now(), promptedAt: undefined});
  await waitFor(() => rows.at(-1).conversationId === sessionId);
  expect(rows.at(-1).state).toBe('working');
  // No ending is reported, so the wait for one must end.
  advance(1000);
  await waitFor(() => rows.at(-1).state === 'idle');
});

test.each([
  ['changes', 1000],
  ['stays as it was', 0],
])('a /clear that was typed at the prompt reads idle at once, when the status %s', async (_how, laterMs) => {
  const claude = fakeClaude(enterSandbox());
  await claude.prompt();
  const rows = record();
  await claude.stop();
  const advance = holdClock();
  const statusUpdatedAt = Date.now() + laterMs;
  claude.setStatus('idle', {name: 'Ended'});
  await waitFor(() => rows.at(-1).title === 'Ended');
  advance(1000);
  const sessionId = randomUUID();
  claude.setStatus('idle', {sessionId, sessionSince: Date.now(), promptedAt: undefined, statusUpdatedAt});
  await waitFor(() => rows.at(-1).conversationId === sessionId);
  expect(rows.at(-1).state).toBe('idle');
});

const SUBAGENT = {id: 'a2163', type: 'subagent', status: 'running', description: 'Survey'};

/** Ends a turn while a subagent runs, which leaves the status `busy`. */
const stopWithSubagent = (claude, text) =>
  claude.hook('Stop', {last_assistant_message: text, background_tasks: [SUBAGENT]});

test.each(['idle', 'shell'])(
  'a subagent of an earlier turn holds the row in background until the status is %s',
  async (status) => {
    const claude = fakeClaude(enterSandbox());
    await claude.prompt();
    await stopWithSubagent(claude, 'Started.');
    await claude.prompt();
    await stopWithSubagent(claude, 'Two.');
    const advance = holdClock();
    advance(1000);
    expect(row()).toMatchObject({state: 'background', detail: 'Two.', waitingFor: 'Survey'});
    // The status changes for a moment before the subagent's report starts a turn.
    claude.setStatus(status);
    expect(row().state).toBe('background');
    advance(1000);
    expect(row()).toMatchObject({state: 'done', detail: 'Two.', unseen: true});
  },
);

test.each(['Esc', '/clear', '/compact'])(
  'a subagent that outlives %s reads background, and its end is a result',
  async (action) => {
    const claude = fakeClaude(enterSandbox());
    await claude.prompt();
    claude.append(line.toolUse('a', 'Agent', {description: 'Survey'}), line.toolResult('a'));
    if (action !== 'Esc') await stopWithSubagent(claude, 'Started.');
    const advance = holdClock();
    advance(10);
    const sessionId = action === '/clear' ? randomUUID() : claude.sessionId;
    if (action === 'Esc') claude.append(line.interrupt());
    else if (action === '/clear')
      claude.setStatus('busy', {sessionId, sessionSince: Date.now(), promptedAt: undefined});
    else claude.append({type: 'system', subtype: 'compact_boundary', compactMetadata: {trigger: 'manual'}});
    advance(1000);
    expect(row()).toMatchObject({state: 'background', waitingFor: 'Survey', unseen: false});

    claude.setStatus('idle');
    expect(row().state).toBe('background');
    advance(1000);
    expect(row().state).toBe('idle');
    const stop = {atMs: Date.now(), conversationId: sessionId, text: 'Surveyed.', tasks: []};
    sessionFiles.report(row().id, {stop});
    expect(row()).toMatchObject({state: 'done', unseen: true, turn: {prompted: true}});
  },
);

test.each(['Esc', '/clear'])(
  'a status that stays busy after %s reads background, although nothing names the subagent',
  async (action) => {
    const claude = fakeClaude(enterSandbox());
    await claude.prompt();
    const advance = holdClock();
    const statusUpdatedAt = Date.now();
    claude.setStatus('busy');
    advance(1000);
    if (action === 'Esc') claude.append(line.interrupt());
    else {
      const cleared = {sessionId: randomUUID(), sessionSince: Date.now(), promptedAt: undefined};
      claude.setStatus('busy', {...cleared, statusUpdatedAt});
    }
    const rows = record();
    // Without a subagent, the status would follow in a moment.
    expect(rows.at(-1).state).toBe('working');
    advance(1000);
    await waitFor(() => rows.at(-1).state === 'background');
    expect(row()).toMatchObject({state: 'background', waitingFor: 'a background task', unseen: false});

    claude.setStatus('idle', {name: 'Ended'});
    await waitFor(() => rows.at(-1).title === 'Ended');
    expect(rows.at(-1).state).toBe('background');
    advance(1000);
    await waitFor(() => rows.at(-1).state === 'idle');
  },
);

test("a session's start is no sign of a subagent, whatever the time of its busy status", () => {
  const claude = fakeClaude(enterSandbox());
  claude.setStatus('busy', {statusUpdatedAt: Date.now() - 60_000});
  holdClock()(1000);
  expect(row().state).toBe('working');
});

test('a failed prompt suggestion keeps the result, and a failed /compact is an error', async () => {
  const claude = fakeClaude(enterSandbox());
  const failBesideTurn = () =>
    claude.hook('StopFailure', {agent_id: 'a1', last_assistant_message: 'Refused'});
  await claude.prompt();
  await claude.stop('One.');
  await failBesideTurn();
  expect(row()).toMatchObject({state: 'done', detail: 'One.'});

  await claude.hook('PreCompact', {trigger: 'manual'});
  expect(row().state).toBe('idle');
  await failBesideTurn();
  expect(row()).toMatchObject({state: 'error', detail: 'Refused'});
});
