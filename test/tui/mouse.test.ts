import {expect, test} from 'vitest';
import {aRequest} from '../support/builders.ts';
import {aQuestion, openBoard, REPLIES_ON, sessionsOf} from './driver.ts';

function boardOf(first = {}, width = 40) {
  const board = openBoard(sessionsOf({...REPLIES_ON, ...first}, REPLIES_ON, {}), {width});
  board.wait();
  const point = (text, mouse) => {
    // The title beside the list repeats the selected row's name.
    const y = board.lines().findIndex((line) => line.slice(0, 70).includes(text));
    expect(y, `${text} in\n${board.screen()}`).not.toBe(-1);
    board.send({kind: 'mouse', mouse: {x: board.lines()[y]?.indexOf(text), y, ...mouse}});
  };
  return {
    ...board,
    click: (text) => point(text, {kind: 'click'}),
    wheel: (text, steps) => point(text, {kind: 'wheel', steps}),
  };
}

const asks = (request) => ({state: 'approval', requests: [request]});

test.each([40, 160])('at %i columns a click selects, and only a double click on one row jumps', (width) => {
  const board = boardOf({}, width);
  board.click('project-2');
  board.click('project-3');
  board.wait(500);
  board.click('project-3');
  expect([board.selected(), board.actions()]).toEqual(['s3', []]);
  board.click('project-3');
  expect(board.actions()).toMatchObject([{kind: 'jump', session: {id: 's3'}}]);
});

test('a click beside the list selects nothing', () => {
  const board = boardOf({}, 160);
  const y = board.lines().findIndex((line) => line.includes('project-3'));
  board.send({kind: 'mouse', mouse: {kind: 'click', x: 120, y}});
  expect(board.selected()).toBe('s1');
});

test('hints can be clicked, and the wheel moves the selection or scrolls a page', () => {
  const board = boardOf();
  board.wheel('project-3', 2);
  expect(board.selected()).toBe('s3');
  board.click('? keys');
  const top = board.screen();
  board.wheel('Help', 1);
  expect(board.screen()).not.toBe(top);
  board.wait();
  board.click('back');
  expect(board.view().name).toBe('list');
});

test.each([
  ['a command', asks(aRequest({offers: [{kind: 'rule', text: 'Allow it'}]})), []],
  ['the offers', asks(aRequest({offers: [{kind: 'rule', text: 'Allow it'}]})), ['a']],
  ['a denial', asks(aRequest()), ['>', 'x']],
  ['a question', asks(aQuestion({text: 'Which?', options: ['This']})), ['y']],
  ['a reply', {}, ['>', 'x']],
  ['a turn', {state: 'working'}, []],
])('on %s, no click or double click on the hints answers or sends', (_name, first, keys) => {
  for (let x = 0; x < 80; x += 3) {
    const board = boardOf(first, 80);
    board.press(...keys);
    for (const pauseMs of [1000, 100, 1000]) {
      board.wait(pauseMs);
      board.send({kind: 'mouse', mouse: {kind: 'click', x, y: 23}});
    }
    board.wait(2000);
    expect([...board.answers(), ...board.replies()]).toEqual([]);
  }
});

test('a click cancels a pending answer, and does nothing while the user types', () => {
  const board = boardOf(asks(aRequest()));
  board.hit('y');
  board.click('project-2');
  board.wait();
  board.type('hello');
  board.click('project-2');
  expect([board.selected(), board.actions()]).toEqual(['s1', []]);
});

test('the wheel opens a long command, and lines that it skips do not count as read', () => {
  const command = Array.from({length: 90}, (_, index) => `echo ${index}`).join('\n');
  const board = boardOf(asks(aRequest({command})));
  board.wheel('echo 2', 1);
  expect(board.view().name).toBe('open');
  board.wheel('echo 2', 50);
  board.press('y');
  expect(board.answers()).toEqual([]);
});
