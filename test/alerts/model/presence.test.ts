import {expect, test} from 'vitest';
import {
  interpretProbe,
  listInterceptable,
  mayKeepIntercepting,
  newlySeen,
  overallPresence,
  seenProbeInterval,
} from '../../../src/alerts/model/presence.ts';
import {aRequest, aSession} from '../../support/builders.ts';
import {MINUTE, SECOND} from './simulation.ts';

const NOW = 100 * MINUTE;
const watched = new Set(['a']);

function user({awayByHand = false, ...probed}: any) {
  const blank = {idleMs: 0, locked: false, detached: false, watched: new Set(), atBoard: false};
  return interpretProbe({...blank, ...probed}, ['a', 'b'], {nowMs: NOW, awayByHand, awayAfterMinutes: 5});
}

test.each([
  [{watched}, 'here'],
  [{atBoard: true}, 'here'],
  [{}, 'nearby'],
  [{idleMs: null}, 'nearby'],
  [{idleMs: 5 * MINUTE - 1}, 'nearby'],
  [{idleMs: 5 * MINUTE, watched, atBoard: true}, 'away'],
  [{locked: true}, 'away'],
  [{detached: true}, 'away'],
  [{awayByHand: true, watched}, 'away'],
])('the probes %j mean %s', (probed, presence) => {
  expect(overallPresence(user(probed))).toBe(presence);
});

test.each([
  ['is typing there', {watched}, true],
  ['typed there just before it', {watched, idleMs: 20 * SECOND}, true],
  ['left the window in front minutes before it', {watched, idleMs: 3 * MINUTE}, false],
  ['glances at the board', {atBoard: true}, false],
  ['is away', {watched, awayByHand: true}, false],
])('for a user who %s, a result is seen: %s', (_, probed, isSeen) => {
  const session = aSession({id: 'a', state: 'done', unseen: true, sinceMs: NOW - SECOND});
  expect(newlySeen([session], user(probed))).toHaveLength(Number(isSeen));
});

test('an unseen row is probed for ever more rarely, and then no more', () => {
  const aged = (ageMs, unseen = true) =>
    seenProbeInterval([aSession({unseen, location: {}, sinceMs: NOW - ageMs})], NOW);
  expect([aged(0), aged(8 * MINUTE), aged(16 * MINUTE), aged(0, false)]).toEqual([
    2000,
    MINUTE,
    Infinity,
    Infinity,
  ]);
});

test.each([
  ['is away', {locked: true}, undefined, true],
  ['is at a board', {atBoard: true}, undefined, true],
  ['jumped there before it was asked', {atBoard: true}, NOW - MINUTE, true],
  ['has jumped to it', {atBoard: true}, NOW, false],
  ['is nearby', {}, undefined, false],
  ['cannot be found', {idleMs: null}, undefined, false],
  ['is looking at its terminal', {watched}, undefined, false],
  ['said "away", and left its window in front', {awayByHand: true, watched, idleMs: MINUTE}, undefined, true],
  ['said "away", but types in its window', {awayByHand: true, watched}, undefined, false],
])("a subagent's request, for a user who %s", (_, probed, jumpedAtMs, isIntercepted) => {
  const request = aRequest({subagent: 'Explore', openedAtMs: NOW - SECOND});
  expect(mayKeepIntercepting(aSession({id: 'a'}), request, user(probed), jumpedAtMs)).toBe(isIntercepted);
});

test("only this machine's subagents with a waiting hook are held", () => {
  const held = aRequest({subagent: 'Explore'});
  const requests = [aRequest(), held, {...held, status: 'terminal-only'}];
  const found = listInterceptable([aSession({requests}), aSession({requests, host: 'devbox'})]);
  expect(found.map(({request}) => request)).toEqual([held]);
});
