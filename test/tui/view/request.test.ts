import {expect, test} from 'vitest';
import {diffFiles} from '../../../src/approvals/model/diff.ts';
import {paint} from '../../../src/core/terminal-text/line.ts';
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
  expect(shown({body: {type: 'file', path: 'b', content: 'x\ny\n'}})).toEqual(['b', '1 + x', '2 + y']);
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

test('a flagged command names the line, and highlights the text that raised the flag', () => {
  const lines = Array.from({length: 200}, (_, index) => `echo ${index + 1}`);
  const command = lines.with(149, 'cd x &&   rm  -rf data').join('\n');
  const board = openBoard([asking(aRequest({command}))]);
  expect(board.screen()).toContain('! recursive-delete (line 150)');
  board.press('space');
  for (let page = 0; page < 20 && !board.screen().includes('150 > cd x'); page++) board.press('pagedown');
  expect(board.lines('basic').find((line) => line.includes('cd x'))).toContain(
    '\u001B[31m\u001B[1mrm  -rf\u001B[0m',
  );
});

test('warnings come first, a diff replaces the body, and the row is marked', () => {
  const context = {
    warnings: [{flag: 'overwrite', text: 'This will overwrite a\u001B.'}],
    files: [{title: 'a', diff: diffFiles(`${'x\n'.repeat(9)}old\n`, `${'x\n'.repeat(9)}new\n`)}],
    replacesFields: ['hidden'],
    notes: ['A note.'],
  };
  const fields = ['hidden', 'shown'].map((name) => ({name, value: '1'}));
  const request = {
    tool: 'Write',
    summary: 'a',
    body: {type: 'file', path: '/p/a', content: ''},
    fields,
    context,
  };
  expect(shown(request)).toEqual([
    '! This will overwrite a‹U+001B›.',
    'a',
    ' 7   x',
    ' 8   x',
    ' 9   x',
    '10 - old',
    '10 + new',
    'shown: 1',
    'A note.',
  ]);
  expect(openBoard([asking(aRequest(request))]).screen()).toContain('Write ! a');
});

test('a plan names the mode after y, and a takes only one of the others', () => {
  const offers = ['Accept edits', 'Auto mode'].map((text) => ({kind: 'mode', text}));
  const plan = {
    kind: 'plan',
    body: {type: 'plan', plan: 'Do it'},
    offers,
    context: {warnings: [], mode: 'manual'},
  };
  const board = openBoard([asking(aRequest(plan))]);
  expect(board.screen()).toMatch(/y approve in manual mode.*a other mode/);
  board.press('a');
  expect(board.screen()).toMatch(/continue in:\n.*\[ ] Accept edits\n.*\[ ] Auto mode/);
  board.press('1', '2', 'enter');
  expect(board.answers()).toEqual([{id: 'r1', decision: 'allow', offers: [1]}]);
});

test.each([
  ['5 MB of Japanese text', `${'吾輩は猫である。'.repeat(210_000)}\nthe end`],
  ['four million short lines', `${'x\n'.repeat(4_000_000)}the end`],
])('%s can be opened, read at its end and allowed', (_, content) => {
  const board = openBoard([asking(aRequest({summary: 'a', body: {type: 'file', path: 'a', content}}))]);
  board.press('space');
  expect(board.screen()).toContain('↓ 10000+ more');
  board.press('G');
  expect(board.screen()).toContain('+ the end');
  board.press('y');
  expect(board.answers()).toEqual([{id: 'r1', decision: 'allow'}]);
});

test('what a denial also does stands above a request of any length', () => {
  const request = {command: 'echo a\n'.repeat(200), denialNote: 'A denial ends the turn.'};
  expect(openBoard([asking(aRequest(request))]).screen()).toContain(request.denialNote);
  const closed = aRequest({...request, status: 'terminal-only'});
  expect(openBoard([asking(closed)]).screen()).not.toContain(request.denialNote);
});
