import {beforeEach, describe, expect, test, vi} from 'vitest';
import {recordTimeZone} from '../../../src/store/time-zone.ts';
import {APPROVALS, createDesk, MINUTE, SECOND, useFakeClock} from './desk.ts';

const HOUR = 60 * MINUTE;
const NO_REMINDERS = {remindAfterMinutes: []};
const NOTICE = {key: 'limit-1', title: 'The 5-hour limit has reset', body: 'You can go on.', session: null};

beforeEach(useFakeClock);

describe('a delivery that fails', () => {
  test('is not logged as sent, and is tried on that channel alone until it works', async () => {
    const desk = createDesk({hasPhone: false, alerts: NO_REMINDERS});
    desk.modes.banner = 'fails';
    desk.put('a', {state: 'error', unseen: true, limited: true});
    expect(await desk.after(10 * MINUTE)).toEqual(['sound']);
    expect(desk.attempts).toBeLessThan(30);
    desk.modes = {};
    expect(await desk.after(30 * SECOND)).toEqual(['banner']);
    expect(await desk.after(HOUR)).toEqual([]);
    expect(desk.log()).toEqual([
      'hit a usage limit: banner failed: it is broken',
      'hit a usage limit: sound (fake sound), as you are not looking at it',
      'hit a usage limit: banner (fake banner), as you are not looking at it',
    ]);
  });

  test('ends with its need', async () => {
    const desk = createDesk();
    desk.modes.sound = 'fails';
    desk.ask();
    await desk.after(5 * SECOND);
    desk.work();
    desk.modes = {};
    expect(await desk.after(HOUR)).toEqual(['-banner']);
  });

  test('waits while the user looks at the session', async () => {
    const desk = createDesk({hasPhone: false, alerts: NO_REMINDERS});
    desk.modes.sound = 'fails';
    desk.ask();
    await desk.after();
    desk.be('watching');
    desk.modes = {};
    expect(await desk.after(5 * MINUTE)).toEqual([]);
    desk.be('nearby');
    expect(await desk.after(15 * SECOND)).toEqual(['sound']);
  });

  test('by hanging delays no other channel, and is tried again', async () => {
    const desk = createDesk();
    desk.modes.banner = 'hangs';
    desk.ask();
    expect(await desk.after()).toEqual(['sound']);
    desk.modes = {};
    expect(await desk.after(MINUTE)).toEqual(['banner']);
  });
});

test('an alert that is withdrawn while it waits in the queue is never sent', async () => {
  const desk = createDesk({alerts: {command: 'notify', nearby: {need: ['command']}, ...NO_REMINDERS}});
  desk.modes.command = 'hangs';
  desk.ask('a');
  desk.ask('b');
  await desk.pass();
  desk.modes = {};
  desk.work('b');
  await desk.pass(MINUTE);
  expect(desk.sent('command')).toMatchObject([{title: 'a needs permission'}]);
});

describe('a withdrawal that fails', () => {
  async function failToWithdraw() {
    const desk = createDesk();
    desk.ask();
    await desk.after();
    desk.modes.banner = 'fails';
    desk.work();
    await desk.after(10 * SECOND);
    desk.modes = {};
    return desk;
  }

  test('is finished by the next sidecar', async () => {
    const desk = await failToWithdraw();
    desk.restart();
    expect(await desk.after()).toEqual(['-banner']);
  });

  test("does not remove the session's next alert", async () => {
    const desk = await failToWithdraw();
    desk.ask();
    expect(await desk.after(MINUTE)).toEqual(['banner', 'sound']);
  });
});

describe('a crash', () => {
  test.each([
    ['a need', (desk) => desk.ask()],
    ['a finished turn', (desk) => desk.finish()],
    ['a notice', (desk) => desk.notify(NOTICE)],
  ])('during the delivery of %s does not lose it, however late the next sidecar starts', async (_, arise) => {
    const desk = createDesk({hasPhone: false, alerts: NO_REMINDERS});
    desk.modes.banner = 'hangs';
    arise(desk);
    await desk.after();
    desk.modes = {};
    desk.restart(HOUR);
    expect(await desk.after(HOUR)).toEqual(['banner']);
  });

  test('right after a service gave a notice does not lose it', async () => {
    const desk = createDesk();
    desk.notify(NOTICE);
    desk.restart();
    expect(await desk.after()).toEqual(['banner']);
  });
});

