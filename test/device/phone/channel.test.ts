import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {loadChannels} from '../../../src/alerts/channels.ts';
import {decideTap} from '../../../src/device/phone/tap.ts';
import {sendAnswer} from '../../../src/approvals/answers.ts';
import {health} from '../../../src/store/health.ts';
import {readLog} from '../../../src/store/log.ts';
import {aBoard, aRequest} from '../../support/builders.ts';
import {answerTo, APPROVALS, asking, startPhoneLoop} from '../../support/phone-loop.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {startFakeNtfy} from './fake-ntfy.ts';

const CHANNELS = await loadChannels();

const HOUR = 3_600_000;

async function setUp(chosen: object = APPROVALS) {
  const sandbox = enterSandbox();
  const ntfy = await startFakeNtfy(sandbox);
  const phone = {enabled: true, server: ntfy.url, topic: 'bb-push-test', ...chosen};
  onTestFinished(() => void vi.useRealTimers());
  return {sandbox, ntfy, phone, ...startPhoneLoop(phone)};
}

/** Opens the channel, and has the server refuse its first push with this error code. */
async function openAndRefuseOnce(ntfy, phone, code) {
  const channel = CHANNELS.ntfy.open({getBoard: () => aBoard({settings: {phone}}), onButtonPress() {}});
  const send = () =>
    channel.send({key: 'k', level: 'need', title: 't', body: '', reminder: 0, session: null});
  ntfy.refuseWith = code;
  await expect(send()).rejects.toThrow('127.0.0.1');
  ntfy.refuseWith = 0;
  return {channel, send};
}

describe('a tap', () => {
  test('counts only with its token, only once, and only for its own request; the next request follows', async () => {
    const {ntfy, show} = await setUp();
    show(asking(aRequest(), aRequest({id: 'r2', command: 'make'})));
    const first = await ntfy.waitForButtons('npm test');
    const [{body: token}] = first.actions;
    for (const wrong of ['allow', token.slice(1), `${token}0`, '__proto__']) ntfy.post(first, wrong);
    ntfy.tap(first, 'Deny');
    ntfy.tap(first, 'Allow');
    const second = await ntfy.waitForButtons('make');
    ntfy.post(second, token);
    ntfy.tap(second, 'Deny');

    for (const push of [first, second])
      expect(await ntfy.waitForOutcome(push)).toBe('Your answer was sent: Deny');
    expect([answerTo('r1'), answerTo('r2')]).toEqual([{decision: 'deny'}, {decision: 'deny'}]);
    expect(ntfy.messages).toHaveLength(4);
  });

  test('decides nothing when another answer came first', async () => {
    const {ntfy, show} = await setUp();
    show(asking(aRequest()));
    const push = await ntfy.waitForButtons('npm test');
    sendAnswer('', aRequest(), {decision: 'deny'}, 'board');
    ntfy.tap(push, 'Allow');
    expect(await ntfy.waitForOutcome(push)).toBe('Your tap had no effect: another answer came first.');
    expect(answerTo('r1')).toEqual({decision: 'deny'});
  });

  test('after twelve hours decides nothing, and the request is pushed again', async () => {
    const {ntfy, show} = await setUp();
    show(asking(aRequest()), {settings: {alerts: {remindAfterMinutes: []}}});
    const push = await ntfy.waitForButtons('npm test');
    vi.setSystemTime(Date.now() + 13 * HOUR);
    ntfy.tap(push, 'Allow');
    expect(await ntfy.waitForOutcome(push)).toBe('Your tap had no effect: the push is too old.');
    ntfy.tap(await ntfy.waitForButtons('npm test', push), 'Deny');
    expect(await waitFor(() => answerTo('r1'))).toEqual({decision: 'deny'});
  });

  test('whose answer cannot be saved says so, and the request is pushed again', async () => {
    const {sandbox, ntfy, show} = await setUp();
    show(asking(aRequest()));
    const push = await ntfy.waitForButtons('npm test');
    fs.writeFileSync(path.join(sandbox.state, 'answers'), 'This is no folder.');
    ntfy.tap(push, 'Allow');
    expect(await ntfy.waitForOutcome(push)).toBe('Your tap had no effect: the answer could not be saved.');
    await ntfy.waitForButtons('npm test', push);
  });

  test.each([
    ['the session is muted', {sessions: [{...asking(aRequest()), muted: true}]}],
    ['everything is muted', {muted: true}],
    ['the session has ended', {sessions: []}],
    ['another request has taken its place', {sessions: [asking(aRequest({id: 'r2'}))]}],
    ['the agent ignored an earlier answer', {sessions: [asking(aRequest({status: 'unconfirmed'}))]}],
    ['approvals were switched off', {settings: {}}],
    ['privacy has become strict', {settings: {phone: APPROVALS, privacy: 'strict'}}],
  ])('that arrives before its push is withdrawn decides nothing when %s', (_, change) => {
    enterSandbox();
    const session = asking(aRequest());
    const tap = (fields) => {
      const board = aBoard({settings: {phone: APPROVALS}, sessions: [session], ...fields});
      const alert: any = {session, request: aRequest()};
      return decideTap(board, alert, {label: 'Allow', answer: {decision: 'allow'}}, false).outcome;
    };
    expect(tap(change)).toMatch(/^Your tap had no effect/);
    expect([answerTo('r1'), answerTo('r2')]).toEqual([undefined, undefined]);
    expect(tap({})).toBe('Your answer was sent: Allow');
  });

  test("with the last sidecar's token decides nothing: the next one replaces or clears each push", async () => {
    const {ntfy, show, restart} = await setUp();
    show([asking(aRequest()), {...asking(aRequest({id: 'r0', command: 'make'})), id: 'ended'}]);
    const [before, ended] = [await ntfy.waitForButtons('npm test'), await ntfy.waitForButtons('make')];
    await restart(asking(aRequest()));
    const after = await ntfy.waitForButtons('npm test', before);
    expect(after.sequence_id).toBe(before.sequence_id);
    ntfy.post(after, before.actions[0].body);
    ntfy.tap(after, 'Deny');
    expect(await waitFor(() => answerTo('r1'))).toEqual({decision: 'deny'});
    expect(await ntfy.waitForOutcome(ended)).toContain('no longer work');
  });
});

