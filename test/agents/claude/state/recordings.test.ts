import fs from 'node:fs';
import {describe, expect, test} from 'vitest';
import {needsYou} from '../../../../src/core/session.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {RECORDINGS, replay, statesSeen} from '../replay.ts';

// The states that each recording shows; then, where they differ, those shown from hooks alone.
// The recordings hold no transcript, which tells of Esc and of most answers too.
const EXPECTED = {
  'agents-view-question': [
    'idle working question question+question question+working done+question',
    'idle working question question+question idle+question+question done+idle+question',
  ],
  'agents-view': [
    'idle working approval approval+working approval+approval',
    'idle working approval approval+working approval+approval approval+approval+idle',
  ],
  'ask-esc': ['idle working question idle', 'idle working question'],
  'ask-hook-array': ['idle working question done'],
  'ask-hook-bare-allow': ['idle working question'],
  'ask-hook-deny': ['idle working question done'],
  'ask-hook-partial': ['idle working question working done', 'idle question done'],
  'ask-hook-several': ['idle working question working done', 'idle working question done'],
  'ask-hook-single': ['idle working question done', 'idle question done'],
  'ask-multiselect': ['idle working question done'],
  'ask-several': ['idle working question working done', 'idle working question done'],
  'ask-single': ['idle working question done'],
  'background-bash': ['idle working background done'],
  'bash-approve': ['idle working approval working done', 'idle working approval done'],
  'bash-esc': ['idle working approval idle', 'idle working approval'],
  'bash-reject-feedback': ['idle working approval done'],
  'bash-reject': ['idle working approval idle', 'idle working approval'],
  'clear-resume': [
    'idle working done working done idle none idle working done none',
    'idle working done idle none idle working done none',
  ],
  'compact-auto': ['idle working done compacting working done', 'idle done compacting working done'],
  'compact-esc': ['idle working done working done compacting idle', 'idle working done compacting'],
  compact: ['idle working done compacting idle'],
  elicitation: ['idle working question done', 'idle working done'],
  'error-400-billing': ['idle error'],
  'error-401': ['idle working error'],
  'error-429-default-retries': ['idle working error'],
  'error-429': ['idle working error'],
  'error-529-default-retries': ['idle working error'],
  'error-529': ['idle working error'],
  'esc-before-first-token': ['idle working idle', 'idle working'],
  'esc-streaming': ['idle working idle', 'idle working'],
  'esc-tool': ['idle working idle', 'idle working'],
  'gate-allow': ['idle approval done'],
  'gate-always': ['idle working approval working approval working done', 'idle working approval done'],
  'gate-deny-interrupt': ['idle working approval idle', 'idle working approval'],
  'gate-deny': ['idle approval done'],
  'gate-empty-exit': ['idle working approval working done', 'idle working approval done'],
  'gate-hangup': ['idle working approval none', 'idle approval none'],
  'gate-kill9': ['idle working approval none idle'],
  'gate-late-deny-while-running': ['idle working approval working idle', 'idle working approval'],
  'gate-terminal-approve': ['idle working approval working done', 'idle approval done'],
  'gate-terminal-esc': ['idle working approval idle', 'idle working approval'],
  'gate-terminal-reject': ['idle approval idle', 'idle approval'],
  'gate-timeout': ['idle working approval working done', 'idle working approval done'],
  'idle-notification': ['idle working done'],
  kill9: ['idle working none idle'],
  'misc-events': ['idle done working background'],
  'parallel-reads': ['idle approval done'],
  'parallel-terminal': ['idle working approval done', 'idle approval done'],
  'plain-turn': ['idle working done none'],
  'plan-approve': ['idle working approval working done', 'idle working approval done'],
  'plan-hook-allow-accept-edits': ['idle working approval working done', 'idle working approval done'],
  'plan-hook-allow': ['idle working approval working done', 'idle working approval done'],
  'plan-hook-bare-allow': ['idle working approval'],
  'plan-hook-deny': ['idle working approval working done', 'idle working approval done'],
  'print-gate': ['none'],
  print: ['none'],
  'subagent-background-gate-esc': ['idle working background approval'],
  'subagent-background-gate-hook': [
    'idle working background approval working done',
    'idle working background approval done',
  ],
  'subagent-background-gate-release': ['idle working background approval done'],
  'subagent-background-gate-terminal': ['idle working background approval'],
  'subagent-background-permission': [
    'idle working background approval background working done',
    'idle working background approval done',
  ],
  'subagent-background': ['idle working background done'],
  'subagent-foreground-gate-hook': ['idle working approval working done', 'idle working approval done'],
  'subagent-foreground-gate-terminal': ['idle working approval working done', 'idle working approval done'],
  'subagent-foreground': ['idle working done'],
  'tool-failure': ['idle working done'],
};

