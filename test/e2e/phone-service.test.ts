// The sidecar's phone service, given boards and alerts by hand, against the real ntfy server.
import {expect, onTestFinished, test, vi} from 'vitest';
import {saveLogin} from '../../src/device/phone/account.ts';
import {startPhone} from '../../src/sidecar/phone/service.ts';
import {answers, sendAnswer} from '../../src/store/answers.ts';
import {health} from '../../src/store/health.ts';
import {aBoard, aRequest, aSession} from '../support/builders.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';
import {startNtfy} from './support/ntfy.ts';

const APPROVALS = {approvals: true, detail: 'requests'};
const asking = (...requests) => aSession({state: 'approval', label: 'billing-api · secret-branch', requests});
const answerTo = (id) => answers.read(id)?.answer;

async function setUp(phoneSettings = {}, serverOptions = {}) {
  const ntfy = await startNtfy(enterSandbox(), serverOptions);
  const settings = {phone: {enabled: true, server: ntfy.url, topic: 'bb-push-test', ...phoneSettings}};
  let service = startPhone({notify() {}});
  onTestFinished(() => service.stop());
  const show = (session, fields = {}) =>
    service.update(aBoard({settings, sessions: [session], presence: 'away', ...fields}));
  return {
    ntfy,
    settings,
    phone: ntfy.phone('bb-push-test'),
    show,
    raise: (session, fields = {}) => {
      show(session);
      const alert = {
        key: 'need',
        level: 'need',
        title: `${session.label} needs permission`,
        body: 'Bash: npm test',
      };
      return service.phoneChannel().send({...alert, reminder: 0, session, ...fields} as any);
    },
    withdraw: (key = 'need') => service.phoneChannel().withdraw(key),
    restart: async () => {
      await service.stop();
      service = startPhone({notify() {}});
    },
  };
}

test('a default push names the project and the need, once; a reminder is a new one; both are cleared', async () => {
  const {phone, raise, withdraw} = await setUp();
  await raise(asking(aRequest()));
  await raise(asking(aRequest()));
  await raise(asking(aRequest()), {reminder: 1});
  await withdraw();
  const pushes = (await phone.events()).filter(({event}) => event === 'message');
  expect(pushes).toMatchObject([0, 1].map(() => ({title: 'billing-api needs permission', priority: 4})));
  expect(pushes[0].sequence_id).not.toBe(pushes[1].sequence_id);
  for (const push of pushes) expect(await phone.waitForOutcome(push)).toBe('Waiting for you.');
  expect(JSON.stringify(await phone.events())).not.toMatch(/npm|secret|actions/);
});

test('only the first valid tap counts, for its own request, and the phone is told', async () => {
  const {phone, raise} = await setUp(APPROVALS);
  await raise(asking(aRequest(), aRequest({id: 'r2', command: 'make'})));
  const first = await phone.waitForButtons('npm test');
  const [{url, body}] = first.actions;
  for (const wrong of ['allow', body.slice(1), `${body}0`, '__proto__'])
    await fetch(url, {method: 'POST', body: wrong});
  await phone.tap(first, 'Deny');
  const second = await phone.waitForButtons('make');
  await phone.tap(first, 'Allow');
  await phone.tap(first, 'Deny');
  await phone.tap(second, 'Allow');

  expect(await phone.waitForOutcome(first)).toBe('Your answer was sent: Deny');
  expect(await phone.waitForOutcome(second)).toBe('Your answer was sent: Allow');
  expect([answerTo('r1'), answerTo('r2')]).toEqual([{decision: 'deny'}, {decision: 'allow'}]);
  expect(await phone.events()).toHaveLength(6);
});

test('a tap decides nothing when the session is muted, the desk was first, or the push is too old', async () => {
  const {phone, raise, show, withdraw} = await setUp(APPROVALS);
  onTestFinished(() => void vi.useRealTimers());
  const obstacles = {
    'the session is muted': (session) => show({...session, muted: true}),
    'another answer came first': ({requests}) => sendAnswer('', requests[0], {decision: 'deny'}, 'board'),
    'the push is too old': () => vi.setSystemTime(Date.now() + 13 * 3600_000),
  };
  for (const [index, [reason, arise]] of Object.entries(obstacles).entries()) {
    const session = asking(aRequest({id: `r${index}`, command: `job ${index}`}));
    await raise(session);
    const push = await phone.waitForButtons(`job ${index}`);
    arise(session);
    await phone.tap(push, 'Allow');
    expect(await phone.waitForOutcome(push)).toBe(`Your tap decided nothing: ${reason}.`);
    expect(answerTo(`r${index}`)?.decision).not.toBe('allow');
    await withdraw();
  }
});

test('after an answer at the desk, the phone is told, and the next request is not pushed', async () => {
  const {phone, raise, show} = await setUp(APPROVALS);
  const next = aRequest({id: 'r2', command: 'make'});
  await raise(asking(aRequest(), next));
  const push = await phone.waitForButtons('npm test');
  show(asking(next), {presence: 'here'});
  expect(await phone.waitForOutcome(push)).toContain('no longer work');
  expect(await phone.events()).toHaveLength(3);
});

test('the next request is pushed after all when the desk ignores it', async () => {
  const {phone, raise, show, settings} = await setUp(APPROVALS);
  const plan = aRequest({id: 'r2', kind: 'plan', body: {type: 'plan', plan: 'Rewrite it'}});
  await raise(asking(aRequest(), plan));
  show(asking(plan), {presence: 'nearby', settings: {...settings, alerts: {phoneAfterMinutes: 0.001}}});
  expect((await phone.waitForButtons('Rewrite it')).title).toMatch(/has a plan for you$/);
});

