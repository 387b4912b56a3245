import {beforeEach, describe, expect, test} from 'vitest';
import {aRequest} from '../../support/builders.ts';
import {APPROVALS, createDesk, MINUTE, SECOND, useFakeClock} from './desk.ts';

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
    const desk = createDesk();
    desk.be(user);
    desk.ask();
    expect(await desk.after(100)).toEqual(channels);
    expect(desk.log()).toHaveLength(channels.length || 1);
  });

  test('in another tab of the watched terminal is alerted', async () => {
    const desk = createDesk();
    desk.be('watching');
    desk.ask('a');
    desk.ask('b');
    await desk.pass();
    expect(desk.banners()).toMatchObject([{title: 'b needs permission'}]);
  });

  test('is raised again at 2 and 10 minutes, then with the phone, and then rests', async () => {
    const desk = createDesk();
    desk.ask();
    expect(await desk.after(2 * MINUTE)).toEqual(['banner', 'sound']);
    expect(await desk.after(SECOND)).toEqual(['banner', 'sound']);
    expect(await desk.after(8 * MINUTE - SECOND)).toEqual([]);
    expect(await desk.after(SECOND)).toEqual(['banner', 'sound', 'ntfy']);
    const {probes} = desk;
    expect(await desk.after(24 * HOUR)).toEqual([]);
    expect(desk.probes).toBe(probes);
    expect(desk.banners().map(({reminder}) => reminder)).toEqual([0, 1, 2]);
  });

  test('is silent while watched, and raised within a second of leaving', async () => {
    const desk = createDesk();
    desk.be('watching');
    desk.ask();
    expect(await desk.after(4 * MINUTE)).toEqual([]);
    desk.be('nearby');
    expect(await desk.after(SECOND)).toEqual(['banner', 'sound']);
    expect(desk.log()).toEqual([
      'needs permission: silent, as you are looking at it',
      'needs permission: banner (fake banner), as you are not looking at it',
      'needs permission: sound (fake sound), as you are not looking at it',
    ]);
  });

  test('follows the user to the phone, and does not ring at the desk again', async () => {
    const desk = createDesk();
    desk.ask();
    await desk.after();
    desk.be('locked');
    expect(await desk.after(15 * SECOND)).toEqual(['ntfy']);
  });

  test('is withdrawn everywhere by an answer, which ends its chain', async () => {
    const desk = createDesk();
    desk.be('locked');
    desk.ask();
    await desk.after();
    desk.work();
    expect(await desk.after(HOUR)).toEqual(['-banner', '-ntfy']);
  });

  test('that lasts only a moment is no alert, and one whose request comes late names the command', async () => {
    const desk = createDesk();
    desk.ask('a');
    desk.ask('b', {requests: []});
    await desk.pass(30);
    desk.work('a');
    await desk.pass(60);
    desk.change('b', {requests: [aRequest({command: 'make deploy'})]});
    await desk.pass();
    expect(desk.banners()).toMatchObject([{title: 'b needs permission', body: 'Bash: make deploy'}]);
  });

  test('keeps its banner true as the queue moves, with no sound, and drops it for one who is answering', async () => {
    const desk = createDesk();
    desk.ask();
    await desk.after();
    desk.change('a', {requests: [desk.request({command: 'ls'})]});
    expect(await desk.after()).toEqual(['banner']);
    desk.be('watching');
    desk.change('a', {requests: [desk.request({command: 'pwd'})]});
    expect(await desk.after()).toEqual(['-banner']);
  });

  test('that is left behind in a half-answered queue is raised on leaving, although the reminders were spent', async () => {
    const desk = createDesk();
    desk.ask();
    await desk.after(HOUR);
    desk.be('watching');
    desk.change('a', {requests: [desk.request({command: 'pwd'})]});
    expect(await desk.after()).toEqual(['-banner', '-ntfy']);
    desk.be('nearby');
    expect(await desk.after()).toEqual(['banner', 'sound']);
    expect(desk.banners().at(-1)).toMatchObject({body: 'Bash: pwd', reminder: 0});
  });

  test('ends with the last answer, before the agent confirms it, and is back if that answer is lost', async () => {
    const desk = createDesk();
    const [first, second] = ['ls', 'pwd'].map((command) => desk.request({command}));
    desk.ask('a', {requests: [{...first, status: 'sent'}, second]});
    await desk.after();
    expect(desk.banners()).toMatchObject([{body: 'Bash: pwd'}]);
    desk.change('a', {requests: [{...second, status: 'sent'}]});
    expect(await desk.after(HOUR)).toEqual(['-banner']);
    desk.change('a', {requests: [second]});
    expect(await desk.after()).toEqual(['banner', 'sound']);
  });

  test('that comes back from behind a later one gets its banner again, and does not ring again', async () => {
    const desk = createDesk();
    desk.put('a', {state: 'question', detail: 'Which port?'});
    const question = desk.sessions.get('a');
    await desk.after();
    desk.ask();
    expect(await desk.after()).toEqual(['-banner', 'banner', 'sound']);
    desk.put('a', question);
    expect(await desk.after()).toEqual(['banner']);
    expect(desk.banners().at(-1)).toMatchObject({title: 'a has a question', body: 'Which port?'});
  });

  test('rings once with others that come together', async () => {
    const desk = createDesk();
    for (const id of 'abc') desk.ask(id);
    expect((await desk.after()).toSorted()).toEqual(['banner', 'banner', 'banner', 'sound']);
  });

  test('is neither answered nor new when its host drops out and returns', async () => {
    const desk = createDesk();
    desk.ask('a', {host: 'devbox'});
    await desk.after();
    const row = desk.sessions.get('a');
    desk.change('a', {state: 'unknown', unreachable: true, requests: []});
    expect(await desk.after(MINUTE)).toEqual([]);
    desk.change('a', row);
    expect(await desk.after()).toEqual([]);
    expect(desk.banners()).toMatchObject([{title: 'a @devbox needs permission'}]);
  });

  test('gets new buttons after a restart, and nothing else is repeated', async () => {
    const desk = createDesk({phone: APPROVALS});
    desk.be('idle');
    desk.ask('a');
    desk.ask('c', {requests: [desk.request({status: 'terminal-only'})]});
    desk.finish('b', 6 * MINUTE);
    await desk.after();
    desk.restart();
    expect(await desk.after()).toEqual(['ntfy']);
  });

  test.each([
    ['a long sleep', 8 * HOUR, HOUR],
    ['the clock was set back', -8 * HOUR, 2 * MINUTE],
  ])('gets one reminder after %s', async (_, jumpMs, waitMs) => {
    const desk = createDesk({hasPhone: false});
    desk.ask();
    await desk.after();
    desk.jump(jumpMs);
    expect(await desk.after(waitMs)).toEqual(['banner', 'sound']);
  });
});

