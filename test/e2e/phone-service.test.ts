// The sidecar's alert loop, given boards by hand, against the real ntfy server.
import {expect, test} from 'vitest';
import {saveLogin} from '../../src/device/phone/account.ts';
import {health} from '../../src/store/health.ts';
import {aRequest} from '../support/builders.ts';
import {answerTo, APPROVALS, asking, startPhoneLoop} from '../support/phone-loop.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';
import {startNtfy} from './support/ntfy.ts';

const other = (session, id) => ({...session, id, project: id, label: id});

async function setUp(phoneSettings = {}, serverOptions = {}) {
  const ntfy = await startNtfy(enterSandbox(), serverOptions);
  const loop = startPhoneLoop({enabled: true, server: ntfy.url, topic: 'bb-push-test', ...phoneSettings});
  const phone = ntfy.phone('bb-push-test');
  const pushes = async () => (await phone.events()).filter(({event}) => event === 'message');
  return {ntfy, phone, pushes, ...loop};
}

test('a default push names the project and the need; a reminder is a new one; both are cleared', async () => {
  const {phone, pushes, show} = await setUp();
  show(asking(aRequest()), {settings: {alerts: {remindAfterMinutes: [0.01]}}});
  await waitFor(async () => (await pushes()).length === 2);
  show([]);
  const sent = await pushes();
  expect(sent).toMatchObject([0, 1].map(() => ({title: 'billing-api needs permission', priority: 4})));
  expect(sent[0].sequence_id).not.toBe(sent[1].sequence_id);
  for (const push of sent) expect(await phone.waitForOutcome(push)).toBe('Waiting for you.');
  expect(JSON.stringify(await phone.events())).not.toMatch(/npm|secret|actions/);
});

test('each tap answers its own request, and the phone is told', async () => {
  const {phone, show} = await setUp(APPROVALS);
  show(asking(aRequest(), aRequest({id: 'r2', command: 'make'})));
  const first = await phone.waitForButtons('npm test');
  await phone.tap(first, 'Deny');
  const second = await phone.waitForButtons('make');
  await phone.tap(first, 'Allow');
  await phone.tap(second, 'Allow');

  expect(await phone.waitForOutcome(first)).toBe('Your answer was sent: Deny');
  expect(await phone.waitForOutcome(second)).toBe('Your answer was sent: Allow');
  expect([answerTo('r1'), answerTo('r2')]).toEqual([{decision: 'deny'}, {decision: 'allow'}]);
  expect(await phone.events()).toHaveLength(6);
});

test('a failed push is retried while its need lasts, and the phone reads as unreachable meanwhile', async () => {
  const {ntfy, pushes, show, isBusy} = await setUp();
  await ntfy.stop();
  const [ended, lasting] = ['ended', 'lasting'].map((id) => other(asking(), id));
  show([ended, lasting]);
  await waitFor(() => health.read('phone')?.text.includes('unreachable'));
  show(lasting);
  await ntfy.start();
  await waitFor(() => health.read('phone').ok && !isBusy());
  expect(await pushes()).toMatchObject([{title: 'lasting needs permission'}]);
});

test('a tap made while our stream was down is not lost', async () => {
  const {ntfy, phone, show, isBusy} = await setUp(APPROVALS);
  show(asking(aRequest()));
  const push = await phone.waitForButtons('npm test');
  await waitFor(() => !isBusy());
  await ntfy.stop();
  await waitFor(() => health.read('phone-replies')?.text.includes('ECONNREFUSED'));
  await ntfy.start();
  await phone.tap(push, 'Allow');
  expect(await waitFor(() => answerTo('r1'))).toEqual({decision: 'allow'});
  expect(health.read('phone-replies')).toBeUndefined();
});

test('pairing again with a login leaves no push with dead buttons', async () => {
  const {ntfy, phone, show} = await setUp(APPROVALS);
  show(asking(aRequest()));
  const before = await phone.waitForButtons('npm test');
  // An open server ignores it.
  saveLogin({server: ntfy.url, authorization: 'Bearer made-up'});
  show(asking(aRequest()));
  expect((await phone.waitForButtons('npm test', before)).sequence_id).toBe(before.sequence_id);
});

test('the server takes the longest and oddest requests, and shows them as they are', async () => {
  const {phone, show} = await setUp(APPROVALS);
  for (const [id, command, shown, buttons] of [
    ['r1', 'echo "日本語 🎉" =?UTF-8?B?eA==?= \u202E', 'echo "日本語 🎉" =?UTF-8?B?eA==?= ‹U+202E›', 2],
    ['r2', 'x'.repeat(1700), 'x'.repeat(1700), 2],
    ['r3', '<"🎉'.repeat(100_000), 'Shortened', 1],
  ] as const) {
    show(asking(aRequest({id, command})));
    const push = await phone.waitForButtons(shown);
    expect(push.actions).toHaveLength(buttons);
    expect(Buffer.byteLength(JSON.stringify(push))).toBeLessThan(3000);
  }
});

test.each([
  ['visitor-message-daily-limit: 1', 'takes no more messages today'],
  ['visitor-request-limit-burst: 1', 'asks for fewer requests'],
])('with %s, the user is told that the server %s', async (limit, text) => {
  const {show} = await setUp({}, {limits: [limit, 'visitor-request-limit-replenish: 1h']});
  show([asking(), other(asking(), 'second')]);
  await waitFor(() => health.read('phone')?.text.includes(text));
});
