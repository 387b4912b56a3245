import {beforeEach, describe, expect, test, vi} from 'vitest';
import {hasPendingWork} from '../../../src/alerts/model/events.ts';
import {recordTimeZone} from '../../../src/store/time-zone.ts';
import {APPROVALS, MINUTE, SECOND, startSimulation, useFakeClock} from './simulation.ts';

const HOUR = 60 * MINUTE;
const NO_REMINDERS = {remindAfterMinutes: []};
const NOTICE = {key: 'limit-1', title: 'The 5-hour limit has reset', body: 'You can go on.', session: null};

beforeEach(useFakeClock);

describe('a delivery that fails', () => {
  test('is not logged as sent, and is tried on that channel alone until it works', async () => {
    const sim = startSimulation({hasPhone: false, alerts: NO_REMINDERS});
    sim.modes.banner = 'fails';
    sim.put('a', {state: 'error', unseen: true, limited: true});
    expect(await sim.after(10 * MINUTE)).toEqual(['sound']);
    expect(sim.attempts).toBeLessThan(30);
    sim.modes = {};
    expect(await sim.after(30 * SECOND)).toEqual(['banner']);
    expect(await sim.after(HOUR)).toEqual([]);
    expect(sim.log()).toEqual([
      'hit a usage limit: banner failed: it is broken',
      'hit a usage limit: sound (fake sound), as you are not looking at it',
      'hit a usage limit: banner (fake banner), as you are not looking at it',
    ]);
  });

  test('ends with its need', async () => {
    const sim = startSimulation();
    sim.modes.sound = 'fails';
    sim.ask();
    await sim.after(5 * SECOND);
    sim.work();
    sim.modes = {};
    expect(await sim.after(HOUR)).toEqual(['-banner']);
  });

  test('waits while the user looks at the session', async () => {
    const sim = startSimulation({hasPhone: false, alerts: NO_REMINDERS});
    sim.modes.sound = 'fails';
    sim.ask();
    await sim.after();
    sim.be('watching');
    sim.modes = {};
    expect(await sim.after(5 * MINUTE)).toEqual([]);
    sim.be('nearby');
    expect(await sim.after(15 * SECOND)).toEqual(['sound']);
  });

  test('by hanging delays no other channel, and is tried again', async () => {
    const sim = startSimulation();
    sim.modes.banner = 'hangs';
    sim.ask();
    expect(await sim.after()).toEqual(['sound']);
    sim.modes = {};
    expect(await sim.after(MINUTE)).toEqual(['banner']);
  });
});

test('an open need reaches a channel that the settings gain, once', async () => {
  const sim = startSimulation({alerts: NO_REMINDERS});
  sim.ask();
  expect(await sim.after()).toEqual(['banner', 'sound']);
  sim.configure({alerts: {...NO_REMINDERS, command: 'true'}});
  expect(await sim.after(15 * SECOND)).toEqual(['command']);
  expect(await sim.after(5 * MINUTE)).toEqual([]);
});

test('an alert that is withdrawn while it waits in the queue is never sent', async () => {
  const sim = startSimulation({alerts: {command: 'notify', nearby: {need: ['command']}, ...NO_REMINDERS}});
  sim.modes.command = 'hangs';
  sim.ask('a');
  sim.ask('b');
  await sim.pass();
  sim.modes = {};
  sim.work('b');
  await sim.pass(MINUTE);
  expect(sim.sent('command')).toMatchObject([{title: 'a needs permission'}]);
});

describe('a withdrawal that fails', () => {
  async function failToWithdraw() {
    const sim = startSimulation();
    sim.ask();
    await sim.after();
    sim.modes.banner = 'fails';
    sim.work();
    await sim.after(10 * SECOND);
    sim.modes = {};
    return sim;
  }

  test('is finished by the next sidecar', async () => {
    const sim = await failToWithdraw();
    sim.restart();
    expect(await sim.after()).toEqual(['-banner']);
  });

  test('for hours lets the sidecar exit, and is still finished when the channel works again', async () => {
    const sim = await failToWithdraw();
    sim.modes.banner = 'fails';
    expect(hasPendingWork(sim.state())).toBe(true);
    await sim.pass(3 * HOUR);
    expect(hasPendingWork(sim.state())).toBe(false);
    sim.modes = {};
    expect(await sim.after(MINUTE)).toEqual(['-banner']);
  });

  test("does not remove the session's next alert", async () => {
    const sim = await failToWithdraw();
    sim.ask();
    expect(await sim.after(MINUTE)).toEqual(['banner', 'sound']);
  });
});

