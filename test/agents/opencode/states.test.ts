import {describe, expect, test} from 'vitest';
import {deriveState} from '../../../src/agents/opencode/model/derive.ts';
import {isUndone} from '../../../src/agents/opencode/model/events.ts';
import {showInRows} from '../../../src/agents/opencode/model/rows.ts';
import {applyEvent, listFamily} from '../../../src/agents/opencode/model/sessions.ts';
import {createV1Translator} from '../../../src/agents/opencode/model/v1-events.ts';
import {createV2Translator} from '../../../src/agents/opencode/model/v2-events.ts';
import {replay} from './replay.ts';

/** What the row shows after each event, from the start of the scenario's turn. */
function listRows(version, scenario) {
  const rows: any[] = [];
  replay(version, scenario, ({sessions, root, nowMs}) => {
    const derived = deriveState(sessions, root, nowMs);
    const [dialog] = listFamily(sessions, root).flatMap(({dialogs}) => [...dialogs.values()]);
    if (root.turn || rows.length > 0) rows.push({...derived, state: dialog?.kind ?? derived.state, root});
  });
  return rows;
}

const listStates = (version, scenario) =>
  listRows(version, scenario)
    .map(({state}) => state)
    .filter((state, index, all) => state !== all[index - 1])
    .join(' ');

