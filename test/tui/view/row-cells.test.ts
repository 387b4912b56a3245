import {expect, test} from 'vitest';
import {formatContinueTime} from '../../../src/tui/view/row-cells.ts';
import {aSession} from '../../support/builders.ts';

test.each([
  ['2027-01-03T01:00', '01:00'],
  ['2027-01-06T09:30', 'Jan 06 09:30'],
])('a session that stopped on the evening of January 2 and continues at %s reads %s', (time, expected) => {
  const session = aSession({sinceMs: Date.parse('2027-01-02T22:00'), continuesAtMs: Date.parse(time)});
  expect(formatContinueTime(session)).toBe(expected);
});
