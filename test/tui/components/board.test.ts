import {render} from 'ink-testing-library';
import {createElement} from 'react';
import {expect, test} from 'vitest';
import {BoardScreen} from '../../../src/tui/components/board.tsx';
import {aRequest} from '../../support/builders.ts';
import {openBoard, sessionsOf} from '../driver.ts';

const ITEMS = [
  {kind: 'prompt', text: 'Why is checkout slow? 결제 🚀'},
  {kind: 'message', text: 'The cart loads each price with its own query. '.repeat(30)},
];

function drawWithInk(board): string[] {
  const {lastFrame, unmount} = render(createElement(BoardScreen, {frame: board.frame(), palette: 'none'}));
  const lines = lastFrame()?.split('\n') ?? [];
  unmount();
  return lines;
}

test.each([
  [10, 3, 'board'],
  [24, 6, 'board'],
  [40, 20, 'board'],
  [30, 20, 'sidebar'],
  [100, 16, 'popup'],
  [120, 24, 'board'],
  [200, 40, 'board'],
])('at %i by %i, Ink puts every part of the %s where the layout counts on it', (width, height, mode) => {
  const sessions = sessionsOf(
    {state: 'approval', requests: [aRequest()], label: '결제 🚀', conversationId: 'a'},
    {state: 'done', conversationId: 'b'},
  );
  const board = openBoard(sessions, {width, height, mode});
  for (const key of ['f12', 'space', 'escape', 'j', 'space', 'escape', '>', 'escape', '?', 'escape', 'u']) {
    board.press(key);
    if (board.watches.at(-1)) board.receiveConversation({items: ITEMS, hasEarlier: false});
    expect(drawWithInk(board), key).toEqual(board.lines());
    expect(board.lines()).toHaveLength(height);
  }
});

test.each([40, 100, 160])('at %i columns, nothing that was painted moves when Ink takes over', (width) => {
  const sessions = sessionsOf({state: 'approval', requests: [aRequest()]}, {state: 'done'});
  const board = openBoard(sessions, {width, hasInk: false});
  const painted = board.firstPaint();
  expect(painted.join('\n')).toContain('project-2');
  expect(painted.join('\n')).not.toContain('asks to run');
  board.loadInk();
  const drawn = drawWithInk(board);
  expect(painted.map((line, index) => drawn[index]?.slice(0, line.length))).toEqual(painted);
  expect(drawn.join('\n')).toContain('asks to run');
});

test('the help is painted before Ink has loaded, where Ink will draw it', () => {
  const board = openBoard(sessionsOf({state: 'done'}), {hasInk: false});
  board.press('?');
  const painted = board.firstPaint();
  expect(painted.join('\n')).toContain('Requests');
  board.loadInk();
  const drawn = drawWithInk(board);
  expect(painted.map((line, index) => drawn[index]?.slice(0, line.length))).toEqual(painted);
});