describe('an error', () => {
  const fail = (desk, id, fields = {}) =>
    desk.put(id, {state: 'error', unseen: true, detail: 'Limit reached', ...fields});

  test('stops shouting once it is seen', async () => {
    const desk = createDesk();
    fail(desk, 'a');
    await desk.after();
    desk.change('a', {unseen: false});
    expect(await desk.after(HOUR)).toEqual(['-banner']);
  });

  test('from one usage limit is one alert for ten sessions, with no reminders', async () => {
    const desk = createDesk({hasPhone: false});
    for (let index = 0; index < 10; index++) {
      fail(desk, `s${index}`, {limited: true, configDir: '/work'});
      await desk.pass(index < 2 ? 10 : MINUTE);
    }
    desk.work('s0');
    expect(await desk.after(HOUR)).toEqual(['banner', 'sound']);
    expect(desk.banners()).toMatchObject([
      {title: 'A usage limit stopped 3 sessions', body: 'Limit reached'},
    ]);
  });

  test("from another account's limit, or from the next limit, is an alert of its own", async () => {
    const desk = createDesk({hasPhone: false});
    fail(desk, 'a', {limited: true, configDir: '/work'});
    fail(desk, 'b', {limited: true, configDir: '/private'});
    await desk.pass(6 * HOUR);
    fail(desk, 'c', {limited: true, configDir: '/work'});
    await desk.pass(HOUR);
    expect(desk.banners()).toHaveLength(3);
  });

  test('from a limit that stops work begun since the last one is an alert of its own', async () => {
    const desk = createDesk({hasPhone: false});
    fail(desk, 'a', {limited: true});
    await desk.pass(20 * MINUTE);
    fail(desk, 'b', {limited: true, promptedAtMs: desk.nowMs - SECOND});
    expect(await desk.after()).toEqual(['banner', 'sound']);
    fail(desk, 'c', {limited: true, promptedAtMs: desk.nowMs - 5 * MINUTE});
    expect(await desk.after()).toEqual(['-banner', 'banner', 'sound']);
  });

  test('from a limit is not silenced by one muted session among those that it stops', async () => {
    const desk = createDesk();
    fail(desk, 'a', {limited: true});
    await desk.pass(10);
    fail(desk, 'b', {limited: true, muted: true});
    expect(await desk.after()).toEqual(['banner', 'sound']);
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
    const desk = createDesk();
    desk.be(user);
    desk.finish('a', durationMs);
    expect(await desk.after(HOUR)).toEqual(channels);
    expect(desk.log()).toHaveLength(channels.length || 1);
  });

  test('shares one banner with the others, until the last is seen', async () => {
    const desk = createDesk();
    desk.finish('a');
    await desk.pass();
    desk.finish('b');
    await desk.after();
    expect(desk.banners()).toMatchObject([
      {key: 'done', title: 'a finished'},
      {key: 'done', title: 'b finished, and 1 more'},
    ]);
    desk.change('b', {unseen: false});
    expect(await desk.after()).toEqual([]);
    desk.change('a', {unseen: false});
    expect(await desk.after()).toEqual(['-banner']);
    desk.change('a', {unseen: true});
    expect(await desk.after()).toEqual([]);
  });

  test.each([
    ['idle', ['banner', 'sound', 'ntfy']],
    ['nearby', []],
  ])('in a focused window whose user turns out to be %s goes to %j', async (user, channels) => {
    const desk = createDesk();
    desk.be('watching');
    desk.finish('a', 6 * MINUTE);
    await desk.pass(3 * MINUTE);
    desk.be(user);
    expect(await desk.after(HOUR)).toEqual(channels);
  });

  test('that was long goes to the phone once it has been ignored', async () => {
    const desk = createDesk();
    desk.finish('a', 6 * MINUTE);
    expect(await desk.after(9 * MINUTE)).toEqual(['banner']);
    expect(await desk.after(HOUR)).toEqual(['ntfy']);
  });

  test('from long before the sidecar started is not announced', async () => {
    const desk = createDesk();
    desk.finish('a', HOUR, {sinceMs: desk.nowMs - HOUR});
    expect(await desk.after()).toEqual([]);
    expect(desk.log()).toEqual(['finished: silent, as it happened too long ago']);
  });
});

