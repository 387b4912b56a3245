import fc from 'fast-check';
import {expect, test} from 'vitest';
import {reveal} from '../../../src/core/text.ts';
import {concatLines, countLines} from '../../../src/tui/text/line-list.ts';
import {lineWidth, span} from '../../../src/core/terminal-text/line.ts';
import {rawText} from '../../../src/tui/text/raw-text.ts';

const SEED = {seed: 12, numRuns: 200};
const textOf = (line) => line.map(({text}) => text).join('');
const awkward = fc.constantFrom(
  ' ',
  '\n',
  '\t',
  'word',
  '日本語',
  'e\u0301',
  '👍🏽',
  '🇯🇵',
  '1\u20E3',
  'कि',
  '\u001B',
  '\uD800',
);
const anyText = fc
  .array(fc.oneof(awkward, fc.string({unit: 'grapheme'}), fc.string({unit: 'binary'})), {maxLength: 30})
  .map((parts) => parts.join(''));

test('wrapping loses no character, and no line is too wide', () => {
  fc.assert(
    fc.property(anyText, fc.integer({min: 14, max: 60}), (text, width) => {
      const list = rawText(text, width, {first: span('$ '), next: span('> ')});
      const lines = list.slice(0, Infinity);
      expect(lines).toHaveLength(list.length);
      expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(width);
      const joined = lines.map(([gutter, ...rest]) => (gutter.text === '> ' ? '\n' : '') + textOf(rest));
      expect(joined.join('')).toBe(reveal(text));
    }),
    SEED,
  );
});

test('any slice holds the same lines as the whole, whatever was sliced before', () => {
  const text = Array.from({length: 400}, (_, index) => `${index} ${'語 x'.repeat(index % 13)}`).join('\n');
  const build = () =>
    concatLines([rawText(text, 20, {numbers: {from: 1, digits: 3}}), [], [[span('-')]], rawText(text, 30)]);
  const whole = build().slice(0, Infinity);
  const bound = fc.nat(whole.length + 300);
  fc.assert(
    fc.property(fc.array(fc.tuple(bound, fc.nat(40)), {maxLength: 3}), (slices) => {
      const list = build();
      for (const [start, count] of slices)
        expect(list.slice(start, start + count)).toEqual(whole.slice(start, start + count));
      for (const [limit] of slices) expect(countLines(build(), limit)).toBe(Math.min(limit, whole.length));
      expect(list.length).toBe(whole.length);
    }),
    SEED,
  );
});

test('only the lines that are asked for are laid out', () => {
  let laidOut = 0;
  const role = () => (laidOut++, 'plain' as const);
  const list = rawText(`${'x\n'.repeat(4_000_000)}last`, 80, {role});
  expect(list.length).toBe(4_000_001);
  expect(list.slice(3_999_999, 4_000_020).map(textOf)).toEqual(['x', 'last']);
  expect(laidOut).toBe(2);
});

test('an accent stays with its letter', () => {
  expect(rawText('abce\u0301', 4).slice(0, 9).map(textOf)).toEqual(['abc', 'e\u0301']);
});