describe('a crash', () => {
  test.each([
    ['a need', (sim) => sim.ask()],
    ['a finished turn', (sim) => sim.finish()],
    ['a notice', (sim) => sim.notify(NOTICE)],
  ])('during the delivery of %s does not lose it, however late the next sidecar starts', async (_, arise) => {
    const sim = startSimulation({hasPhone: false, alerts: NO_REMINDERS});
    sim.modes.banner = 'hangs';
    arise(sim);
    await sim.after();
    sim.modes = {};
    sim.restart(HOUR);
    expect(await sim.after(HOUR)).toEqual(['banner']);
  });

  test('right after a service gave a notice does not lose it', async () => {
    const sim = startSimulation();
    sim.notify(NOTICE);
    sim.restart();
    expect(await sim.after()).toEqual(['banner']);
  });
});

describe('a state that flickers', () => {
  const flicker = async (sim, between = () => sim.work()) => {
    const row = sim.sessions.get('a');
    for (let count = 0; count < 20; count++) {
      between();
      await sim.pass();
      sim.put('a', row);
      await sim.pass();
    }
  };

  test.each([
    ['a prompt', (sim) => sim.ask()],
    ['an error', (sim) => sim.put('a', {state: 'error', unseen: true})],
    ['a usage limit', (sim) => sim.put('a', {state: 'error', unseen: true, limited: true})],
    ['a finished turn', (sim) => sim.finish('a', HOUR)],
  ])('does not repeat %s, and neither does a row that vanishes or a restart', async (_, arise) => {
    const sim = startSimulation({alerts: NO_REMINDERS});
    sim.be('idle');
    arise(sim);
    expect(await sim.after(4 * SECOND)).toEqual(['banner', 'sound', 'ntfy']);
    await flicker(sim);
    await flicker(sim, () => (sim.end('a'), sim.restart()));
    expect(await sim.after(HOUR)).toEqual(['-banner', '-ntfy']);
  });

  test('brings a reminder for a prompt that then stays open, although the regular ones are used up', async () => {
    const sim = startSimulation({hasPhone: false});
    sim.ask();
    await sim.after(HOUR);
    await flicker(sim);
    expect(await sim.after(MINUTE)).toEqual(['-banner']);
    expect(await sim.after(HOUR)).toEqual(['banner', 'sound']);
  });

  test('does not repeat a request whose episode is renamed', async () => {
    const sim = startSimulation();
    sim.ask();
    await sim.after();
    sim.ask('a', {requests: sim.sessions.get('a').requests});
    expect(await sim.after()).toEqual([]);
  });

  test('is remembered in a bounded space', async () => {
    const sim = startSimulation();
    for (let count = 0; count < 100; count++) {
      sim.ask();
      await sim.pass();
    }
    expect(sim.banners()).toHaveLength(100);
    expect(sim.state().entries['need-a']).toHaveLength(5);
  });
});

