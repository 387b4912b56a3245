import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {lineWidth, paint} from '../../../src/core/terminal-text/line.ts';
import {initialModel} from '../../../src/tui/update/update.ts';
import {commandsInRows, layoutList} from '../../../src/tui/view/list.ts';
import {measurePanes} from '../../../src/tui/view/geometry.ts';
import {aBoard, aRequest} from '../../support/builders.ts';
import {openBoard, sessionsOf} from '../driver.ts';

const repository = (name, isWorktree = false) => ({name, path: `/work/${name}`, isWorktree});
const inRepository = (name, fields = {}) => ({project: name, repository: repository(name), ...fields});

const closedSessions = (count) =>
  Array.from({length: count}, (_, index) => ({
    id: `c${index + 1}`,
    agent: 'claude',
    host: null,
    conversationId: `conversation-${index + 1}`,
    configDir: '/home/dev/.claude',
    cwd: '/home/dev/ingest',
    project: 'ingest',
    label: `ingest ${index + 1}`,
    title: `Backfill ${index + 1}`,
    state: 'approval',
    closedAtMs: -7_200_000,
  }));

const SESSIONS = sessionsOf(
  inRepository('webshop', {title: 'Investigate slow checkout', state: 'approval', requests: [aRequest()]}),
  {
    project: 'billing-tax',
    repository: repository('billing', true),
    branch: 'round-tax',
    title: 'Round tax per line',
    state: 'done',
    unseen: true,
  },
  inRepository('billing', {title: 'Fix partial refunds', pullRequest: {number: 412, state: 'approved'}}),
  inRepository('billing', {host: 'box', branch: 'main'}),
  {project: 'notes', cwd: '/home/dev/notes', state: 'idle'},
);

function modelOf(sessions, {width = 100, height = 30, mode = 'sidebar', closed = [], ...fields}: any = {}) {
  const start = {mode, beacon: '', size: {width, height}, nowMs: 0, home: '/home/dev'};
  return {...initialModel({...start, board: aBoard({sessions, closed})}), ...fields};
}

const listOf = (model) => layoutList(model, measurePanes(model).list);
const textOf = (model) =>
  listOf(model)
    .lines.map((line) => paint(line, 'none'))
    .join('\n')
    .trimEnd();
const kindsOf = (board) => board.actions().map(({kind}) => kind);

describe('grouped by repository', () => {
  test('worktrees follow their repository, and each host has its own heading', () => {
    const fields = {grouping: 'repository', closed: closedSessions(1), currentId: 's3'};
    expect(`\n${textOf(modelOf(SESSIONS, {...fields, width: 56}))}`).toMatchInlineSnapshot(`
      "
      billing
      ▌ 3 ◐ Fix partial refunds        working    0s  #412 ✓
        2 ✓ ↳ Round tax per line       done •     0s
      billing @box
        4 ◐ main                       working    0s
      notes
        5 ○ notes                      idle       0s
      webshop
      › 1 ● Investigate slow checkout  approval   0s
      closed (1)
          ↺ ingest · Backfill 1        approval   2h"
    `);
    expect(`\n${textOf(modelOf(SESSIONS, {...fields, width: 30}))}`).toMatchInlineSnapshot(`
      "
      billing
      ▌ 3 ◐ Fix partial refu…   0s
        2 ✓ ↳ Round tax pe… •   0s
      billing @box
        4 ◐ main                0s
      notes
        5 ○ notes               0s
      webshop
      › 1 ● Investigate slow…   0s
      closed (1)
          ↺ ingest · Backf… ●   2h"
    `);
    expect(listOf(modelOf(SESSIONS, fields)).rowIds.slice(0, 5)).toEqual([null, 's3', 's2', null, 's4']);
  });

  test('the order does not depend on urgency', () => {
    const idsOf = (sessions) => listOf(modelOf(sessions, {grouping: 'repository'})).rowIds;
    expect(idsOf(SESSIONS.toReversed())).toEqual(idsOf(SESSIONS));
  });

  test('two repositories of one name are told apart by their folders', () => {
    const sessions = sessionsOf(
      ...['/work/a/api', '/work/b/api'].map((path) => ({repository: {...repository('api'), path}})),
    );
    expect(textOf(modelOf(sessions, {grouping: 'repository'}))).toMatch(
      /^api in work\/a\n.*\napi in work\/b/,
    );
  });

  test('p switches the order and stores the choice, and text that starts with p changes neither', () => {
    const board = openBoard(SESSIONS);
    const stored = () => board.effects.findLast(({kind}) => kind === 'saveGrouping').grouping;
    board.press('p');
    expect([stored(), board.selected()]).toEqual(['repository', 's1']);
    board.press('k');
    expect(board.selected()).toBe('s5');
    board.type('please⏎', 80);
    board.wait(2000);
    expect(stored()).toBe('repository');
    expect(board.screen()).toContain('billing @box');
    expect(board.actions()).toEqual([]);
  });
});

