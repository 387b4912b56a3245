import {expect, test} from 'vitest';
import {openBoard} from './driver.ts';
import {aSession} from '../support/builders.ts';

function aClosedSession(project) {
  const target = {
    agent: 'claude',
    conversationId: project,
    configDir: '/c',
    cwd: `/w/${project}`,
    label: project,
  };
  return {...target, id: `closed-${project}`, host: null, project, title: null, state: 'done', closedAtMs: 0};
}

test('a filter that matches only a closed session is kept, and Enter resumes that session', () => {
  const board = openBoard([aSession()], {closed: [aClosedSession('ingest'), aClosedSession('zebra')]});
  board.press('/', 'z', 'e', 'enter');
  expect(board.screen()).not.toContain('ingest');
  board.wait();
  board.press('enter');
  board.wait();
  expect(board.effects).toMatchObject([{kind: 'resume', target: {project: 'zebra'}}]);
});

test('the first live session takes the selection from a closed row', () => {
  const board = openBoard([], {closed: [aClosedSession('ingest')]});
  board.receive([aSession()]);
  board.wait();
  board.press('enter');
  board.wait();
  expect(board.effects).toMatchObject([{kind: 'jump', session: {project: 'billing-api'}}]);
});

test.each(['m', '>'])('%s on a closed row says how to resume the session', (key) => {
  const board = openBoard([], {closed: [aClosedSession('ingest')]});
  board.press(key);
  expect(board.screen()).toContain('This session is closed. Press ⏎ to resume it.');
});
