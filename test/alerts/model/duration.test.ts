import fc from 'fast-check';
import {expect, test} from 'vitest';
import {parseMuteEnd} from '../../../src/alerts/model/duration.ts';

const NOON = new Date(2030, 0, 15, 12).getTime();

test.each([
  ['30m', 30],
  ['20', 20],
  ['2H', 120],
  ['1h30m', 90],
  ['1 hour 30 min', 90],
  ['1.5h', 90],
  ['90s', 1.5],
  ['1d', 1440],
  ['today', 720],
])('%s lasts %d minutes from noon', (text, minutes) => {
  expect(parseMuteEnd(text, NOON) - NOON).toBe(minutes * 60_000);
});

test.each(['', '0', '-5m', 'soon', '1h30', '5ms', '2 months', '999d', '1e3'])('"%s" is refused', (text) => {
  expect(() => parseMuteEnd(text, NOON)).toThrow(`"${text}" is not a duration`);
});

test('any text gives a time to come, or an error with a remedy', () => {
  const text = fc.string({unit: fc.constantFrom(...'0159.-smhd é'.split(''), 'min', 'today')});
  const isHandled = (duration) => {
    try {
      return parseMuteEnd(duration, NOON) > NOON;
    } catch (error) {
      return error.name === 'UserError';
    }
  };
  fc.assert(fc.property(text, isHandled), {seed: 4, numRuns: 2000});
});
