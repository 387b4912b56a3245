import fc from 'fast-check';
import {expect, test} from 'vitest';
import {diffFiles} from '../../../src/approvals/model/diff.ts';

const file = fc.array(fc.constantFrom('a', 'b', 'ab', '', 'c'), {maxLength: 25});
const textOf = (lines) => lines.map((line) => `${line}\n`).join('');

test('a diff has true line numbers, and leaves out only lines that do not change', () => {
  const property = fc.property(file, file, file, file, (head, old, next, tail) => {
    const [before, after] = [old, next].map((middle) => [...head, ...middle, ...tail]);
    const [removed, added] = [new Set(), new Set()];
    for (const {sign, line, text} of diffFiles(textOf(before), textOf(after)).filter(
      (part) => part.sign !== '…',
    )) {
      const lines = text.split('\n');
      expect((sign === '-' ? before : after).slice(line - 1, line - 1 + lines.length)).toEqual(lines);
      if (sign !== ' ') lines.forEach((_, index) => (sign === '-' ? removed : added).add(line - 1 + index));
    }
    expect(before.filter((_, index) => !removed.has(index))).toEqual(
      after.filter((_, index) => !added.has(index)),
    );
  });
  fc.assert(property, {seed: 4, numRuns: 300});
});

test('a change of the final line break shows, and so does no change at all', () => {
  expect(diffFiles('a\n', 'a').map(({sign}) => sign)).toEqual(['-', '+']);
  expect(diffFiles('a\n', 'a\n')).toMatchObject([{sign: '…', text: 'The content does not change.'}]);
});

test('one change in a very long file shows only the lines around it', () => {
  const lines = Array.from({length: 100_000}, (_, index) => `line ${index + 1}`);
  const diff = diffFiles(textOf(lines), textOf(lines.with(49_999, 'changed')));
  expect(diff.map(({sign, line}) => sign + line)).toEqual([' 49997', '-50000', '+50000', ' 50001']);
});
