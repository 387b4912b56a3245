import {expect, test} from 'vitest';
import {paint} from '../../../src/tui/text/line.ts';
import {requestLines} from '../../../src/tui/view/request-body.ts';
import {aRequest} from '../../support/builders.ts';
import {asking, openBoard} from '../driver.ts';

const shown = (fields, width = 60, palette: any = 'none') =>
  requestLines(aRequest(fields), width)
    .slice(0, Infinity)
    .map((line) => paint(line, palette));
const edit = (before, after) => ({body: {type: 'edit', path: 'a.ts', edits: [{before, after}]}});

test('a line break in a command looks different from a wrapped line', () => {
  expect(shown({command: 'echo one two three\nrm x'}, 16)).toEqual(['$ echo one two', '  three', '> rm x']);
});

test('control, direction and invisible characters are spelled out', () => {
  expect(shown({command: 'a\u001B[2Kb\r\u202Ec\u200B\td'})).toEqual([
    '$ a‹U+001B›[2Kb‹U+000D›‹U+202E›c‹U+200B›⇥d',
  ]);
});

test('an edit is a coloured diff', () => {
  expect(shown(edit('one\ntwo', 'one\n2\nthree'))).toEqual(['a.ts', '  one', '- two', '+ 2', '+ three']);
  expect(shown(edit('one', 'one\ntwo'))).toEqual(['a.ts', '  one', '+ two']);
  const [, removed, added] = shown(edit('a', 'b'), 60, 'basic');
  expect([removed, added]).toEqual([expect.stringContaining('[31ma'), expect.stringContaining('[32mb')]);
});

test('an edit that only takes a line break away shows a change', () => {
  expect(shown(edit('a\n', 'a'))).toEqual(['a.ts', '  a', '-']);
});

test('an edit too large to compare still shows all of both texts', () => {
  const text = (word) => Array.from({length: 500}, (_, index) => word + index).join('\n');
  expect(shown(edit(text('old'), text('new')))).toHaveLength(1001);
});

test("a new file, a patch, a plan and any other tool's input are shown whole", () => {
  expect(shown({body: {type: 'file', path: 'b', content: 'x\ny\n'}})).toEqual(['b', '+ x', '+ y']);
  expect(shown({body: {type: 'patch', patch: '@@\n-x\n+y'}})).toEqual(['@@', '-x', '+y']);
  expect(shown({body: {type: 'plan', plan: '# Plan\nStep'}})).toEqual(['# Plan', 'Step']);
  expect(shown({body: {type: 'input'}, fields: [{name: 'url', value: 'a\nb'}]})).toEqual([
    'url: a',
    '     b',
  ]);
});

test('every risk is named, also on a narrow screen', () => {
  const board = openBoard([asking(aRequest({command: 'git push -f; rm -rf x'}))], {width: 26});
  expect(board.screen()).toMatch(/! force-push[^]*recursive-delete/);
});