describe('the phone', () => {
  test.each([{}, APPROVALS])('with %j gets back a question that waited behind an approval', async (phone) => {
    const sim = startSimulation({phone});
    sim.be('idle');
    const question = sim.request({kind: 'question'});
    sim.put('a', {state: 'question', requests: [question]});
    const row = sim.sessions.get('a');
    await sim.pass();
    sim.ask('a', {requests: [sim.request(), question]});
    await sim.after(HOUR);
    sim.put('a', row);
    expect((await sim.after()).toSorted()).toEqual(['banner', 'ntfy']);
    expect(sim.sent('ntfy').at(-1).request).toBe(question);
  });

  test('gets the next request at once after a tap, and only later after an answer at the computer', async () => {
    const sim = startSimulation({phone: APPROVALS, alerts: NO_REMINDERS});
    const requests = ['ls', 'pwd', 'id'].map((command) => sim.request({command}));
    const pushed = () => sim.sent('ntfy').map(({request}) => request.summary);
    sim.ask('a', {requests});
    await sim.pass(11 * MINUTE);
    sim.tap('need-a', requests[0].id);
    await sim.pass();
    expect(pushed()).toEqual(['ls', 'pwd']);
    sim.change('a', {requests: requests.slice(2)});
    expect(await sim.after(9 * MINUTE)).toContain('-ntfy');
    expect(pushed()).toEqual(['ls', 'pwd']);
    await sim.pass(2 * MINUTE);
    expect(pushed()).toEqual(['ls', 'pwd', 'id']);
  });

  test.each([
    ['phone', ['ntfy', 'imessage']],
    ['ntfy', ['ntfy']],
    ['imessage', ['imessage']],
  ])('named as "%s" in the settings is %j', async (name, channels) => {
    const sim = startSimulation({phone: {imessage: '+15555550100'}, alerts: {away: {need: [name]}}});
    sim.be('idle');
    sim.ask();
    expect(await sim.after()).toEqual(channels);
  });

  test("loses a host's buttons while the connection is down, and gets new ones when it is back", async () => {
    const sim = startSimulation({phone: APPROVALS});
    sim.be('idle');
    sim.ask('a', {host: 'devbox'});
    await sim.after();
    const row = sim.sessions.get('a');
    sim.change('a', {state: 'unknown', unreachable: true, requests: []});
    expect(await sim.after(MINUTE)).toEqual(['-ntfy']);
    sim.change('a', row);
    expect(await sim.after()).toEqual(['ntfy']);
  });

  test('loses the buttons that a restart in the quiet hours has ended, and gets new ones afterwards', async () => {
    const sim = startSimulation({phone: APPROVALS, alerts: {...NO_REMINDERS, quietHours: '12:30-14:00'}});
    sim.be('idle');
    sim.ask();
    expect(await sim.after(HOUR)).toEqual(['banner', 'sound', 'ntfy']);
    sim.restart();
    expect(await sim.after(59 * MINUTE)).toEqual(['-ntfy']);
    expect(await sim.after(2 * MINUTE)).toEqual(['ntfy']);
  });

  test('is cleared when it is switched off, and gets the open need when it is switched on again', async () => {
    const sim = startSimulation();
    sim.be('idle');
    sim.ask();
    await sim.after();
    sim.configure({phone: {enabled: false}});
    expect(await sim.after()).toEqual(['-ntfy']);
    sim.configure({phone: {enabled: true}});
    expect(await sim.after(15 * SECOND)).toEqual(['ntfy']);
  });
});

describe('strict privacy', () => {
  test.each([
    ['replaces a need', (sim) => sim.ask(), {}, ['banner', 'ntfy']],
    [
      'withdraws a need in the quiet hours',
      (sim) => sim.ask(),
      {quietHours: '11:00-13:00'},
      ['-banner', '-ntfy'],
    ],
    ['withdraws a finished turn', (sim) => sim.finish('a', HOUR), {}, ['-banner', '-ntfy']],
    ['withdraws a notice', (sim) => sim.notify(NOTICE), {}, ['-banner']],
  ])('%s that shows text', async (_, arise, alerts, expected) => {
    const sim = startSimulation({phone: {detail: 'full'}});
    sim.be('idle');
    arise(sim);
    await sim.after();
    sim.configure({privacy: 'strict', alerts});
    expect(await sim.after(MINUTE)).toEqual(expected);
  });
});

test('an answer that the agent ignores gives a fresh alert that says so', async () => {
  const sim = startSimulation();
  sim.be('idle');
  const request = sim.request();
  sim.ask('a', {requests: [request]});
  await sim.after(HOUR);
  sim.change('a', {requests: [{...request, status: 'sent'}]});
  expect(await sim.after(5 * SECOND)).toEqual(['-banner', '-ntfy']);
  sim.change('a', {requests: [{...request, status: 'unconfirmed'}]});
  expect(await sim.after()).toEqual(['banner', 'sound', 'ntfy']);
  expect(sim.banners().at(-1)).toMatchObject({
    title: 'a has not acted on your answer',
    body: 'Answer in its terminal. Bash: npm test',
    reminder: 0,
  });
});

test.each([
  ['starting', 10 * SECOND, 'a has not started', 'need'],
  ['suspended', 30 * SECOND, 'a is suspended', 'notice'],
])('a process that stays %s gets one alert', async (process, waitMs, title, level) => {
  const sim = startSimulation({hasPhone: false});
  sim.put('a', {state: 'unknown', process});
  expect(await sim.after(waitMs - 1)).toEqual([]);
  await sim.pass(HOUR);
  expect(sim.banners()).toMatchObject([{title, level}]);
  sim.work();
  expect((await sim.after()).at(-1)).toBe('-banner');
});

