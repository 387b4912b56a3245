import {expect, test} from 'vitest';
import {parseStarts} from '../../src/system/process-age.ts';

test('every form of `ps -o etime` gives a start time', () => {
  const starts = parseStarts('    1 02-03:04:05\n  412    01:00:00\n99999       00:07\n', 0);
  expect(Object.fromEntries(starts)).toEqual({1: -183_845_000, 412: -3_600_000, 99_999: -7000});
});
