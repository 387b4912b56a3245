import {expect, test} from 'vitest';
import {findRetryTime, findWindowReset} from '../../../../src/agents/codex/rollout/limit-reset.ts';

const local = (text) => new Date(text).getTime();
const ENDED = local('2027-01-02T11:00:00');

test.each([
  ['Try again at 2:36 PM.', 0, '2027-01-02T14:37:30'],
  ['Upgrade to Pro, or try again at Jan 4th, 2027 12:09 AM.', 0, '2027-01-04T00:10:30'],
  ['Try again at 2:36 PM.', local('2027-01-02T15:36:10'), '2027-01-02T15:36:40'],
  ['Try again at 2:36 PM.', local('2027-01-02T09:00:00'), '2027-01-02T14:37:30'],
  ['Try again at 9:00 AM.', 0, undefined],
  ['Try again later.', 0, undefined],
])('"%s" with a window that resets at %d gives %s', (message, windowResetMs, expected) => {
  expect(findRetryTime(message, ENDED, windowResetMs)).toBe(expected && local(expected));
});

test('only a window that is used up counts, and of two the later', () => {
  const primary = {used_percent: 100, resets_at: 5};
  expect(findWindowReset({primary, secondary: {used_percent: 99, resets_at: 9}})).toBe(5000);
  expect(findWindowReset({primary, secondary: {used_percent: 100, resets_at: 9}})).toBe(9000);
  expect(findWindowReset({primary: null, secondary: null})).toBe(0);
});
