import {beforeEach, describe, expect, test} from 'vitest';
import {aRequest} from '../../support/builders.ts';
import {APPROVALS, MINUTE, SECOND, startSimulation, useFakeClock} from './simulation.ts';

const HOUR = 60 * MINUTE;

beforeEach(useFakeClock);

describe('a need', () => {
  test.each([
    ['watching', []],
    ['atBoard', []],
    ['nearby', ['banner', 'sound']],
    ['unknown', ['banner', 'sound']],
    ['idle', ['banner', 'sound', 'ntfy']],
    ['detached', ['banner', 'sound', 'ntfy']],
    ['locked', ['banner', 'ntfy']],
  ])('when the user is %s goes to %j', async (user, channels) => {
    const sim = startSimulation();
    sim.be(user);
    sim.ask();
    expect(await sim.after(100)).toEqual(channels);
    expect(sim.log()).toHaveLength(channels.length || 1);
  });

  test('is alerted once when an error shows for a moment before a queued /compact, and again after it', async () => {
    const sim = startSimulation();
    sim.put('a', {state: 'error', unseen: true});
    await sim.pass(200);
    sim.put('a', {state: 'compacting'});
    expect(await sim.after()).toEqual([]);
    sim.put('a', {state: 'error', unseen: true});
    expect(await sim.after()).toEqual(['banner', 'sound']);
  });

  test('in another tab of the watched terminal is alerted', async () => {
    const sim = startSimulation();
    sim.be('watching');
    sim.ask('a');
    sim.ask('b');
    await sim.pass();
    expect(sim.banners()).toMatchObject([{title: 'b needs permission'}]);
  });

  test('is sent again at 2 and 10 minutes, then with the phone, and then rests', async () => {
    const sim = startSimulation();
    sim.ask();
    expect(await sim.after(2 * MINUTE)).toEqual(['banner', 'sound']);
    expect(await sim.after(SECOND)).toEqual(['banner', 'sound']);
    expect(await sim.after(8 * MINUTE - SECOND)).toEqual([]);
    expect(await sim.after(SECOND)).toEqual(['banner', 'sound', 'ntfy']);
    const {probes} = sim;
    expect(await sim.after(24 * HOUR)).toEqual([]);
    expect(sim.probes).toBe(probes);
    expect(sim.banners().map(({reminder}) => reminder)).toEqual([0, 1, 2]);
  });

  test('is silent while watched, and sent within a second of leaving', async () => {
    const sim = startSimulation();
    sim.be('watching');
    sim.ask();
    expect(await sim.after(4 * MINUTE)).toEqual([]);
    sim.be('nearby');
    expect(await sim.after(SECOND)).toEqual(['banner', 'sound']);
    expect(sim.log()).toEqual([
      'needs permission: silent, as you are looking at it',
      'needs permission: banner (fake banner), as you are not looking at it',
      'needs permission: sound (fake sound), as you are not looking at it',
    ]);
  });

  test('follows the user to the phone, and does not ring at the sim again', async () => {
    const sim = startSimulation();
    sim.ask();
    await sim.after();
    sim.be('locked');
    expect(await sim.after(15 * SECOND)).toEqual(['ntfy']);
  });

  test('is withdrawn everywhere by an answer, which ends its chain', async () => {
    const sim = startSimulation();
    sim.be('locked');
    sim.ask();
    await sim.after();
    sim.work();
    expect(await sim.after(HOUR)).toEqual(['-banner', '-ntfy']);
  });

  test('that lasts only a moment is no alert, and one whose request comes late names the command', async () => {
    const sim = startSimulation();
    sim.ask('a');
    sim.ask('b', {requests: []});
    await sim.pass(30);
    sim.work('a');
    await sim.pass(60);
    sim.change('b', {requests: [aRequest({command: 'make deploy'})]});
    await sim.pass();
    expect(sim.banners()).toMatchObject([{title: 'b needs permission', body: 'Bash: make deploy'}]);
  });

  test('keeps its banner true as the queue moves, with no sound, and drops it for one who is answering', async () => {
    const sim = startSimulation();
    sim.ask();
    await sim.after();
    sim.change('a', {requests: [sim.request({command: 'ls'})]});
    expect(await sim.after()).toEqual(['banner']);
    sim.be('watching');
    sim.change('a', {requests: [sim.request({command: 'pwd'})]});
    expect(await sim.after()).toEqual(['-banner']);
  });

  test('that is left behind in a half-answered queue is sent on leaving, although the reminders were spent', async () => {
    const sim = startSimulation();
    sim.ask();
    await sim.after(HOUR);
    sim.be('watching');
    sim.change('a', {requests: [sim.request({command: 'pwd'})]});
    expect(await sim.after()).toEqual(['-banner', '-ntfy']);
    sim.be('nearby');
    expect(await sim.after()).toEqual(['banner', 'sound']);
    expect(sim.banners().at(-1)).toMatchObject({body: 'Bash: pwd', reminder: 0});
  });

  test('ends with the last answer, before the agent confirms it, and is back if that answer is lost', async () => {
    const sim = startSimulation();
    const [first, second] = ['ls', 'pwd'].map((command) => sim.request({command}));
    sim.ask('a', {requests: [{...first, status: 'sent'}, second]});
    await sim.after();
    expect(sim.banners()).toMatchObject([{body: 'Bash: pwd'}]);
    sim.change('a', {requests: [{...second, status: 'sent'}]});
    expect(await sim.after(HOUR)).toEqual(['-banner']);
    sim.change('a', {requests: [second]});
    expect(await sim.after()).toEqual(['banner', 'sound']);
  });

  test('that comes back from behind a later one gets its banner again, and does not ring again', async () => {
    const sim = startSimulation();
    sim.put('a', {state: 'question', detail: 'Which port?'});
    const question = sim.sessions.get('a');
    await sim.after();
    sim.ask();
    expect(await sim.after()).toEqual(['-banner', 'banner', 'sound']);
    sim.put('a', question);
    expect(await sim.after()).toEqual(['banner']);
    expect(sim.banners().at(-1)).toMatchObject({title: 'a has a question', body: 'Which port?'});
  });

  test('rings once with others that come together', async () => {
    const sim = startSimulation();
    for (const id of 'abc') sim.ask(id);
    expect((await sim.after()).toSorted()).toEqual(['banner', 'banner', 'banner', 'sound']);
  });

  test('is neither answered nor new when its host drops out and returns', async () => {
    const sim = startSimulation();
    sim.ask('a', {host: 'devbox'});
    await sim.after();
    const row = sim.sessions.get('a');
    sim.change('a', {state: 'unknown', unreachable: true, requests: []});
    expect(await sim.after(MINUTE)).toEqual([]);
    sim.change('a', row);
    expect(await sim.after()).toEqual([]);
    expect(sim.banners()).toMatchObject([{title: 'a @devbox needs permission'}]);
  });

  test('gets new buttons after a restart, and nothing else is repeated', async () => {
    const sim = startSimulation({phone: APPROVALS});
    sim.be('idle');
    sim.ask('a');
    sim.ask('c', {requests: [sim.request({status: 'terminal-only'})]});
    sim.finish('b', 6 * MINUTE);
    await sim.after();
    sim.restart();
    expect(await sim.after()).toEqual(['ntfy']);
  });

  test.each([
    ['a long sleep', 8 * HOUR, HOUR],
    ['the clock was set back', -8 * HOUR, 2 * MINUTE],
  ])('gets one reminder after %s', async (_, jumpMs, waitMs) => {
    const sim = startSimulation({hasPhone: false});
    sim.ask();
    await sim.after();
    sim.jump(jumpMs);
    expect(await sim.after(waitMs)).toEqual(['banner', 'sound']);
  });
});

