import {describe, expect, test} from 'vitest';
import {aRequest} from '../support/builders.ts';
import {asking, openBoard} from './driver.ts';

const LONG = Array.from({length: 60}, (_, index) => `echo ${index}`).join('\n');
const OFFERS = [{kind: 'rule', text: 'Allow Bash(echo *)'}];

describe('a request that does not fit', () => {
  const lines = Array.from({length: 200}, (_, index) => `echo <${index}> ${'word '.repeat(10)}`);

  /** Makes the moves, then presses y until the command is allowed, and gives the lines that were on screen. */
  function linesShownUntilAllowed(moves) {
    const board = openBoard([asking(aRequest({command: lines.join('\n'), summary: ''}))], {width: 80});
    const shown = new Set();
    for (const move of ['y', ...moves, ...Array(200).fill('y')]) {
      if (board.answers().length > 0) return shown;
      if (typeof move === 'string') board.press(move);
      else if (move.width) board.send({kind: 'resize', size: move});
      else for (const name of move) board.hit(name, true);
      for (const mark of board.screen().match(/<\d+>/g) ?? []) shown.add(mark);
    }
    throw new Error('It was never allowed.');
  }

  test.each([
    ['y alone', []],
    ['G', ['G']],
    ['page keys that arrive together', [Array(20).fill('pagedown')]],
    ['a wider screen', [{width: 30, height: 24}, 'y', 'y', 'y', {width: 120, height: 24}]],
    ['a narrower screen', ['y', 'y', {width: 30, height: 24}, 'G']],
    [
      'a screen that is too small for a while',
      [{width: 10, height: 3}, 'pagedown', 'y', 'j', {width: 80, height: 12}],
    ],
  ])('every line of a command is shown before it is allowed, with %s', (_how, moves) => {
    expect(linesShownUntilAllowed(moves).size).toBe(200);
  });

  test('G does not open the way to "always" either', () => {
    const board = openBoard([asking(aRequest({command: LONG, offers: OFFERS}))]);
    board.press('y', 'G', 'a');
    expect(board.screen()).toContain('y shows the next page');
  });

  test.each([
    {type: 'file', path: 'a.txt', content: LONG},
    {type: 'edit', path: 'a.txt', edits: [{before: '', after: LONG}]},
    {type: 'patch', patch: LONG},
    {type: 'plan', plan: LONG},
  ])('for a $type it is enough to reach the end: G, 0.3 s, y', (body) => {
    const board = openBoard([asking(aRequest({body}))]);
    board.press('y');
    board.type('Gy', 300);
    board.wait();
    expect(board.answers()).toEqual([{id: 'r1', decision: 'allow'}]);
  });

  test('y pages quickly, but the y that allows must stand alone', () => {
    const board = openBoard([asking(aRequest({command: LONG}))]);
    board.wait();
    board.type('yyy', 200);
    expect(board.screen()).toContain('echo 50');
    board.type('yyyyy', 200);
    board.wait();
    expect(board.answers()).toEqual([]);
  });

  test.each([
    ['description', 1],
    ['dangerouslyDisableSandbox', 0],
  ])('with its %s cut off, y sends %i answers', (name, count) => {
    const board = openBoard([asking(aRequest({fields: [{name, value: LONG}]}))]);
    board.press('y');
    expect(board.answers()).toHaveLength(count);
  });
});