describe('a push', () => {
  test('shows the request that a button can answer, not one that only the terminal can', async () => {
    const {ntfy, show} = await setUp();
    const stuck = aRequest({status: 'terminal-only'});
    show(asking(stuck));
    await waitFor(() => ntfy.messages.length > 0);
    show(asking(stuck, aRequest({id: 'r2', command: 'make'})));
    ntfy.tap(await ntfy.waitForButtons('make'), 'Allow');
    expect(await waitFor(() => answerTo('r2'))).toEqual({decision: 'allow'});
  });

  test.each([
    [{phone: {approvals: false}}, 'Bash: npm test'],
    [{privacy: 'strict'}, 'Waiting for you.'],
  ])('is replaced in place, without its buttons, when the settings become %j', async (settings, message) => {
    const {ntfy, show} = await setUp();
    show(asking(aRequest()));
    const {sequence_id} = await ntfy.waitForButtons('npm test');
    show(asking(aRequest()), {settings});
    expect(await waitFor(() => ntfy.messages.find(({actions}) => !actions))).toMatchObject({
      sequence_id,
      message,
    });
  });

  test('moves to a new topic, and is cleared from the old one', async () => {
    const {ntfy, show} = await setUp({});
    show(asking(aRequest()));
    await waitFor(() => ntfy.messages.length === 1);
    show(asking(aRequest()), {settings: {phone: {topic: 'bb-push-new'}}});
    await waitFor(() => ntfy.messages.length === 2);
    expect(ntfy.showing()).toMatchObject([{topic: 'bb-push-new'}]);
  });

  test('is logged as sent only once the server has taken it', async () => {
    const {ntfy, show} = await setUp({});
    ntfy.refuseWith = 50_001;
    show(asking(aRequest()));
    await waitFor(() => readLog().length > 0);
    ntfy.refuseWith = 0;
    await waitFor(() => readLog().length > 1);
    expect(readLog()).toMatchObject([
      {kind: 'fault', text: expect.stringContaining('ntfy failed')},
      {kind: 'alert', text: `needs permission: ntfy (${new URL(ntfy.url).host}), as the screen is locked`},
    ]);
  });

  test.each([
    [42_901, 5000],
    [42_908, 2 * HOUR],
    [40_301, 300_000],
    [40_101, 1000 * HOUR],
  ])('after error %i leaves the server alone for %i ms', async (code, pauseMs) => {
    const {ntfy, phone} = await setUp({});
    const nowMs = Date.UTC(2030, 0, 1, 22);
    vi.setSystemTime(nowMs);
    const {channel, send} = await openAndRefuseOnce(ntfy, phone, code);
    vi.setSystemTime(nowMs + pauseMs - 1);
    await expect(send()).rejects.toThrow('127.0.0.1');
    vi.setSystemTime(nowMs + pauseMs);
    await send().catch(() => {});
    // A refused login is never tried again, because repeats would lock the user out.
    expect(ntfy.calls).toBe(code === 40_101 ? 1 : 2);
    channel.stop();
  });

  test.each([
    [42_901, 2],
    [40_101, 1],
  ])('after error %i and a clock that was set back makes %i calls in all', async (code, calls) => {
    const {ntfy, phone} = await setUp({});
    const {channel, send} = await openAndRefuseOnce(ntfy, phone, code);
    vi.setSystemTime(Date.now() - HOUR);
    await send().catch(() => {});
    expect(ntfy.calls).toBe(calls);
    channel.stop();
  });

  test('that cannot be cleared after `phone off` does not repeat a refused login', async () => {
    const {ntfy, phone} = await setUp({});
    let board = aBoard({settings: {phone}});
    const channel = CHANNELS.ntfy.open({getBoard: () => board, onButtonPress() {}});
    await channel.send({key: 'k', level: 'need', title: 't', body: '', reminder: 0, session: null});
    channel.update((board = aBoard()));
    ntfy.refuseWith = 40_101;
    for (let count = 0; count < 3; count++)
      await expect(channel.withdraw('k')).rejects.toThrow('refused the login');
    expect([ntfy.calls, health.read('phone')]).toEqual([2, undefined]);
  });

  test('with no server in the settings fails, and never goes to the public one', async () => {
    const {show} = await setUp({server: ''});
    show(asking(aRequest()));
    expect(await waitFor(() => readLog()[0])).toMatchObject({text: expect.stringContaining('phone.server')});
    expect(health.read('phone').ok).toBe(false);
  });
});