describe('a state that flickers', () => {
  const flicker = async (desk, between = () => desk.work()) => {
    const row = desk.sessions.get('a');
    for (let count = 0; count < 20; count++) {
      between();
      await desk.pass();
      desk.put('a', row);
      await desk.pass();
    }
  };

  test.each([
    ['a prompt', (desk) => desk.ask()],
    ['an error', (desk) => desk.put('a', {state: 'error', unseen: true})],
    ['a usage limit', (desk) => desk.put('a', {state: 'error', unseen: true, limited: true})],
    ['a finished turn', (desk) => desk.finish('a', HOUR)],
  ])('does not repeat %s, and neither does a row that vanishes or a restart', async (_, arise) => {
    const desk = createDesk({alerts: NO_REMINDERS});
    desk.be('idle');
    arise(desk);
    expect(await desk.after()).toEqual(['banner', 'sound', 'ntfy']);
    await flicker(desk);
    await flicker(desk, () => (desk.end('a'), desk.restart()));
    expect(await desk.after(HOUR)).toEqual(['-banner', '-ntfy']);
  });

  test('brings a reminder for a prompt that then stays open, although the regular ones are used up', async () => {
    const desk = createDesk({hasPhone: false});
    desk.ask();
    await desk.after(HOUR);
    await flicker(desk);
    expect(await desk.after(MINUTE)).toEqual(['-banner']);
    expect(await desk.after(HOUR)).toEqual(['banner', 'sound']);
  });

  test('does not repeat a request whose episode is renamed', async () => {
    const desk = createDesk();
    desk.ask();
    await desk.after();
    desk.ask('a', {requests: desk.sessions.get('a').requests});
    expect(await desk.after()).toEqual([]);
  });

  test('is remembered in a bounded space', async () => {
    const desk = createDesk();
    for (let count = 0; count < 100; count++) {
      desk.ask();
      await desk.pass();
    }
    expect(desk.banners()).toHaveLength(100);
    expect(desk.state().entries['need-a']).toHaveLength(5);
  });
});

describe('the phone', () => {
  test.each([{}, APPROVALS])('with %j gets back a question that waited behind an approval', async (phone) => {
    const desk = createDesk({phone});
    desk.be('idle');
    const question = desk.request({kind: 'question'});
    desk.put('a', {state: 'question', requests: [question]});
    const row = desk.sessions.get('a');
    await desk.pass();
    desk.ask('a', {requests: [desk.request(), question]});
    await desk.after(HOUR);
    desk.put('a', row);
    expect((await desk.after()).toSorted()).toEqual(['banner', 'ntfy']);
    expect(desk.sent('ntfy').at(-1).request).toBe(question);
  });

  test('gets the next request at once after a tap, and only later after an answer at the computer', async () => {
    const desk = createDesk({phone: APPROVALS, alerts: NO_REMINDERS});
    const requests = ['ls', 'pwd', 'id'].map((command) => desk.request({command}));
    const pushed = () => desk.sent('ntfy').map(({request}) => request.summary);
    desk.ask('a', {requests});
    await desk.pass(11 * MINUTE);
    desk.tap('need-a', requests[0].id);
    await desk.pass();
    expect(pushed()).toEqual(['ls', 'pwd']);
    desk.change('a', {requests: requests.slice(2)});
    expect(await desk.after(9 * MINUTE)).toContain('-ntfy');
    expect(pushed()).toEqual(['ls', 'pwd']);
    await desk.pass(2 * MINUTE);
    expect(pushed()).toEqual(['ls', 'pwd', 'id']);
  });

  test.each([
    ['phone', ['ntfy', 'imessage']],
    ['ntfy', ['ntfy']],
    ['imessage', ['imessage']],
  ])('named as "%s" in the settings is %j', async (name, channels) => {
    const desk = createDesk({phone: {imessage: '+15555550100'}, alerts: {away: {need: [name]}}});
    desk.be('idle');
    desk.ask();
    expect(await desk.after()).toEqual(channels);
  });

  test("loses a host's buttons while the link is down, and gets new ones when it is back", async () => {
    const desk = createDesk({phone: APPROVALS});
    desk.be('idle');
    desk.ask('a', {host: 'devbox'});
    await desk.after();
    const row = desk.sessions.get('a');
    desk.change('a', {state: 'unknown', unreachable: true, requests: []});
    expect(await desk.after(MINUTE)).toEqual(['-ntfy']);
    desk.change('a', row);
    expect(await desk.after()).toEqual(['ntfy']);
  });

  test('is cleared when it is switched off, and gets the open need when it is switched on again', async () => {
    const desk = createDesk();
    desk.be('idle');
    desk.ask();
    await desk.after();
    desk.configure({phone: {enabled: false}});
    expect(await desk.after()).toEqual(['-ntfy']);
    desk.configure({phone: {enabled: true}});
    expect(await desk.after(15 * SECOND)).toEqual(['ntfy']);
  });
});

