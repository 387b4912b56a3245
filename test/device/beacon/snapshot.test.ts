import fc from 'fast-check';
import {expect, test} from 'vitest';
import {STATES} from '../../../src/core/session.ts';
import {beaconLabels} from '../../../src/device/beacon/labels.ts';
import {snapshotLine} from '../../../src/device/beacon/snapshot.ts';
import {firmwareAccepts} from '../../e2e/support/beacon.ts';
import {aBoard, aSession} from '../../support/builders.ts';

const snapshot = (fields, nowS = 0) => JSON.parse(snapshotLine(aBoard(fields), nowS * 1000));
const labels = (...names) => beaconLabels(names.map((label, index) => ({label, number: index + 1})));

test.each([
  [{state: 'approval'}, 119, 'need', 119],
  [{state: 'question'}, 120, 'held', 120],
  [{state: 'approval'}, 600, 'wait', 600],
  [{state: 'approval', muted: true}, 5, 'held', 5],
  [{state: 'background', unseen: true}, 299, 'look', 299],
  [{state: 'background', unseen: true}, 310, 'need', 10],
  [{state: 'background', unseen: false}, 310, 'look', 310],
  [{state: 'error', unseen: true}, 900, 'err', 900],
  [{state: 'error', unseen: false}, 900, 'idle', 900],
  [{state: 'compacting'}, 900, 'work', 900],
  [{state: 'done'}, 1, 'idle', 1],
  [{state: 'unknown'}, -5, 'start', 0],
])('%j after %i s is drawn as %s', (fields, nowS, st, age) => {
  expect(snapshot({sessions: [aSession(fields)]}, nowS).s).toMatchObject([{st, age}]);
});

test('a new need goes first, and no busy session pushes an old one off the screen', () => {
  const busy = [3, 4, 5, 6, 7, 8].map((number) => aSession({number, label: `busy${number}`}));
  const sessions = [aSession({state: 'approval'}), aSession({state: 'question', sinceMs: 999_000}), ...busy];
  const {n, s} = snapshot({sessions}, 1000);
  expect([n, ...s.map(({st}) => st)]).toEqual([8, 'need', 'wait', 'work', 'work', 'work', 'work']);
});

test('it carries cost, context, model and the limits that are fresh', () => {
  const sessions = [aSession({model: 'claude-opus-4-5-20251101', context: {tokens: 1, share: 0.573}})];
  const limits = [
    {window: '5h', percent: 40.7, readAtMs: 1000},
    {window: '7d', percent: 12, readAtMs: 0},
  ];
  const drawn = snapshot({sessions, usage: {todayUsd: 3.754, limits}}, 300);
  expect(drawn).toMatchObject({cost: 3.75, sel: 0, s: [{ctx: 57, m: 'opus4.5'}]});
  expect(drawn.rl).toEqual({h5: 40});
  expect(snapshot({})).toEqual({t: 'snap', v: 1, n: 0, sel: -1, s: []});
});

test('labels lose accents and their middle, and get a number where they would clash', () => {
  expect(labels('Zürich · main', 'a-very-long-project-name')).toEqual(['Zurich/main', 'a-very-lo..-name']);
  expect(labels('customer-alpha-portal', 'customer-beta-portal', '日本語')).toEqual([
    'custome..ortal#1',
    'custome..ortal#2',
    '?#3',
  ]);
});

test('any board gives a line that the firmware accepts, with distinct labels', () => {
  const text = fc.oneof(
    fc.string({unit: 'binary'}),
    fc.string({unit: fc.constantFrom('"', '\\', '#', '1', 'é'), maxLength: 20}),
  );
  const amount = fc.double({min: -1e9, max: 1e12, noNaN: true});
  const row = fc.record({
    label: text,
    model: text,
    state: fc.constantFrom(...STATES),
    sinceMs: amount,
    context: fc.record({share: fc.option(amount)}),
  });
  const usage = fc.record({
    todayUsd: amount,
    limits: fc.array(fc.record({window: fc.constant('5h'), percent: amount, readAtMs: amount})),
  });
  const property = fc.property(fc.array(row), usage, (rows, used) => {
    const sessions = rows.map((fields, index) => aSession({...fields, number: index + 1}));
    const line = snapshotLine(aBoard({sessions, usage: used}), 1e11);
    expect(firmwareAccepts(line)).toBe(true);
    expect(new Set(JSON.parse(line).s.map(({l}) => l)).size).toBe(Math.min(rows.length, 6));
  });
  fc.assert(property, {seed: 1, numRuns: 300});
});