test.each([['phone off'], ['phone off --rotate'], ['phone pair --rotate'], ['uninstall --yes --purge']])(
  '`%s` leaves no push on the phone, although no sidecar runs',
  async (command) => {
    const {sandbox, ntfy, phone, show, stop} = await setUp();
    sandbox.configure({phone});
    await sandbox.bellboard(['phone', 'test']);
    show(asking(aRequest()));
    await ntfy.waitForButtons('npm test');
    await stop();
    expect(ntfy.showing()).toHaveLength(2);
    expect(await sandbox.bellboard(command.split(' '))).toMatchObject({exitCode: 0});
    expect(ntfy.showing().filter(({topic}) => topic === phone.topic)).toEqual([]);
  },
);

test('`phone off` says so when the pushes could not be cleared, and tries again the next time', async () => {
  const {sandbox, ntfy, phone} = await setUp();
  sandbox.configure({phone});
  await sandbox.bellboard(['phone', 'test']);
  ntfy.refuseWith = 40_301;
  expect((await sandbox.bellboard(['phone', 'off'])).stderr).toContain('dismiss them on the phone');
  ntfy.refuseWith = 0;
  await sandbox.bellboard(['phone', 'off']);
  expect(ntfy.showing()).toEqual([]);
});

// The stand-ins are scripts for `sh`.
test.skipIf(process.platform === 'win32')(
  'an iMessage is terse, is in no argument, and is retried',
  async () => {
    const {sandbox, show} = await setUp({enabled: false, imessage: '+15555550100'});
    const osascript = (script) => sandbox.write('../bin/osascript', `#!/bin/sh\n${script}`, 0o700);
    osascript('echo "Not authorized to send Apple events to Messages. (-1743)" >&2; exit 1');
    show({...asking(aRequest()), project: '-e "x', label: '-e "x'});
    await waitFor(() => health.read('imessage')?.text.includes('Automation'));

    osascript(String.raw`printf '%s\0' "$BELLBOARD_TO" "$BELLBOARD_TEXT" "$*" >"$HOME/arguments"`);
    await waitFor(() => health.read('imessage').ok);
    const [recipient, text, args] = sandbox.read('arguments').split('\0');
    expect([recipient, text]).toEqual(['+15555550100', '-e "x needs permission\nWaiting for you.']);
    expect(args).not.toMatch(/555|permission/);
  },
);