test('a request that only the terminal can answer does not hide the next', async () => {
  const {phone, raise, show} = await setUp(APPROVALS);
  const stuck = aRequest({status: 'terminal-only'});
  await raise(asking(stuck));
  show(asking(stuck, aRequest({id: 'r2', command: 'make'})));
  await phone.tap(await phone.waitForButtons('make'), 'Allow');
  expect(await waitFor(() => answerTo('r2'))).toEqual({decision: 'allow'});
});

test.each([{}, APPROVALS])(
  'with %o, an answered request is not pushed, and one behind it is',
  async (chosen) => {
    const {phone, raise, show} = await setUp(chosen);
    const answered = aRequest({status: 'sent'});
    await raise(asking(answered));
    expect(await phone.events()).toEqual([]);
    show(asking(answered, aRequest({id: 'r2'})));
    await phone.waitForEvent(({title}) => title.endsWith('needs permission'));
  },
);

test('a push loses its buttons when approvals are switched off', async () => {
  const {phone, raise, show, settings} = await setUp(APPROVALS);
  await raise(asking(aRequest()));
  const {sequence_id: id} = await phone.waitForButtons('npm test');
  show(asking(aRequest()), {settings: {phone: {...settings.phone, approvals: false}}});
  expect(await phone.waitForEvent(({actions}) => !actions)).toMatchObject({sequence_id: id});
});

test('a failed push is retried while its need lasts, and the phone reads as unreachable meanwhile', async () => {
  const {ntfy, phone, raise, withdraw} = await setUp();
  await ntfy.stop();
  await expect(raise(asking(), {key: 'ended', title: 'ended'})).rejects.toThrow('cannot be reached');
  await expect(raise(asking(), {key: 'lasting', title: 'lasting'})).rejects.toThrow('cannot be reached');
  expect(health.read('phone')).toMatchObject({ok: false, text: expect.stringContaining('unreachable')});
  await withdraw('ended');
  await ntfy.start();
  await waitFor(() => health.read('phone').ok);
  expect((await phone.events()).flatMap(({title}) => title ?? [])).toEqual(['lasting']);
});

test('a tap made while our stream was down is not lost', async () => {
  const {ntfy, phone, raise} = await setUp(APPROVALS);
  await raise(asking(aRequest()));
  const push = await phone.waitForButtons('npm test');
  await ntfy.stop();
  await waitFor(() => health.read('phone-replies')?.text.includes('ECONNREFUSED'));
  await ntfy.start();
  await phone.tap(push, 'Allow');
  expect(await waitFor(() => answerTo('r1'))).toEqual({decision: 'allow'});
  expect(health.read('phone-replies')).toBeUndefined();
});

test('the next sidecar replaces an open push with new tokens, and clears one whose need has ended', async () => {
  const {phone, raise, withdraw, restart} = await setUp(APPROVALS);
  await raise(asking(aRequest({id: 'r0', command: 'make'})), {key: 'ended'});
  const ended = await phone.waitForButtons('make');
  await restart();
  await raise(asking(aRequest()));
  const before = await phone.waitForButtons('npm test');
  await restart();
  await raise(asking(aRequest()));
  await withdraw('ended');
  const after = await phone.waitForButtons('npm test', before);
  expect(after.sequence_id).toBe(before.sequence_id);
  await fetch(after.actions[0].url, {method: 'POST', body: before.actions[0].body});
  await phone.tap(after, 'Deny');
  expect(await waitFor(() => answerTo('r1'))).toEqual({decision: 'deny'});
  expect(await phone.waitForOutcome(ended)).toContain('no longer work');
});

test('pairing again with a login leaves no push with dead buttons', async () => {
  const {ntfy, phone, raise, show} = await setUp(APPROVALS);
  await raise(asking(aRequest()));
  const before = await phone.waitForButtons('npm test');
  // An open server ignores it.
  saveLogin({server: ntfy.url, authorization: 'Bearer made-up'});
  show(asking(aRequest()));
  expect((await phone.waitForButtons('npm test', before)).sequence_id).toBe(before.sequence_id);
});

test('the server takes the longest and oddest requests, and shows them as they are', async () => {
  const {phone, raise, withdraw} = await setUp(APPROVALS);
  for (const [command, shown, buttons] of [
    ['echo "日本語 🎉" =?UTF-8?B?eA==?= \u202E', 'echo "日本語 🎉" =?UTF-8?B?eA==?= ‹U+202E›', 2],
    ['x'.repeat(1700), 'x'.repeat(1700), 2],
    ['<"🎉'.repeat(100_000), 'Shortened', 1],
  ] as const) {
    await raise(asking(aRequest({command})));
    const push = await phone.waitForButtons(shown);
    expect(push.actions).toHaveLength(buttons);
    expect(Buffer.byteLength(JSON.stringify(push))).toBeLessThan(3000);
    await withdraw();
  }
});

test.each([
  ['visitor-message-daily-limit: 1', 'takes no more messages today'],
  ['visitor-request-limit-burst: 1', 'asks for fewer requests'],
])('with %s, the user is told that the server %s', async (limit, text) => {
  const {raise} = await setUp({}, {limits: [limit, 'visitor-request-limit-replenish: 1h']});
  await raise(asking());
  await expect(raise(asking(), {key: 'second'})).rejects.toThrow(text);
  expect(health.read('phone').text).toContain(text);
});
