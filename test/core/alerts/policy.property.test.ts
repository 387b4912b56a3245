import fc from 'fast-check';
import {expect, test} from 'vitest';
import {createDesk, MINUTE, SECOND, USERS} from './desk.ts';

const id = fc.constantFrom('a', 'b', 'c');
const move = fc.oneof(
  fc.tuple(fc.constantFrom('ask', 'ask', 'work', 'finish', 'end'), id),
  fc.tuple(fc.constant('be'), fc.constantFrom(...Object.keys(USERS))),
  fc.tuple(
    fc.constant('set'),
    fc.oneof(fc.record({muted: fc.boolean()}), fc.record({claimed: fc.boolean()})),
  ),
  fc.tuple(fc.constant('restart')),
  fc.tuple(fc.constant('jump'), fc.constantFrom(-30 * MINUTE, 30 * MINUTE)),
);
const story = fc.array(fc.tuple(move, fc.constantFrom(0, 20, SECOND, 16 * SECOND, 3 * MINUTE)), {
  maxLength: 40,
  size: 'max',
});

test('every need that stays open while the user is not here is alerted, and none after it closes', () => {
  let checked = 0;
  const property = fc.property(story, (moves) => {
    const desk = createDesk();
    const world = {user: 'nearby', muted: false, claimed: false};
    /** By channel and key: the episode that is being shown. */
    const shown = new Map();
    const rung = new Set();

    for (const [[verb, argument], durationMs] of moves) {
      desk[verb](argument);
      if (verb === 'be') world.user = argument;
      if (verb === 'set') Object.assign(world, argument);
      desk.pass(durationMs);
      const isHushed = world.muted || world.claimed;
      const isHere = (session) =>
        world.user === 'atBoard' || (world.user === 'watching' && session.id === 'a');

      for (const {type, channel, key, alert} of desk.effects.splice(0)) {
        if (type === 'withdraw') shown.delete(`${channel} ${key}`);
        if (type === 'withdraw' && channel === 'banner') rung.clear();
        if (type !== 'send') continue;
        expect(desk.sessions.get(alert.session.id)?.episode).toBe(alert.session.episode);
        expect(isHushed).toBe(false);
        shown.set(`${channel} ${alert.key}`, alert.session.episode);
        if (channel !== 'banner') continue;
        const ring = `${alert.session.episode} ${alert.reminder}`;
        expect([isHere(alert.session), rung.has(ring)]).toEqual([false, false]);
        rung.add(ring);
      }

      const needs = [...desk.sessions.values()].filter(({state}) => state === 'approval');
      for (const [, episode] of [...shown].filter(([slot]) => slot.includes(' need-')))
        expect(needs.map((need) => need.episode)).toContain(episode);
      if (isHushed || durationMs < 16 * SECOND) continue;
      for (const need of needs.filter((session) => !isHere(session))) {
        const isAway = ['idle', 'locked', 'detached'].includes(world.user);
        for (const channel of isAway ? ['banner', 'phone'] : ['banner'])
          expect(shown.get(`${channel} need-${need.id}`)).toBe(need.episode);
        checked++;
      }
    }
  });
  fc.assert(property, {seed: 4, numRuns: 300});
  expect(checked).toBeGreaterThan(300);
});