describe('silence', () => {
  test.each([
    ['everything is muted', (desk, muted) => desk.set({muted})],
    ['the session is muted', (desk, muted) => desk.change('a', {muted})],
    ["the project's .bellboard.json asks for quiet", (desk, quiet) => desk.change('a', {quiet})],
    ['a desk on another machine delivers these alerts', (desk, claimed) => desk.set({claimed})],
  ])('as %s takes a need back, probes nothing, and ends with it raised', async (why, hush) => {
    const desk = createDesk();
    desk.ask();
    await desk.after();
    hush(desk, true);
    expect(await desk.after(HOUR)).toEqual(['-banner']);
    expect(desk.probes).toBe(1);
    expect(desk.log().slice(2)).toEqual([`needs permission: withdrawn, as ${why}`]);
    hush(desk, false);
    expect(await desk.after()).toEqual(['banner', 'sound']);
  });

  test('drops a finished turn for good', async () => {
    const desk = createDesk();
    desk.set({muted: true});
    desk.finish();
    await desk.pass();
    desk.set({muted: false});
    expect(await desk.after()).toEqual([]);
  });

  test.each([
    ['11:00-13:00', HOUR],
    ['12:00-7:30', 19.5 * HOUR],
    ['22:00-12:01', MINUTE],
  ])('in the quiet hours %s ends with the open need raised', async (quietHours, lengthMs) => {
    const desk = createDesk({alerts: {quietHours}});
    desk.ask();
    expect(await desk.after()).toEqual([]);
    desk.jump(lengthMs - MINUTE);
    expect(await desk.after(MINUTE - SECOND - 1)).toEqual([]);
    expect(await desk.after(1)).toEqual(['banner', 'sound']);
  });

  test('does not begin before the quiet hours do', async () => {
    const desk = createDesk({alerts: {quietHours: '22:00-07:00'}});
    desk.ask();
    expect(await desk.after()).toEqual(['banner', 'sound']);
  });
});

