import {expect, test} from 'vitest';
import {aRequest} from '../support/builders.ts';
import {openBoard, sessionsOf} from './driver.ts';

const COMMANDS = ['npm test', 'rm -rf data', 'cd api\nmake'];
const requestOf = (index) => aRequest({id: `r${index}`, command: COMMANDS[index % 3]});

test.each([
  [1000, 10],
  [800, 5],
  [600, 5],
])('ten presses of y, %i ms apart, allow %i or more before any agent confirms', (gapMs, count) => {
  const queues = [0, 2, 4, 6, 8].map((index) => [requestOf(index), requestOf(index + 1)]);
  const board = openBoard(sessionsOf(...queues.map((requests) => ({state: 'approval', requests}))));
  board.wait();
  let wasRefused = false;
  for (let press = 0; press < 10; press++) {
    board.hit('y');
    const isRefused = !board.screen().includes('Allowing…');
    expect(wasRefused && isRefused).toBe(false);
    wasRefused = isRefused;
    board.wait(gapMs);
  }
  const ids = board.answers().map(({id}) => id);
  expect(ids.length).toBeGreaterThanOrEqual(count);
  expect(ids).toEqual(ids.map((_, index) => `r${index}`));
});

test('two presses of y that come too close together do not lock out the steady presses after them', () => {
  const board = openBoard(sessionsOf({state: 'approval', requests: [requestOf(0)]}));
  board.wait();
  board.type('yy', 450);
  board.wait(600);
  expect(board.answers()).toEqual([]);
  board.hit('y');
  board.wait(600);
  expect(board.answers()).toHaveLength(1);
});