describe('an error', () => {
  const fail = (sim, id, fields = {}) =>
    sim.put(id, {state: 'error', unseen: true, detail: 'Limit reached', ...fields});

  test('stops shouting once it is seen', async () => {
    const sim = startSimulation();
    fail(sim, 'a');
    await sim.after();
    sim.change('a', {unseen: false});
    expect(await sim.after(HOUR)).toEqual(['-banner']);
  });

  test('from one usage limit is one alert for ten sessions, with no reminders', async () => {
    const sim = startSimulation({hasPhone: false});
    for (let index = 0; index < 10; index++) {
      fail(sim, `s${index}`, {limited: true, configDir: '/work'});
      await sim.pass(index < 2 ? 10 : MINUTE);
    }
    sim.work('s0');
    expect(await sim.after(HOUR)).toEqual(['banner', 'sound']);
    expect(sim.banners()).toMatchObject([{title: 'A usage limit stopped 3 sessions', body: 'Limit reached'}]);
  });

  test("from another account's limit, or from the next limit, is an alert of its own", async () => {
    const sim = startSimulation({hasPhone: false});
    fail(sim, 'a', {limited: true, configDir: '/work'});
    fail(sim, 'b', {limited: true, configDir: '/private'});
    await sim.pass(6 * HOUR);
    fail(sim, 'c', {limited: true, configDir: '/work'});
    await sim.pass(HOUR);
    expect(sim.banners()).toHaveLength(3);
  });

  test('from a limit that stops work begun since the last one is an alert of its own', async () => {
    const sim = startSimulation({hasPhone: false});
    fail(sim, 'a', {limited: true});
    await sim.pass(20 * MINUTE);
    fail(sim, 'b', {limited: true, promptedAtMs: sim.nowMs - SECOND});
    expect(await sim.after(4 * SECOND)).toEqual(['banner', 'sound']);
    fail(sim, 'c', {limited: true, promptedAtMs: sim.nowMs - 5 * MINUTE});
    expect(await sim.after(4 * SECOND)).toEqual(['-banner', 'banner', 'sound']);
  });

  test('from a limit is not silenced by one muted session among those that it stops', async () => {
    const sim = startSimulation();
    fail(sim, 'a', {limited: true});
    await sim.pass(10);
    fail(sim, 'b', {limited: true, muted: true});
    expect(await sim.after(4 * SECOND)).toEqual(['banner', 'sound']);
  });
});