describe('a notice', () => {
  test('tells once of a background wait that passes 5 minutes', async () => {
    const desk = createDesk();
    desk.put('a', {state: 'background', unseen: true, waitingFor: 'npm run dev'});
    expect(await desk.after(5 * MINUTE - 1)).toEqual([]);
    expect(await desk.after(24 * HOUR)).toEqual(['banner']);
    expect(desk.banners()).toMatchObject([{body: 'Replied; still waiting for `npm run dev`'}]);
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
    const desk = createDesk({alerts: {events: switchedOn}});
    desk.be(user);
    desk.work();
    const events = [];
    for (const kind of ['compactStart', 'compactEnd', 'commandFailed', 'riskyCommand']) {
      events.push({kind, atMs: desk.nowMs, text: 'rm -rf build'});
      desk.change('a', {events});
      await desk.pass();
    }
    desk.be('nearby');
    await desk.pass(HOUR);
    expect(desk.banners().map(({title}) => title)).toEqual(titles);
  });

  test('from a service is alerted once, and forgotten with its session', async () => {
    const desk = createDesk();
    desk.work();
    const notice = {
      key: 'context-a',
      title: 'a is nearly full',
      body: '91%',
      session: desk.sessions.get('a'),
    };
    desk.notify(notice);
    desk.restart();
    desk.notify(notice);
    expect(await desk.after()).toEqual(['banner']);
    desk.end('a');
    desk.jump(HOUR);
    expect(desk.state().entries).toEqual({});
  });
});

test("the user's table and command replace the defaults", async () => {
  const desk = createDesk({alerts: {here: {need: ['sound']}, command: 'true', remindAfterMinutes: []}});
  desk.be('watching');
  desk.ask('a');
  expect(await desk.after()).toEqual(['sound']);
  desk.ask('b');
  expect(await desk.after(9 * MINUTE)).toEqual(['banner', 'sound', 'command']);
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
  const desk = createDesk();
  desk.put('a', {unseen: true, ...fields});
  await desk.pass();
  expect(desk.banners()).toMatchObject([{title, body}]);
  expect(JSON.stringify([desk.state(), desk.log()])).not.toContain(body);
});

test("a notice about no session is given here under a desk's lease, since the stream carries only sessions", async () => {
  const desk = createDesk();
  desk.set({claimed: true});
  desk.notify({key: 'limit-90', title: 'The limit is near', body: '90%', session: null});
  expect(await desk.after()).toEqual(['banner']);
});