describe.each([1, 2])('OpenCode %i', (version) => {
  test.each([
    ['permission', 'working permission working done'],
    ['denied', 'working permission working idle'],
    ['denied-message', 'working permission working done'],
    ['denied-message-two', `working permission working ${version === 1 ? 'idle' : 'done'}`],
    ['question', 'working question working done'],
    ['dismissed', 'working question working idle'],
    ['escape', 'working idle'],
    ['error', 'working error'],
    ['retry', 'working done'],
    ['retry-escape', 'working idle'],
    ['subagent', 'working permission working done'],
    ['subagent-denied', 'working permission working done'],
    ['compaction', 'working compacting idle'],
    ['user-shell', version === 1 ? 'working idle' : ''],
  ])('%s goes through: %s', (scenario, states) => {
    expect(listStates(version, scenario)).toBe(states);
  });

  test('/undo takes the result off the row', () => {
    let last;
    replay(version, 'permission', (seen) => (last = seen));
    const {sessions, root, nowMs} = last;
    const info = {time: {}, revert: {messageID: 'msg_1'}};
    const events =
      version === 1
        ? createV1Translator()({type: 'session.updated', properties: {sessionID: root.id, info}}, nowMs)
        : createV2Translator()({type: 'session.revert.staged', data: {sessionID: root.id}}, nowMs);
    for (const event of events) applyEvent(sessions, event);
    expect(deriveState(sessions, root, nowMs)).toEqual({state: 'idle', sinceMs: nowMs});
  });

  test('a row has the prompt, the current tool, and then the last message, title, model and context', () => {
    const rows = listRows(version, 'permission');
    expect(rows[0].detail).toMatch(/^CALL \w+ \{"command":"touch x/);
    expect(rows).toContainEqual(
      expect.objectContaining({tool: version === 1 ? 'Bash' : 'Shell', detail: 'touch x && echo hi | cat'}),
    );
    expect(rows.at(-1)).toMatchObject({
      detail: 'All done.',
      root: {title: 'A title', model: {id: 'm1'}, contextTokens: 1250, cwd: '/home/dev/proj'},
    });
    expect(listRows(version, 'write').at(-1).turn).toMatchObject({filesWritten: 1});
  });

  test('an error and a retry keep only their message', () => {
    const failed = listRows(version, 'error').at(-1);
    expect(failed.detail).toBe('Scripted failure');
    expect(JSON.stringify(failed)).not.toMatch(/responseBody|127\.0\.0\.1/);
    const retrying = listRows(version, 'retry').map(({retryAtMs, detail}) => retryAtMs && detail);
    expect(retrying).toContain('Scripted failure');
    expect(retrying.at(-2)).toBeUndefined();
  });

  test('an interrupt drops the open dialogs, although OpenCode does not close them', () => {
    let left;
    replay(version, 'permission', ({sessions, root, event}) => {
      if (event.type !== 'dialogOpened') return;
      applyEvent(sessions, {...event, type: 'turnEnded', outcome: 'interrupted'});
      left = root.dialogs.size;
    });
    expect(left).toBe(0);
  });
});

test.each([
  ['background', 'working background working done', 'Run long'],
  ['background-shell', 'working permission working background working done', 'sleep 4'],
])('%s is not done before its last turn', (scenario, states, task) => {
  expect(listStates(2, scenario)).toBe(states);
  expect(listRows(2, scenario).find(({state}) => state === 'background').waitingFor).toBe(task);
});

test('a background subagent that outlives Esc keeps the row in background, with no result', () => {
  let interrupted;
  replay(2, 'background', ({sessions, root, event, nowMs}) => {
    if (interrupted || deriveState(sessions, root, nowMs)?.state !== 'background') return;
    applyEvent(sessions, {...event, sessionId: root.id, type: 'turnStarted'});
    applyEvent(sessions, {...event, sessionId: root.id, type: 'turnEnded', outcome: 'interrupted'});
    interrupted = deriveState(sessions, root, nowMs);
  });
  expect(interrupted).toMatchObject({state: 'background', waitingFor: 'Run long', turn: {prompted: false}});
});

/** Gives a function that applies events of OpenCode 2 at a time, and gives the row. */
function startV2Session() {
  const [sessions, translate] = [new Map(), createV2Translator()];
  return (nowMs, ...events: [type: string, data?: object][]) => {
    for (const [type, data] of events)
      for (const event of translate({type: `session.${type}`, data: {sessionID: 's', ...data}}, nowMs))
        applyEvent(sessions, event);
    return deriveState(sessions, sessions.get('s'), nowMs);
  };
}

const enqueue = (text): [string, object] => ['inbox.enqueued', {item: {type: 'user', payload: {text}}}];
const FAILURE: [string, object] = ['execution.failed', {error: {message: 'It failed.'}}];

test('a prompt that is queued before the first token shows only once it runs', () => {
  const apply = startV2Session();
  apply(1000, enqueue('first'), ['execution.started'], ['inbox.delivered']);
  expect(apply(2000, enqueue('second'), ['step.started'])?.detail).toBe('first');
  expect(apply(3000, ['inbox.delivered'])?.detail).toBe('second');
  apply(4000, enqueue('third'), ['step.started'], FAILURE);
  expect(apply(4010, ['execution.started'])).toMatchObject({state: 'working', detail: 'third'});
});

test.each([
  ['was queued behind an error keeps it', 2010, ['error', 'error']],
  ['was typed after an error ends idle', 9000, ['compacting', 'idle']],
])('a /compact that %s', (_name, atMs, states) => {
  const apply = startV2Session();
  apply(2000, enqueue('first'), ['execution.started'], ['step.started'], FAILURE);
  const during = apply(atMs, ['execution.started'], ['inbox.delivered'], ['compaction.started']);
  const after = apply(20_000, ['compaction.ended'], ['execution.succeeded']);
  expect([during?.state, after?.state]).toEqual(states);
});

test.each([
  ['succeeded', 'background'],
  ['interrupted', 'idle'],
])('after Esc, a subagent that has just %s leaves the row in %s', (ending, state) => {
  const apply = startV2Session();
  const sub = {sessionID: 'sub', parentID: 's'};
  apply(1000, ['execution.started'], ['created', sub], ['execution.started', sub], ['step.started', sub]);
  apply(2000, ['execution.interrupted']);
  expect(apply(3000, [`execution.${ending}`, sub])?.state).toBe(state);
  expect(apply(4000)?.state).toBe('idle');
});

test('/undo hides its message and the later ones, also across a wrap of the ids', () => {
  const ids = ['ffffff000001', 'ffffff000002', '000000a00001'].map((time) => `msg_${time}UOKjemn6SVX1Oa`);
  const findUndone = (messageID) => ids.filter((id) => isUndone(id, {messageID}));
  expect(findUndone(ids[1])).toEqual(ids.slice(1));
  expect(findUndone(ids[2])).toEqual(ids.slice(2));
});

test('/undo keeps the earlier messages of a fork, whose ids differ only in a number at the end', () => {
  const ids = [4, 5, 16, 26, 27].map((place) => `msg_2e04a04fe001hinc8VgZohJZRo_${place}`);
  expect(ids.filter((id) => isUndone(id, {messageID: ids[3]}))).toEqual(ids.slice(3));
});

test('a session is done soon after its background task, if no turn follows', () => {
  let later;
  replay(2, 'background-shell', ({sessions, root, event, nowMs}) => {
    if (event.type === 'commandEnded')
      later = deriveState(sessions, root, deriveState(sessions, root, nowMs).changesAtMs);
  });
  expect(later.state).toBe('done');
});

test('a new session takes over the row of one at rest, and a busy one keeps its own', () => {
  const show = (rows, id, index) => showInRows(rows, id, (each) => each === 'busy', index);
  const summarize = (rows) => rows.map(({index, sessionId, isInFront}) => [index, sessionId, isInFront]);
  const first = show(show(show([], null, 0), 'resting', 1), 'busy', 2);
  expect(summarize(first)).toEqual([[0, 'busy', true]]);
  const second = show(first, null, 3);
  expect(summarize(second)).toEqual([
    [3, null, true],
    [0, 'busy', false],
  ]);
  expect(summarize(show(second, 'busy', 4))).toEqual([[0, 'busy', true]]);
});
