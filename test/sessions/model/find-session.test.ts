import {expect, test} from 'vitest';
import {findSession} from '../../../src/sessions/model/find-session.ts';
import {aSession} from '../../support/builders.ts';

const sessions = [
  aSession({id: 'x', number: 1, label: 'api', project: 'api'}),
  aSession({id: 'y', number: 2, label: 'api-v7 · main', project: 'api-v7'}),
  aSession({id: 'z', number: 3, label: 'web', project: 'web', host: 'devbox', title: 'Fix issue 7'}),
];

test.each([
  ['2', 'y'],
  ['z', 'z'],
  ['API', 'x'],
  ['api-v7', 'y'],
  ['main', 'y'],
  ['fix issue 7', 'z'],
  ['issue', 'z'],
  ['web@devbox', 'z'],
])('"%s" means %s', (name, id) => {
  expect(findSession(sessions, name).id).toBe(id);
});

test.each([
  ['7', 'There is no session "7"'],
  ['', 'There is no session ""'],
  ['ap', 'Give a number: 1 (api), 2 (api-v7 · main).'],
])('"%s" is refused', (name, message) => {
  expect(() => findSession(sessions, name)).toThrow(message);
});