test('each long suspension gets one notice, even within one turn and across a restart', async () => {
  const sim = startSimulation({hasPhone: false});
  sim.work();
  for (const count of [1, 2]) {
    sim.change('a', {state: 'unknown', process: 'suspended', sinceMs: sim.nowMs});
    await sim.pass(MINUTE);
    sim.restart();
    await sim.pass(MINUTE);
    expect(sim.banners()).toHaveLength(count);
    sim.change('a', {state: 'working', process: 'running'});
    await sim.pass();
  }
});

test('the log says that a need was withdrawn because its agent is suspended', async () => {
  const sim = startSimulation();
  sim.ask();
  await sim.pass();
  sim.change('a', {state: 'unknown', process: 'suspended'});
  await sim.pass();
  expect(sim.log().at(-1)).toBe('needs permission: withdrawn, as the agent is suspended');
});

test('the log says "withdrawn" once, when the last channel has confirmed it, even after a restart', async () => {
  const sim = startSimulation();
  sim.be('idle');
  sim.ask();
  await sim.after();
  sim.modes.ntfy = 'fails';
  sim.work();
  expect(await sim.after(MINUTE)).toEqual(['-banner']);
  expect(sim.log().slice(3)).toEqual([
    'needs permission: silent from now on, as it no longer waits',
    'ntfy could not withdraw an alert: it is broken',
  ]);
  sim.modes.ntfy = undefined;
  sim.restart();
  expect(await sim.after(HOUR)).toEqual(['-ntfy']);
  expect(sim.log().slice(5)).toEqual(['needs permission: withdrawn, as it no longer waits']);
});

test('the log does not say "withdrawn" of a banner that stays for another finished turn', async () => {
  const sim = startSimulation();
  for (const id of ['a', 'b']) sim.finish(id);
  await sim.after();
  sim.change('a', {unseen: false});
  expect(await sim.after()).toEqual([]);
  expect(sim.log().at(-1)).toBe('finished: silent from now on, as you have seen it');
});

test('the log says when a finished turn was never delivered', async () => {
  const sim = startSimulation({hasPhone: false});
  sim.modes.banner = 'fails';
  sim.finish();
  await sim.pass(HOUR);
  expect(sim.log().at(-1)).toBe('finished: silent, as no channel delivered it in time');
});

test('an error after which the agent goes on by itself is silent, until the agent no longer will', async () => {
  const sim = startSimulation();
  sim.put('a', {state: 'error', unseen: true, limited: true, continuesAtMs: sim.nowMs + HOUR});
  expect(await sim.after(30 * MINUTE)).toEqual([]);
  expect(sim.log()).toEqual(['hit a usage limit: silent, as the agent will continue by itself']);
  sim.change('a', {continuesAtMs: null});
  expect(await sim.after(4 * SECOND)).toEqual(['banner', 'sound']);
});

test('a usage limit is silent when the agent says a moment later that it will go on by itself', async () => {
  const sim = startSimulation();
  sim.put('a', {state: 'error', unseen: true, limited: true});
  expect(await sim.after(2 * SECOND)).toEqual([]);
  sim.change('a', {continuesAtMs: sim.nowMs + HOUR});
  expect(await sim.after(30 * MINUTE)).toEqual([]);
});

test('a turn that nobody prompted is not announced', async () => {
  const sim = startSimulation();
  sim.be('idle');
  sim.finish('a', HOUR, {unseen: false, turn: {durationMs: HOUR, filesWritten: 0, prompted: false}});
  expect(await sim.after(HOUR)).toEqual([]);
  expect(sim.log()).toEqual(['finished: silent, as nobody prompted the turn']);
});

test("the quiet hours follow the time zone of the user's latest prompt", async () => {
  vi.stubEnv('TZ', 'UTC');
  const sim = startSimulation({alerts: {quietHours: '11:00-13:00'}});
  sim.ask();
  expect(await sim.after()).toEqual([]);
  process.env.TZ = 'Asia/Tokyo';
  recordTimeZone();
  process.env.TZ = 'UTC';
  expect(await sim.after(MINUTE)).toEqual(['banner', 'sound']);
});
