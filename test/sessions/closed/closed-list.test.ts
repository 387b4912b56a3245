import {expect, test} from 'vitest';
import {DAY_MS, HOUR_MS} from '../../../src/core/time.ts';
import {
  findLastClosedTogether,
  isWaiting,
  mergeEntries,
  toClosedSessions,
  toNewEntries,
} from '../../../src/sessions/model/closed-list.ts';
import {findClosedSession} from '../../../src/sessions/model/find-closed.ts';

const NOW = 100 * DAY_MS;

function ended(conversationId, runAtMs, ending = 'abrupt'): any {
  const details = {agent: 'a', conversationId, configDir: '/c', cwd: `/${conversationId}`, title: null};
  return {...details, runAtMs, aliveAtMs: runAtMs, ending, describe: () => ({...details, flags: []})};
}

const add = (entries, runs, nowMs = NOW, bootedAtMs = 0) =>
  mergeEntries(entries, toNewEntries(entries, runs, {nowMs, bootedAtMs}), nowMs);
const names = (closed) => closed.map(({project}) => project).sort();

test('a session is kept for seven days from its end, however long it was idle', () => {
  const entries = add([], [ended('api', NOW - 30 * DAY_MS)]);
  expect(add(entries, [], NOW + 7 * DAY_MS - 1)).toHaveLength(1);
  expect(add(entries, [], NOW + 7 * DAY_MS)).toEqual([]);
});

test('an exit that is reported late takes a session off the list before it shows', () => {
  const entries = add([], [ended('api', 10, 'unknown')]);
  expect(isWaiting(entries[0], NOW + 1000)).toBe(true);
  expect(isWaiting(entries[0], NOW + 3000)).toBe(false);
  expect(toClosedSessions(add(entries, [ended('api', 20, 'exit')]))).toEqual([]);
});

test('a listed session stays listed when a later report leaves its end open', () => {
  const [entry] = add(add([], [ended('api', 10)]), [ended('api', 20, 'unknown')], NOW + 1000);
  expect(isWaiting(entry, NOW + 1000)).toBe(false);
});

test('sessions with the same folder name are told apart by their paths', () => {
  const closed = toClosedSessions(add([], [ended('one/app', 1), ended('two/app', 2)]));
  expect(() => findClosedSession(closed, [], 'app')).toThrow(/\(\/one\/app\).*\(\/two\/app\)/);
  for (const name of ['two/app', '/two/app/'])
    expect(findClosedSession(closed, [], name).cwd).toBe('/two/app');
});

test('the first report of a run stands, and only a later run replaces it', () => {
  const quit = add([], [ended('api', 10, 'exit')]);
  expect(toClosedSessions(add(quit, [ended('api', 10)]))).toEqual([]);
  const killed = add(quit, [ended('api', 20)]);
  expect(names(toClosedSessions(add(killed, [ended('api', 20, 'exit')])))).toEqual(['api']);
});

test('sessions that one shutdown ended belong together, whether they were noticed before or after it', () => {
  const shutdownAtMs = NOW - 10 * HOUR_MS;
  const earlier = add([], [ended('earlier', 1)], NOW - DAY_MS);
  const before = add(earlier, [ended('noticed', 2)], shutdownAtMs);
  const after = add(before, [ended('idle', NOW - 3 * DAY_MS)], NOW, NOW - HOUR_MS);
  expect(names(findLastClosedTogether(toClosedSessions(after)))).toEqual(['idle', 'noticed']);
});
