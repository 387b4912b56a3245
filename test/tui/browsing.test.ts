import {expect, test} from 'vitest';
import {compareUrgency} from '../../src/core/session.ts';
import {KEY_GROUPS} from '../../src/tui/keys.ts';
import {aRequest} from '../support/builders.ts';
import {openBoard, sessionsOf} from './driver.ts';

const many = (count, fields) => Array.from({length: count}, () => fields);
const fifteen = () =>
  sessionsOf(...many(3, {state: 'approval'}), ...many(5, {state: 'done', unseen: true}), ...many(7, {}));

test('tab goes round those that need you and those that are unseen, and from any other row to a need', () => {
  const board = openBoard(fifteen());
  const walk = (count) => many(count, 'tab').map((key) => (board.press(key), board.selected()));
  expect(walk(8)).toEqual(['s2', 's3', 's4', 's5', 's6', 's7', 's8', 's1']);
  board.press('G', 'shift-tab');
  expect(board.selected()).toBe('s3');
});

test('a seen error does not need you, and tab visits every unseen result instead', () => {
  const board = openBoard(sessionsOf({state: 'error'}, ...many(4, {state: 'done', unseen: true})));
  expect(board.screen()).not.toContain('needs you');
  expect(many(5, 'tab').map((key) => (board.press(key), board.selected()))).toEqual([
    's2',
    's3',
    's4',
    's5',
    's2',
  ]);
});

test.each([100, 900])('the order holds while keys come every %i ms, and is restored afterwards', (gapMs) => {
  let sessions = sessionsOf(...many(3, {state: 'error', unseen: true}), {state: 'error', unseen: true});
  const board = openBoard(sessions);
  for (const key of 'xjxjx') {
    board.hit(key);
    const seen = new Set(board.effects.map(({session}) => session.id));
    sessions = sessions.map((session) => ({...session, unseen: !seen.has(session.id)})).sort(compareUrgency);
    board.receive(sessions);
    board.wait(gapMs);
  }
  const order = () =>
    board
      .screen()
      .match(/(?<=✗ project-)\d/g)
      .join('');
  expect(board.effects.map(({session}) => session.id)).toEqual(['s1', 's2', 's3']);
  expect(order()).toBe('1234');
  board.wait(3000);
  expect(order()).toBe('4123');
});

test('a glance marks nothing; x and opening mark seen, and U unseen', () => {
  const board = openBoard(fifteen());
  board.press('j', 'j', 'j', 'j', 'tab', 'G');
  expect(board.effects).toEqual([]);
  board.press('x', 'U', 'space');
  expect(board.effects.map(({seen}) => seen)).toEqual([true, false, true]);
});

test('unread and read results differ without colour, at any width', () => {
  for (const width of [24, 100]) {
    const board = openBoard(sessionsOf({state: 'done', unseen: true}, {state: 'done'}), {width});
    const rows = board.lines().filter((line) => line.includes('✓ project'));
    expect(rows.map((row) => row.includes('•'))).toEqual([true, false]);
  }
});

test('the selection follows its session through a new order, and stays in place when that ends', () => {
  const sessions = fifteen();
  const board = openBoard(sessions, {height: 16});
  board.press('j');
  board.wait(3000);
  board.receive(sessions.toReversed());
  expect(board.screen()).toMatch(/› +2 ● project-2/);
  board.receive(sessions.toReversed().filter(({id}) => id !== 's2'));
  expect(board.selected()).toBe('s1');
});

test('a new request takes the selection only when nobody has used the board for a minute', () => {
  const [calm, other] = sessionsOf({}, {});
  const board = openBoard([calm, other]);
  board.press('k');
  board.receive([{...other, state: 'approval', requests: [aRequest()]}, calm]);
  expect(board.selected()).toBe('s1');
  board.wait(61_000);
  expect(board.selected()).toBe('s2');
});

test('a long list scrolls, and counts the hidden sessions that need you', () => {
  const board = openBoard(fifteen(), {height: 14});
  expect(board.screen()).toMatch(/↓ \d+ more/);
  board.press('G');
  expect(board.screen()).toMatch(/› 15 ◐ project-15.*\n +↑ \d+ more +3 hidden sessions need you/);
});

test('the filter narrows while typing, minds case only with a capital, and Esc clears it', () => {
  const board = openBoard(sessionsOf({title: 'Fix refunds'}, {branch: 'fix-login'}, {}));
  board.press('/');
  board.type('fix');
  expect(board.screen()).toContain('2 of 3 match');
  board.press('ctrl-u');
  board.type('Fix');
  board.press('enter');
  expect(board.screen()).toContain('1 of 3 match');
  board.press('escape');
  expect(board.screen()).toContain('project-3');
});

test('a number jumps', () => {
  const board = openBoard(fifteen());
  board.press('7');
  expect(board.effects).toMatchObject([{kind: 'jump', session: {id: 's7'}}]);
});

test('with several possible terminals, the user picks one and it is remembered', () => {
  const locationChoices = [10, 20].map((pid) => ({env: {}, pid, name: `tmux %${pid}`, attach: null}));
  const board = openBoard(sessionsOf({locationChoices}));
  board.press('enter');
  expect(board.screen()).toContain('2 tmux %20');
  board.press('2');
  expect(board.effects).toMatchObject([
    {kind: 'chooseLocation', pid: 20},
    {kind: 'jump', session: {location: {pid: 20}}},
  ]);
});

test('m and M toggle a mute', () => {
  const board = openBoard(sessionsOf({muted: true}));
  board.press('m', 'M');
  expect(board.effects).toEqual([
    {kind: 'mute', sessionId: 's1', muted: false},
    {kind: 'mute', sessionId: null, muted: true},
  ]);
});

test.each(['escape', 'alt-z', 'ú'])('%s closes the popup, and not the board', (key) => {
  const effectsIn = (mode) => {
    const board = openBoard([], {mode});
    board.press(key);
    return board.effects;
  };
  expect([effectsIn('popup'), effectsIn('board')]).toEqual([[{kind: 'quit'}], []]);
});

test('the help lists every binding, and no key has two meanings in one view', () => {
  const board = openBoard([], {height: 80});
  board.press('?');
  const bindings = KEY_GROUPS.flatMap((group): any => group.bindings);
  for (const {help} of bindings) expect(board.screen()).toContain(help);
  const uses = bindings.flatMap(({keys, views}) =>
    views.flatMap((view) => Object.keys(keys).map((key) => view + key)),
  );
  expect(new Set(uses).size).toBe(uses.length);
});

test('l shows the log', () => {
  const board = openBoard([]);
  board.press('l');
  expect(board.effects).toEqual([{kind: 'readLog'}]);
  board.send({kind: 'log', entries: [{atMs: 0, label: 'not sent', session: 'web', text: 'muted'}]});
  expect(board.screen()).toMatch(/not sent +web: muted/);
});
