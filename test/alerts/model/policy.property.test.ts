import fc from 'fast-check';
import {expect, test} from 'vitest';
import {APPROVALS, MINUTE, SECOND, startSimulation, useFakeClock, USERS} from './simulation.ts';

/** Long enough for the longest back-off, the deadline of a channel that hangs, and one slow probe. */
const SETTLED_MS = 90 * SECOND;
const CHANNELS = ['banner', 'ntfy', 'imessage', 'command'];

const id = fc.constantFrom('a', 'b');
const move = fc.oneof(
  {weight: 3, arbitrary: fc.tuple(fc.constantFrom('ask', 'ask', 'ask', 'fail', 'finish', 'work', 'end'), id)},
  {
    weight: 3,
    arbitrary: fc.tuple(fc.constantFrom('flicker', 'queue', 'answer', 'tap', 'ignore', 'confirm'), id),
  },
  {weight: 2, arbitrary: fc.tuple(fc.constant('be'), fc.constantFrom(...Object.keys(USERS)))},
  fc.tuple(fc.constant('mode'), fc.tuple(fc.constantFrom(...CHANNELS), fc.constantFrom('fails', 'hangs'))),
  fc.tuple(fc.constantFrom('repair', 'restart', 'restart')),
  fc.tuple(fc.constantFrom('mute', 'unmute', 'unmute', 'strict', 'normal')),
  fc.tuple(fc.constant('jump'), fc.constantFrom(-30 * MINUTE, 30 * MINUTE)),
);
const pause = fc.constantFrom(0, 20, SECOND, SETTLED_MS, SETTLED_MS, 3 * MINUTE);
const story = fc.array(fc.tuple(move, pause), {maxLength: 30, size: 'max'});

const waiting = (session) => session.requests.filter(({status}) => status !== 'sent');
const isNeed = (session) => session.state === 'error' || waiting(session).length > 0;
/** What an alert about this row announces: an episode, or within one, that an answer was ignored. */
const topicOf = (session) =>
  `${session.episode} ${session.requests.filter(({status}) => status === 'unconfirmed').map((each) => each.id)}`;

/** Plays moves on the real alert loop, and keeps its own account of what the user has been told. */
function createWorld() {
  const sim = startSimulation({alerts: {command: 'notify'}, phone: {...APPROVALS, imessage: '+15555550100'}});
  const world = {
    sim,
    user: 'nearby',
    isMuted: false,
    isStrict: false,
    /** By channel and key: the alert that is showing. */
    showing: new Map(),
    /** The channels and topics that were announced. */
    told: new Set(),
    /** The same, with the reminder's number and the request. It is emptied where a repeat is intended. */
    rung: new Map(),
    /** The episodes that flickered. Their alerts are withdrawn, and come back with a reminder. */
    flickered: new Set(),
  };

  function setStatus(sessionId, from, to) {
    const requests = sim.sessions.get(sessionId)?.requests ?? [];
    const request = requests.find(({status}) => status === from);
    if (!request) return;
    const rest = requests.flatMap((each) => (each !== request ? each : to ? {...each, status: to} : []));
    if (rest.length === 0) sim.work(sessionId);
    else sim.change(sessionId, {requests: rest});
    // A user who is answering a queue is told again about what is left of it.
    world.rung.clear();
  }

  const moves = {
    ask: sim.ask,
    finish: (sessionId) => sim.finish(sessionId, 6 * MINUTE),
    work: sim.work,
    end: sim.end,
    jump: sim.jump,
    restart: () => sim.restart(),
    fail: (sessionId) => sim.put(sessionId, {state: 'error', unseen: true, detail: 'API Error'}),
    async flicker(sessionId) {
      const session = sim.sessions.get(sessionId);
      if (!session) return;
      world.flickered.add(session.episode);
      sim.work(sessionId);
      await sim.pass(400);
      sim.put(sessionId, session);
    },
    queue(sessionId) {
      const {state, requests} = sim.sessions.get(sessionId) ?? {};
      if (state !== 'approval') return;
      sim.change(sessionId, {requests: [...requests, sim.request()]});
      world.rung.clear();
    },
    answer: (sessionId) => setStatus(sessionId, 'open', 'sent'),
    async ignore(sessionId) {
      setStatus(sessionId, 'open', 'sent');
      await sim.pass(SECOND);
      checkEffects(world);
      setStatus(sessionId, 'sent', 'unconfirmed');
    },
    confirm: (sessionId) => setStatus(sessionId, 'sent', null),
    tap(sessionId) {
      const request = world.showing.get(`ntfy need-${sessionId}`)?.alert.request;
      const first = sim.sessions.get(sessionId)?.requests.find(({status}) => status === 'open');
      if (!first || first.id !== request?.id) return;
      sim.tap(`need-${sessionId}`, first.id);
      setStatus(sessionId, 'open', 'sent');
    },
    be: (name) => sim.be((world.user = name)),
    mode: ([channel, mode]) => (sim.modes[channel] = mode),
    repair: () => (sim.modes = {}),
    mute() {
      sim.set({muted: (world.isMuted = true)});
      world.rung.clear();
    },
    unmute: () => sim.set({muted: (world.isMuted = false)}),
    strict: () => ((world.isStrict = true), sim.configure({privacy: 'strict'})),
    normal: () => ((world.isStrict = false), sim.configure({privacy: 'normal'})),
  };
  return {world, moves};
}