describe('a finished turn', () => {
  test.each([
    ['nearby', 29 * SECOND, []],
    ['nearby', 30 * SECOND, ['banner']],
    ['idle', 5 * SECOND, ['banner', 'sound']],
    ['idle', 5 * MINUTE, ['banner', 'sound', 'ntfy']],
    ['locked', MINUTE, ['banner']],
    ['watching', HOUR, []],
  ])('when the user is %s, after %i ms, goes to %j', async (user, durationMs, channels) => {
    const sim = startSimulation();
    sim.be(user);
    sim.finish('a', durationMs);
    expect(await sim.after(HOUR)).toEqual(channels);
    expect(sim.log()).toHaveLength(channels.length || 1);
  });

  test('shares one banner with the others, until the last is seen', async () => {
    const sim = startSimulation();
    sim.finish('a');
    await sim.pass();
    sim.finish('b');
    await sim.after();
    expect(sim.banners()).toMatchObject([
      {key: 'done', title: 'a finished'},
      {key: 'done', title: 'b finished, and 1 more'},
    ]);
    sim.change('b', {unseen: false});
    expect(await sim.after()).toEqual([]);
    sim.change('a', {unseen: false});
    expect(await sim.after()).toEqual(['-banner']);
    sim.change('a', {unseen: true});
    expect(await sim.after()).toEqual([]);
  });

  test.each([
    ['idle', ['banner', 'sound', 'ntfy']],
    ['nearby', []],
  ])('in a focused window whose user turns out to be %s goes to %j', async (user, channels) => {
    const sim = startSimulation();
    sim.be('watching');
    sim.finish('a', 6 * MINUTE);
    await sim.pass(3 * MINUTE);
    sim.be(user);
    expect(await sim.after(HOUR)).toEqual(channels);
  });

  test('that was long goes to the phone once it has been ignored', async () => {
    const sim = startSimulation();
    sim.finish('a', 6 * MINUTE);
    expect(await sim.after(9 * MINUTE)).toEqual(['banner']);
    expect(await sim.after(HOUR)).toEqual(['ntfy']);
  });

  test('from long before the sidecar started is not announced', async () => {
    const sim = startSimulation();
    sim.finish('a', HOUR, {sinceMs: sim.nowMs - HOUR});
    expect(await sim.after()).toEqual([]);
    expect(sim.log()).toEqual(['finished: silent, as it happened too long ago']);
  });
});

describe('silence', () => {
  test.each([
    ['everything is muted', (sim, muted) => sim.set({muted})],
    ['the session is muted', (sim, muted) => sim.change('a', {muted})],
    ["the project's .bellboard.json asks for quiet", (sim, quiet) => sim.change('a', {quiet})],
    ['bellboard on another machine sends these alerts', (sim, alertsDelegated) => sim.set({alertsDelegated})],
  ])('as %s takes a need back, probes nothing, and ends with it sent', async (why, hush) => {
    const sim = startSimulation();
    sim.ask();
    await sim.after();
    hush(sim, true);
    expect(await sim.after(HOUR)).toEqual(['-banner']);
    expect(sim.probes).toBe(1);
    expect(sim.log().slice(2)).toEqual([`needs permission: withdrawn, as ${why}`]);
    hush(sim, false);
    expect(await sim.after()).toEqual(['banner', 'sound']);
  });

  test('drops a finished turn for good', async () => {
    const sim = startSimulation();
    sim.set({muted: true});
    sim.finish();
    await sim.pass();
    sim.set({muted: false});
    expect(await sim.after()).toEqual([]);
  });

  test.each([
    ['11:00-13:00', HOUR],
    ['12:00-7:30', 19.5 * HOUR],
    ['22:00-12:01', MINUTE],
  ])('in the quiet hours %s ends with the open need sent', async (quietHours, lengthMs) => {
    const sim = startSimulation({alerts: {quietHours}});
    sim.ask();
    expect(await sim.after()).toEqual([]);
    sim.jump(lengthMs - MINUTE);
    expect(await sim.after(MINUTE - SECOND - 1)).toEqual([]);
    expect(await sim.after(1)).toEqual(['banner', 'sound']);
  });

  test('does not begin before the quiet hours do', async () => {
    const sim = startSimulation({alerts: {quietHours: '22:00-07:00'}});
    sim.ask();
    expect(await sim.after()).toEqual(['banner', 'sound']);
  });
});