describe('strict privacy', () => {
  test.each([
    ['replaces a need', (desk) => desk.ask(), {}, ['banner', 'ntfy']],
    [
      'withdraws a need in the quiet hours',
      (desk) => desk.ask(),
      {quietHours: '11:00-13:00'},
      ['-banner', '-ntfy'],
    ],
    ['withdraws a finished turn', (desk) => desk.finish('a', HOUR), {}, ['-banner', '-ntfy']],
    ['withdraws a notice', (desk) => desk.notify(NOTICE), {}, ['-banner']],
  ])('%s that shows text', async (_, arise, alerts, expected) => {
    const desk = createDesk({phone: {detail: 'full'}});
    desk.be('idle');
    arise(desk);
    await desk.after();
    desk.configure({privacy: 'strict', alerts});
    expect(await desk.after(MINUTE)).toEqual(expected);
  });
});

test('an answer that the agent ignores gives a fresh alert that says so', async () => {
  const desk = createDesk();
  desk.be('idle');
  const request = desk.request();
  desk.ask('a', {requests: [request]});
  await desk.after(HOUR);
  desk.change('a', {requests: [{...request, status: 'sent'}]});
  expect(await desk.after(5 * SECOND)).toEqual(['-banner', '-ntfy']);
  desk.change('a', {requests: [{...request, status: 'unconfirmed'}]});
  expect(await desk.after()).toEqual(['banner', 'sound', 'ntfy']);
  expect(desk.banners().at(-1)).toMatchObject({
    title: 'a has not acted on your answer',
    body: 'Answer in its terminal. Bash: npm test',
    reminder: 0,
  });
});

test.each([
  ['starting', 10 * SECOND, 'a has not started', 'need'],
  ['suspended', 30 * SECOND, 'a is suspended', 'notice'],
])('a process that stays %s gets one alert', async (process, waitMs, title, level) => {
  const desk = createDesk({hasPhone: false});
  desk.put('a', {state: 'unknown', process});
  expect(await desk.after(waitMs - 1)).toEqual([]);
  await desk.pass(HOUR);
  expect(desk.banners()).toMatchObject([{title, level}]);
  desk.work();
  expect((await desk.after()).at(-1)).toBe('-banner');
});

test('each long suspension gets one notice, even within one turn and across a restart', async () => {
  const desk = createDesk({hasPhone: false});
  desk.work();
  for (const count of [1, 2]) {
    desk.change('a', {state: 'unknown', process: 'suspended', sinceMs: desk.nowMs});
    await desk.pass(MINUTE);
    desk.restart();
    await desk.pass(MINUTE);
    expect(desk.banners()).toHaveLength(count);
    desk.change('a', {state: 'working', process: 'running'});
    await desk.pass();
  }
});

test('the log says that a need was withdrawn because its agent is suspended', async () => {
  const desk = createDesk();
  desk.ask();
  await desk.pass();
  desk.change('a', {state: 'unknown', process: 'suspended'});
  expect(desk.log().at(-1)).toBe('needs permission: withdrawn, as the agent is suspended');
});

test('the log says when a finished turn was never delivered', async () => {
  const desk = createDesk({hasPhone: false});
  desk.modes.banner = 'fails';
  desk.finish();
  await desk.pass(HOUR);
  expect(desk.log().at(-1)).toBe('finished: silent, as no channel delivered it in time');
});

test('an error after which the agent goes on by itself is silent, until the agent no longer will', async () => {
  const desk = createDesk();
  desk.put('a', {state: 'error', unseen: true, limited: true, continuesAtMs: desk.nowMs + HOUR});
  expect(await desk.after(30 * MINUTE)).toEqual([]);
  expect(desk.log()).toEqual(['hit a usage limit: silent, as the agent will go on by itself']);
  desk.change('a', {continuesAtMs: null});
  expect(await desk.after()).toEqual(['banner', 'sound']);
});

test('a turn that nobody prompted is not announced', async () => {
  const desk = createDesk();
  desk.be('idle');
  desk.finish('a', HOUR, {unseen: false, turn: {durationMs: HOUR, filesWritten: 0, prompted: false}});
  expect(await desk.after(HOUR)).toEqual([]);
  expect(desk.log()).toEqual(['finished: silent, as nobody prompted the turn']);
});

test("the quiet hours follow the time zone of the user's latest prompt", async () => {
  vi.stubEnv('TZ', 'UTC');
  const desk = createDesk({alerts: {quietHours: '11:00-13:00'}});
  desk.ask();
  expect(await desk.after()).toEqual([]);
  process.env.TZ = 'Asia/Tokyo';
  recordTimeZone();
  process.env.TZ = 'UTC';
  expect(await desk.after(MINUTE)).toEqual(['banner', 'sound']);
});