/** No alert is for a row that has moved on, and none rings twice except as a reminder. */
function checkEffects(world) {
  for (const effect of world.sim.effects.splice(0)) {
    const {type, channel, key, alert} = effect;
    if (type === 'withdraw') world.showing.delete(`${channel} ${key}`);
    if (type !== 'send') continue;
    expect(world.isMuted).toBe(false);
    world.showing.set(`${channel} ${alert.key}`, effect);
    world.told.add(`${channel} ${alert.session.episode}`).add(`${channel} ${topicOf(alert.session)}`);
    const ring = `${channel} ${topicOf(alert.session)} ${alert.reminder}`;
    // An alert that keeps its id corrects the earlier one. Only banners and pushes can be corrected.
    const canCorrect = channel === 'banner' || channel === 'ntfy';
    const isRepeat = world.rung.has(ring) && !(canCorrect && alert.id === world.rung.get(ring));
    expect(isRepeat, ring).toBe(false);
    world.rung.set(ring, alert.id);
  }
}

/** Every open need has been announced on each channel that works, and nothing stale is showing there. */
function checkSettled(world, counts) {
  const {sim, user, showing} = world;
  const works = (channel) => !sim.modes[channel];
  const isAway = ['idle', 'locked', 'detached'].includes(user);
  const needs = [...sim.sessions.values()].filter((session) => isNeed(session) && !world.isMuted);

  for (const channel of ['banner', 'ntfy'].filter(works)) {
    for (const [, {alert, isStrict}] of [...showing].filter(([slot]) => slot.startsWith(`${channel} `))) {
      const isStale = alert.level === 'need' && !needs.some(({episode}) => episode === alert.session.episode);
      const showsText = world.isStrict && !isStrict;
      expect({isStale, showsText}, `${channel} ${alert.key}`).toEqual({isStale: false, showsText: false});
    }
  }
  for (const need of needs) {
    if (user === 'atBoard' || (user === 'watching' && need.id === 'a')) continue;
    for (const channel of (isAway ? CHANNELS : ['banner', 'command']).filter(works)) {
      const isIgnored = need.requests.some(({status}) => status === 'unconfirmed');
      expect([...world.told]).toContain(`${channel} ${isIgnored ? topicOf(need) : need.episode}`);
      counts[isIgnored ? 'ignored' : channel]++;
      if (channel !== 'ntfy' || need.state === 'error' || world.flickered.has(need.episode)) continue;
      const pushed = showing.get(`ntfy need-${need.id}`)?.alert.request.id;
      // A strict push names no request, so it stays as the queue moves.
      expect(world.isStrict ? pushed !== undefined : waiting(need).some((each) => each.id === pushed)).toBe(
        true,
      );
    }
  }
}

test('every need that stays open is announced, and none twice except as a reminder', async () => {
  useFakeClock();
  const counts = {banner: 0, ntfy: 0, imessage: 0, command: 0, ignored: 0};
  const property = fc.asyncProperty(story, async (steps) => {
    const {world, moves} = createWorld();
    const ending = [
      [['repair'], 0],
      [['unmute'], 0],
      [['be', 'idle'], 3 * MINUTE],
    ];
    for (const [[verb, argument], durationMs] of [...steps, ...ending] as any) {
      await moves[verb](argument);
      await world.sim.pass(durationMs);
      checkEffects(world);
      const isAnyHanging = Object.values(world.sim.modes).includes('hangs');
      if (durationMs >= SETTLED_MS && !(isAnyHanging && durationMs < 3 * MINUTE)) checkSettled(world, counts);
    }
  });
  await fc.assert(property, {seed: 4, numRuns: 200});
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(10);
});