test('every recording is replayed', () => {
  expect(fs.readdirSync(RECORDINGS).sort()).toEqual(
    Object.keys(EXPECTED)
      .map((name) => `${name}.jsonl`)
      .sort(),
  );
});

describe.each(Object.entries(EXPECTED))('%s', (name, [withStatus, hooksAlone = withStatus]) => {
  test('with the status file', async () => {
    const looks = await replay(enterSandbox(), name);
    expect(statesSeen(looks)).toBe(withStatus);

    // An episode that changed while its state stayed would be alerted twice.
    const renamed = looks.flatMap(({sessions}, index) =>
      sessions.filter(({id, state, episode}) => {
        const before = looks[index - 1]?.sessions.find((session) => session.id === id);
        return (
          (needsYou({state}) || state === 'done') && before?.state === state && before.episode !== episode
        );
      }),
    );
    expect(renamed).toEqual([]);
  });

  test('from hooks alone', async () => {
    expect(statesSeen(await replay(enterSandbox(), name, {statusFile: false}))).toBe(hooksAlone);
  });
});

const rowsOf = async (name) => (await replay(enterSandbox(), name)).flatMap(({sessions}) => sessions);

test('a usage limit says so in the words of the agent, and outlasts the idle status', async () => {
  expect((await rowsOf('error-429')).at(-1)).toMatchObject({
    state: 'error',
    limited: true,
    detail: 'API Error: Request rejected (429) · Rate limited',
  });
  expect((await rowsOf('error-401')).at(-1)).toMatchObject({state: 'error', limited: false});
});

test('a row outlives /clear, keeps its name, and a resumed session is a new row', async () => {
  const rows = await rowsOf('clear-resume');
  const first = rows.filter(({id}) => id === rows[0].id);
  expect(new Set(first.map(({conversationId}) => conversationId)).size).toBe(2);
  expect(first.at(-1)).toMatchObject({state: 'idle', title: 'my-name'});
  expect(new Set(rows.map(({id}) => id)).size).toBe(2);
});

test('parallel requests queue on one row, and consecutive ones never do', async () => {
  const longestQueue = async (name) => Math.max(...(await rowsOf(name)).map(({requests}) => requests.length));
  expect(await longestQueue('parallel-reads')).toBe(3);
  expect(await longestQueue('parallel-terminal')).toBe(1);
});

test('a background row says what it waits for, and what the agent last said', async () => {
  const row = (await rowsOf('background-bash')).find(({state}) => state === 'background');
  expect(row).toMatchObject({waitingFor: 'sleep 5; echo built', detail: 'Waiting for the build.'});
});

test('a scripted run is counted, and gets no row', async () => {
  const looks = await replay(enterSandbox(), 'print');
  expect(Math.max(...looks.map(({unattended}) => unattended))).toBe(1);
  expect(looks.flatMap(({sessions}) => sessions)).toEqual([]);
});

test("a background session is reached by attaching, not by its starter's pane", async () => {
  const {location} = (await rowsOf('agents-view-question')).findLast(({title}) => title === 'bg-one');
  expect(location).toMatchObject({env: {}, attach: {command: ['claude', 'attach', 'e25f914e']}});
});
