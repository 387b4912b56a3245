import fc from 'fast-check';
import {expect, test} from 'vitest';
import {cleanLine, summarizeMessage, reveal} from '../../src/core/text.ts';

const hostile = fc.string({
  unit: fc.oneof(
    fc.string({unit: 'binary', maxLength: 1}),
    fc.constantFrom(...'\u001B[]\u0007\u009B\u202E\r\nm;'.split('')),
  ),
});

test('a clean line holds nothing that a terminal acts on', () => {
  expect(cleanLine('\u001B[31mred\u001B[0m\r\n\u001B]0;title\u0007text')).toBe('red text');
  fc.assert(
    fc.property(hostile, (text) => !/[\p{Cc}\p{Bidi_Control}]/u.test(cleanLine(text))),
    {seed: 5},
  );
});

test('revealed text hides no character', () => {
  expect(reveal('rm\u200B -rf\u202E\t/\r\n')).toBe('rm‹U+200B› -rf‹U+202E›⇥/‹U+000D›\n');
  fc.assert(
    fc.property(hostile, (text) => !/\p{C}/u.test(reveal(text).replaceAll('\n', ''))),
    {seed: 6},
  );
});

test('the gist of a message passes over headings and fences, unless there is nothing else', () => {
  expect(summarizeMessage('## Summary\n\nRefunds work again.\nDetails.')).toBe('Refunds work again.');
  expect(summarizeMessage('```sh\r\nnpm test\r\n```')).toBe('npm test');
  expect(summarizeMessage('#42 is merged.')).toBe('#42 is merged.');
  expect(summarizeMessage('# Done')).toBe('# Done');
});

test.each([
  [
    'Here is what I found.\n\nTwo tests still FAIL. Shall I fix them?\n',
    'Two tests still FAIL. Shall I fix them?',
  ],
  ['Done.\n\n**Shall I open the PR?**', 'Shall I open the PR?'],
  [
    `Done.\n${'This sentence is long. '.repeat(30).toUpperCase()}${'X'.repeat(70)}. Shall I go on?`,
    'Shall I go on?',
  ],
  ['Found two.\n\nWhich do you want?\n\n1. Postgres\n2. SQLite', 'Which do you want?'],
  ['完成。\n要继续吗？', '要继续吗？'],
  ['Fixed.\n\nWhy did it fail?\nA typo.', 'Fixed.'],
  ['Use this:\n```\ncolou?\n```', 'Use this:'],
])('a message is summed up by the question that it ends in: %j', (message, summary) => {
  expect(summarizeMessage(message)).toBe(summary);
});