describe('closed sessions', () => {
  const open = (count = 2) => openBoard(sessionsOf({}, {}), {closed: closedSessions(count)});

  test('a closed row has its folder, title and last state, and Tab passes it by', () => {
    const board = open();
    expect(board.screen()).toMatch(/↺ ingest +approval +2h +Backfill 1 +~\/ingest/);
    board.press('tab');
    expect(board.selected()).toBe('s1');
    expect(board.screen()).not.toMatch(/\d needs? you/);
  });

  test('Enter resumes, x dismisses, and the filter finds it', () => {
    const board = open();
    board.press('/');
    board.type('backfill 2');
    board.press('enter');
    expect(board.screen()).toMatch(/⏎ resume.*x dismiss/);
    board.press('enter', 'x');
    expect(board.actions()).toMatchObject([
      {kind: 'resume', target: {conversationId: 'conversation-2'}},
      {kind: 'dismiss', closed: {id: 'c2'}},
    ]);
  });

  test.each(['xargs⏎', 'x⏎', 'xx', 'nx', 'ax', 'fix', 'kx', ' x', 'gxjxjx', 'ok⏎', 'x = 1'])(
    'typing "%s" neither dismisses nor resumes',
    (text) => {
      const board = open();
      board.press('G');
      board.type(text, 150);
      board.wait(3000);
      expect(kindsOf(board)).toEqual([]);
    },
  );

  test('a double click on the hint dismisses only one', () => {
    const board = open();
    board.press('G');
    const click = {kind: 'click', x: board.lines().at(-1).indexOf('dismiss'), y: 23};
    board.send({kind: 'mouse', mouse: click});
    board.send({kind: 'mouse', mouse: click});
    expect(kindsOf(board)).toEqual(['dismiss']);
  });

  test('when the selected session ends, a running one takes the selection', () => {
    const board = open();
    board.press('j');
    board.receive(sessionsOf({}));
    expect(board.selected()).toBe('s1');
  });

  test('two hundred take no more room than three, and each can be reached', () => {
    const heightOf = (count) =>
      measurePanes(modelOf(SESSIONS, {mode: 'board', closed: closedSessions(count)})).list.height;
    expect(heightOf(200)).toBe(heightOf(3));
    const board = open(200);
    board.press('G');
    expect(board.screen()).toMatch(/closed \(200\)\n[^]*› +↺ .*Backfill 200/);
    board.press('g', 'j');
    expect(board.screen()).toMatch(/project-1.*\n.*project-2/);
  });
});

test('the selected row is on screen after any movement, and every line fits', () => {
  const keys = fc.array(fc.constantFrom('j', 'k', 'G', 'g', 'pagedown', 'pageup', 'p', 'tab'), {
    maxLength: 8,
  });
  const size = fc.record({width: fc.integer({min: 24, max: 200}), height: fc.integer({min: 6, max: 20})});
  const property = fc.property(size, keys, (screen, pressed) => {
    const closed = closedSessions(6);
    const board = openBoard(SESSIONS, {...screen, closed});
    for (const key of pressed) {
      board.press(key);
      expect(board.screen()).toContain('›');
    }
    const model = modelOf(SESSIONS, {...screen, closed, grouping: 'repository'});
    expect(Math.max(...listOf(model).lines.map(lineWidth))).toBeLessThanOrEqual(screen.width - 2);
  });
  fc.assert(property, {seed: 1, numRuns: 40});
});

test.each(['urgency', 'repository'])(
  'by %s, a command counts as read only where its row shows it',
  (grouping) => {
    const command = 'npm run build:all';
    // The second session is named like its command, which must not pass for the command itself.
    const asks = {state: 'approval', requests: [aRequest({command})]};
    const sessions = sessionsOf(asks, {...asks, label: command, title: command});
    const counts = new Set();
    for (let width = 24; width <= 200; width++) {
      const model = modelOf(sessions, {width, grouping, mode: 'board'});
      const shown = textOf(model).split(`Bash ${command}`).length - 1;
      expect(commandsInRows(model)).toHaveLength(shown);
      counts.add(shown);
    }
    expect(counts).toEqual(new Set([0, 2]));
  },
);

test('the selection bar spans the list, in fixed colours or else in reverse video', () => {
  const [line] = listOf(modelOf(SESSIONS, {width: 60})).lines;
  expect(lineWidth(line)).toBe(58);
  for (const piece of line.filter(({text}) => text !== '')) {
    expect(paint([piece], 'rich')).toMatch(/^\u001B\[48;5;\d+;38;5;\d+m/);
    for (const palette of ['basic', 'mono'] as const) expect(paint([piece], palette)).toMatch(/^\u001B\[7m/);
  }
});

test('after a reboot, the closed sessions get the room that running ones would', () => {
  const model = modelOf([], {width: 80, height: 24, mode: 'board', closed: closedSessions(5)});
  // The heading, five rows and a spacer.
  expect(measurePanes(model).list.height).toBe(7);
});
