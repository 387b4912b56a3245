import fc from 'fast-check';
import {expect, test} from 'vitest';
import {lineWidth, paint} from '../../../src/core/terminal-text/line.ts';
import {graphemesOf} from '../../../src/core/terminal-text/width.ts';
import {EDITS} from '../../../src/tui/field/field.ts';
import {layoutField, moveByLine} from '../../../src/tui/field/layout.ts';

/** A field from its text, in which | is the cursor. */
const fieldOf = (marked) => ({text: marked.replace('|', ''), cursor: marked.indexOf('|'), erased: ''});
const mark = ({text, cursor}) => `${text.slice(0, cursor)}|${text.slice(cursor)}`;
const box = {prompt: '> ', width: 9, maxLines: 3};

test.each([
  ['cursorLeft', 'a👩‍👩‍👧|', 'a|👩‍👩‍👧'],
  ['cursorRight', '|e\u0301x', 'e\u0301|x'],
  ['deleteLeft', '|a', '|a'],
  ['deleteRight', 'a|🇩🇪b', 'a|b'],
  ['wordLeft', 'src/größe.ts  |', 'src/größe.|ts  '],
  ['wordRight', '| größe.ts', ' größe|.ts'],
  ['lineStart', 'a\nb|c', 'a\n|bc'],
  ['lineEnd', '|ab\nc', 'ab|\nc'],
  ['eraseToSpace', 'see src/a.ts |now', 'see |now'],
  ['eraseWordLeft', 'see src/a|', 'see src/|'],
  ['eraseWordRight', 'a| b c', 'a| c'],
  ['eraseToLineStart', 'a\nb|c', 'a\n|c'],
  ['eraseToLineStart', 'a\n|c', 'a|c'],
  ['eraseToLineEnd', 'a|b\nc', 'a|\nc'],
  ['newLine', 'a|b', 'a\n|b'],
])('%s turns %j into %j', (edit, before, after) => {
  expect(mark(EDITS[edit](fieldOf(before)))).toBe(after);
});

test('erased text can be put back elsewhere', () => {
  const erased = EDITS.eraseToSpace(fieldOf('one two|'));
  expect(mark(EDITS.restoreErased(EDITS.lineStart(erased)))).toBe('two|one ');
});

test('up and down keep the column across wide characters and wrapped lines', () => {
  expect(mark(moveByLine(fieldOf('日本語\nabcd|e'), -1, box))).toBe('日本|語\nabcde');
  expect(mark(moveByLine(fieldOf('ab|cdefghij'), 1, box))).toBe('abcdefgh|ij');
});

test('a long text shows the lines around the cursor, and marks the hidden ones', () => {
  const lines = layoutField(fieldOf('1\n2\n3|\n4\n5'), box).map((line) => paint(line, 'none'));
  expect(lines).toEqual(['>↑2', '  3█', ' ↓4']);
});

test('after any edits the cursor is between characters and on screen, and the lines fit', () => {
  const text = fc.string({unit: fc.constantFrom('a', ' ', '\n', '\t', '字', '🚀', 'e\u0301'), maxLength: 40});
  const edit = fc.constantFrom(
    ...Object.values(EDITS),
    (field) => moveByLine(field, 1, box),
    (field) => moveByLine(field, -1, box),
  );
  const property = fc.property(text, fc.array(edit, {maxLength: 20}), (start, edits) => {
    const field = edits.reduce((each, change) => change(each), fieldOf(`${start}|`));
    expect(mark(field).split('|').flatMap(graphemesOf)).toEqual(graphemesOf(field.text));
    const lines = layoutField(field, box);
    expect(lines.length).toBeLessThanOrEqual(box.maxLines);
    expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(box.width);
    expect(lines.flat().filter((piece) => piece.role === 'cursor' || piece.text === '█')).toHaveLength(1);
  });
  fc.assert(property, {seed: 1});
});