describe('a notice', () => {
  test('tells once of a background wait that passes 5 minutes', async () => {
    const sim = startSimulation();
    sim.put('a', {state: 'background', unseen: true, waitingFor: 'npm run dev'});
    expect(await sim.after(5 * MINUTE - 1)).toEqual([]);
    expect(await sim.after(24 * HOUR)).toEqual(['banner']);
    expect(sim.banners()).toMatchObject([{body: 'Replied; still waiting for `npm run dev`'}]);
  });

  test.each([
    [{}, 'nearby', []],
    [{compaction: true}, 'nearby', ['a is compacting', 'a has compacted']],
    [{failedCommand: true}, 'nearby', ['a had a command fail']],
    [
      {compaction: true, failedCommand: true, riskyCommand: true},
      'watching',
      ['a is about to run a risky command'],
    ],
  ])('of the events %j, to a user who is %s, is %j', async (switchedOn, user, titles) => {
    const sim = startSimulation({alerts: {events: switchedOn}});
    sim.be(user);
    sim.work();
    const events = [];
    for (const kind of ['compactStart', 'compactEnd', 'commandFailed', 'riskyCommand']) {
      events.push({kind, atMs: sim.nowMs, text: 'rm -rf build'});
      sim.change('a', {events});
      await sim.pass();
    }
    sim.be('nearby');
    await sim.pass(HOUR);
    expect(sim.banners().map(({title}) => title)).toEqual(titles);
  });

  test('from a service is alerted once, and forgotten with its session', async () => {
    const sim = startSimulation();
    sim.work();
    const notice = {
      key: 'context-a',
      title: 'a is nearly full',
      body: '91%',
      session: sim.sessions.get('a'),
    };
    sim.notify(notice);
    sim.restart();
    sim.notify(notice);
    expect(await sim.after()).toEqual(['banner']);
    sim.end('a');
    sim.jump(HOUR);
    expect(sim.state().entries).toEqual({});
  });
});

test("the user's table and command replace the defaults", async () => {
  const sim = startSimulation({alerts: {here: {need: ['sound']}, command: 'true', remindAfterMinutes: []}});
  sim.be('watching');
  sim.ask('a');
  expect(await sim.after()).toEqual(['sound']);
  sim.ask('b');
  expect(await sim.after(9 * MINUTE)).toEqual(['banner', 'sound', 'command']);
});

test.each([
  [
    {state: 'question', requests: [aRequest({kind: 'question', summary: 'Which licence?'})]},
    ['a has a question', 'Which licence?'],
  ],
  [
    {state: 'approval', requests: [aRequest({kind: 'plan', summary: 'Split the file'})]},
    ['a has a plan for you', 'Split the file'],
  ],
  [
    {state: 'approval', requests: [aRequest({subagent: 'Explore'}), aRequest()]},
    ['a needs permission', 'Bash: npm test (subagent Explore, 1 more request)'],
  ],
  [{state: 'error', detail: 'API Error: 529'}, ['a stopped with an error', 'API Error: 529']],
  [
    {state: 'done', detail: 'Fixed it.', turn: {durationMs: null, filesWritten: 3}},
    ['a finished', 'Fixed it. (3 files written)'],
  ],
  [{state: 'error', detail: '\u001B]0;x\u0007one\ntwo'}, ['a stopped with an error', 'one two']],
])('the alert says which session, and what: %#', async (fields, [title, body]) => {
  const sim = startSimulation();
  sim.put('a', {unseen: true, ...fields});
  await sim.pass();
  expect(sim.banners()).toMatchObject([{title, body}]);
  expect(JSON.stringify([sim.state(), sim.log()])).not.toContain(body);
});

test("a notice about no session is given here under a desk's lease, since the stream carries only sessions", async () => {
  const sim = startSimulation();
  sim.set({alertsDelegated: true});
  sim.notify({key: 'limit-90', title: 'The limit is near', body: '90%', session: null});
  expect(await sim.after()).toEqual(['banner']);
});
