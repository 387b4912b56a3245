import {describe, expect, test} from 'vitest';
import {openBoard, REPLIES_ON, sessionsOf} from './driver.ts';

const rows = (fields = {}) =>
  sessionsOf({...REPLIES_ON, state: 'done', ...fields}, {...REPLIES_ON, conversationId: 'c2'});

describe('stopping', () => {
  function stopping(fields = {}, burst = false) {
    const board = openBoard(rows({state: 'working', ...fields}));
    board.hit('ctrl-x', burst);
    return board;
  }

  test.each([{}, {state: 'error', continuesAtMs: 9000}])(
    'with %j it shows at once, and is sent after a second',
    (fields) => {
      const board = stopping(fields);
      expect(board.screen()).toContain('Stopping project-1…');
      board.wait(1000);
      expect(board.replies()).toEqual([{to: 'c1', kind: 'stop'}]);
    },
  );

  test.each(['ctrl-s', 'ctrl-e', 'ctrl-x', 'tab', 'left', 'enter', 'b'])(
    'Ctrl-X and then %s stops nothing',
    (key) => {
      const board = stopping();
      board.wait(900);
      board.hit(key);
      board.wait(5000);
      expect(board.actions()).toEqual([]);
    },
  );

  test.each([{state: 'done'}, {promptedAtMs: 5}, {conversationId: 'new'}])(
    'it is dropped when %j follows',
    (fields) => {
      const board = stopping();
      board.receive(rows({state: 'working', ...fields}));
      board.wait(2000);
      expect(board.screen()).toContain('nothing was stopped');
      expect(board.actions()).toEqual([]);
    },
  );

  test.each([
    [{state: 'done'}, false, 'nothing to stop'],
    [{whyNoStop: 'Stops are off.'}, false, 'Stops are off. Press ⏎'],
    [{}, true, 'You are typing'],
  ])('it is refused with %j, in a paste: %s', (fields, burst, reason) => {
    const board = stopping(fields, burst);
    board.wait(2000);
    expect(board.screen()).toContain(reason);
    expect(board.actions()).toEqual([]);
  });
});
