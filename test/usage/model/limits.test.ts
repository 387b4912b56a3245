import {describe, expect, test} from 'vitest';
import {HOUR_MS} from '../../../src/core/time.ts';
import {planUsageNotices} from '../../../src/usage/model/notices.ts';
import {estimateContextShare} from '../../../src/usage/contexts.ts';
import {fitLimitModel, estimatePoints} from '../../../src/usage/model/limit-model.ts';
import {supersedes} from '../../../src/usage/model/limit-samples.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {meanErrors} from '../../support/simulated-account.ts';

test.each([
  ['a higher figure', true, {percent: 60}],
  ['the same figure, later', true, {}],
  ['the same figure, repeated by an idle session', false, {hasReliableTime: false}],
  ['a slightly lower figure', false, {percent: 54}],
  ['a much lower figure of unknown age', false, {percent: 3, hasReliableTime: false}],
  ['an early reset', true, {percent: 3}],
  ['the next window', true, {percent: 3, resetsAtMs: 10 * HOUR_MS, hasReliableTime: false}],
  ['the window before', false, {percent: 90, resetsAtMs: HOUR_MS}],
  ['an older, higher figure from before an early reset', false, {percent: 130, readAtMs: 1}],
  ['another account in the same folder', true, {percent: 40, resetsAtMs: 4 * HOUR_MS}],
])('%s beats a reading of 58: %s', (_, wins, change) => {
  const known = {percent: 58, readAtMs: HOUR_MS, resetsAtMs: 5 * HOUR_MS};
  expect(
    supersedes({...known, window: '5h', hasReliableTime: true, readAtMs: 2 * HOUR_MS, ...change}, known),
  ).toBe(wins);
});

describe('the estimator', () => {
  const readings = (count) =>
    Array.from({length: count}, (_, index) => ({percent: 4 * index, readAtMs: index, resetsAtMs: 1e9}));
  const fitOf = (count) =>
    fitLimitModel(
      readings(count),
      () => new Map([['claude-opus-5-5', 1000]]),
      () => 1,
    );

  test('says nothing on too little evidence', () => {
    expect(fitOf(3)).toBeUndefined();
  });

  test('counts a new model like its family, and does not guess at a new family', () => {
    const {weights} = fitOf(4);
    expect(estimatePoints(new Map([['claude-opus-6', 500]]), weights)).toBeCloseTo(2);
    expect(estimatePoints(new Map([['claude-fable-6', 500]]), weights)).toBeUndefined();
  });

  test.each([
    [0, 0.25],
    [0.1, 0.35],
  ])('beats the last reading on simulated accounts (use elsewhere: %d)', (elsewhere, share) => {
    const {estimated, stale} = meanErrors(2, {elsewhere});
    expect(estimated).toBeLessThan(stale * share);
  });
});

test("a context's share comes from its status line, else from the model's compaction point", () => {
  expect(estimateContextShare(32_120, {tokens: 32_120, share: 0.08}, 200_000)).toBe(0.08);
  expect(estimateContextShare(400_000, {tokens: 360_000, share: 0.45}, 400_000)).toBe(0.5);
  expect(estimateContextShare(100_000, undefined, 400_000)).toBe(0.25);
  expect(estimateContextShare(300_000, undefined, 200_000)).toBeNull();
  expect(estimateContextShare(100_000, undefined, undefined)).toBeNull();
});

describe('alerts', () => {
  function titlesOf(boards) {
    let state: any = {full: [], limits: {}};
    return boards.flatMap((board) => {
      const next = planUsageNotices(state, board, 0);
      state = next.state;
      return next.notices.map(({title}) => title);
    });
  }
  const withShare = (share) => aBoard({sessions: [aSession({context: {tokens: share * 4e5, share}})]});
  const withLimit = (limitAlerts) => (percent, readAtMs) => {
    const limit = {account: '/home/dev/.claude', window: '5h', percent, readAtMs, resetsAtMs: HOUR_MS};
    return aBoard({settings: {usage: {limitAlerts}}, usage: {limits: percent === null ? [] : [limit]}});
  };

  test('a context alerts once at 90%, and again only after a compaction', () => {
    expect(titlesOf([0.89, 0.9, 0.95, 0.88, 0.97].map(withShare))).toEqual([
      'billing-api is close to compaction',
    ]);
    expect(titlesOf([0.95, 0.1, 0.92].map(withShare))).toHaveLength(2);
  });

  test('limits are silent unless chosen', () => {
    expect(titlesOf([10, 60, 100, null].map(withLimit({})))).toEqual([]);
  });

  test('a limit alerts at each step once, on running out and on coming back', () => {
    const chosen = {everyPercent: 25, runningOut: true, comingBack: true};
    expect(titlesOf([30, 51, 49, 52, 100, 100, null, null].map(withLimit(chosen)))).toEqual([
      'The 5-hour limit is at 51%',
      'The 5-hour limit is used up',
      'The 5-hour limit has reset',
    ]);
  });

  test("only the body names the account's folder, since a terse push shows the title", () => {
    const {notices} = planUsageNotices({full: [], limits: {}}, withLimit({runningOut: true})(100, 0), 0);
    expect(notices[0].title).not.toContain('claude');
    expect(notices[0].body).toMatch(/^claude: the 5-hour limit is used up\. It resets at /);
  });
});
