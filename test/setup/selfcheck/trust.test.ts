import fs from 'node:fs';
import {describe, expect, test, vi} from 'vitest';
import {clickFile} from '../../../src/device/desktop/backends/macos.ts';
import {bannerChannel, soundChannel} from '../../../src/device/desktop/channels.ts';
import {probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {findTintTargets} from '../../../src/device/terminal/tint/tints.ts';
import {writeToTty} from '../../../src/device/terminal/tty.ts';
import {findContext} from '../../../src/setup/selfcheck/context.ts';
import {runSelfcheck} from '../../../src/setup/selfcheck/run.ts';
import {health} from '../../../src/store/health.ts';
import {listDistrusted} from '../../../src/store/trust.ts';
import {createCachedRun} from '../../../src/system/run.ts';
import {
  anAlert,
  answers,
  enterPlatform,
  sessionAt,
  standIn,
  watchedOf,
} from '../../device/desktop/support.ts';
import {ITERM, setMacDesktop} from '../../support/macos/desktop.ts';

vi.mock('../../../src/device/terminal/tty.ts', async (original) => ({
  ...(await original<object>()),
  writeToTty: vi.fn(() => true),
}));

const session = sessionAt(process.pid, ITERM);

/** This process in a tab of iTerm2, where every program reports success. */
function enterMac() {
  const sandbox = enterPlatform('darwin', ITERM);
  standIn(sandbox, 'ps', `echo "${process.pid} 9999400 ttys001"; echo "9999400 1 ??"`);
  setMacDesktop(sandbox, {front: {id: ITERM.__CFBundleIdentifier, pid: 9999400}});
  return {
    ...sandbox,
    notifier: standIn(sandbox, 'terminal-notifier'),
    open: standIn(sandbox, 'open'),
    osascript: standIn(sandbox, 'osascript', answers({'return "found"': 'found', '': '/dev/ttys001'})),
  };
}

/** Runs one check for a person who gives these replies in turn. A function is called first, and gives the reply. */
async function check(capability, ...replies) {
  async function reply(text, until) {
    if (replies.length === 0) throw new Error(`There is no reply left for: ${text}`);
    const next = replies.shift();
    return typeof next === 'function' ? next(until) : next;
  }
  const questions: any = {startSection() {}, tell() {}, ask: reply, instruct: reply};
  const [result] = await runSelfcheck(await findContext(questions), [capability]);
  expect(replies, JSON.stringify(result)).toEqual([]);
  return result;
}

const distrusted = () => listDistrusted().map(({name}) => name);
const sendBanner = () => bannerChannel(() => []).send(anAlert({session}));

// The stand-ins are scripts for `sh`.
describe.skipIf(process.platform === 'win32')('selfcheck on macOS, with stand-ins for its programs', () => {
  test('a missed banner gives way to the next method at once and in later alerts, until it is seen again', async () => {
    const {notifier} = enterMac();
    expect(await check('banner', 'repeat', 'no', 'yes')).toMatchObject({
      status: 'limited',
      remedy: expect.stringContaining('System Settings, Notifications'),
    });
    expect(notifier.calls().map(([flag]) => flag)).toEqual(['-group', '-remove', '-group', '-remove']);
    expect(await sendBanner()).toBe("the terminal's notification");
    expect(notifier.calls()).toHaveLength(4);

    await check('banner', 'skip');
    expect(distrusted()).toEqual(['terminal-notifier on macOS']);
    expect(await check('banner', 'yes')).toMatchObject({status: 'ok'});
    expect(await sendBanner()).toBe('terminal-notifier');
  });

  test('after a mistaken no to every banner, banners are still sent, and the board warns', async () => {
    enterMac();
    expect(await check('banner', 'no', 'no', 'no')).toMatchObject({status: 'failed'});
    expect(health.read('banner-test')).toEqual({
      ok: false,
      text: expect.stringContaining('you may miss alerts'),
    });
    vi.mocked(writeToTty).mockClear();
    expect(await sendBanner()).toBe('terminal bell and terminal-notifier (failed a self-check)');
    expect(writeToTty).toHaveBeenCalledWith('/dev/ttys001', expect.stringContaining(']9;bellboard'));

    await check('banner', 'yes', 'yes', 'yes');
    expect([distrusted(), health.read('banner-test')]).toEqual([[], undefined]);
  });

  test('nothing is distrusted before the last answer, or for an error', async () => {
    standIn(enterMac(), 'afplay', 'exit 1');
    let meanwhile;
    await check('banner', 'no', () => ((meanwhile = distrusted()), 'yes'));
    expect(meanwhile).toEqual([]);
    expect(await check('sound', 'yes')).toMatchObject({status: 'limited', errors: ['afplay failed: exit 1']});
    expect(distrusted()).toEqual(['terminal-notifier on macOS']);
  });

  test('a sound that was not heard brings the bell', async () => {
    standIn(enterMac(), 'afplay');
    await check('sound', 'no', 'no');
    expect(await soundChannel(() => []).send(anAlert({session}))).toBe(
      'terminal bell and afplay (failed a self-check)',
    );
  });

  test('a click comes as a file', async () => {
    enterMac();
    const click = (until) => (fs.writeFileSync(clickFile('selfcheck'), ''), until);
    expect(await check('click', click)).toMatchObject({status: 'ok'});
    expect(await check('click', true)).toMatchObject({status: 'failed'});
  });

  test('the Automation permission is asked for, and a refusal names the setting', async () => {
    const mac = enterMac();
    expect(await check('automation')).toMatchObject({status: 'ok'});
    expect(mac.osascript.calls()[0][1]).toContain('tell application id "com.googlecode.iterm2"');
    standIn(mac, 'osascript', 'echo "Not authorized to send Apple events to iTerm2. (-1743)" >&2; exit 1');
    expect(await check('automation')).toMatchObject({
      status: 'failed',
      remedy: expect.stringContaining('Automation'),
    });
  });

  test('an idle time that ignores keys, and a lock that never opens, no longer make the user away', async () => {
    setMacDesktop(enterMac(), {
      idleSeconds: 9000,
      login: {kCGSSessionOnConsoleKey: true, CGSSessionScreenIsLocked: true},
    });
    expect(await probePresence([])).toMatchObject({
      idleMs: expect.toSatisfy((idleMs) => idleMs >= 9_000_000),
      locked: true,
    });
    expect((await check('idle', true)).text).toContain('missed your key');
    expect(await check('lock', false)).toMatchObject({status: 'failed'});
    expect(await probePresence([])).toMatchObject({idleMs: null, locked: false});
  });

  test('an idle time that stops coming is not distrusted, because its helper is started again later', async () => {
    const mac = enterMac();
    function pressEnter() {
      setMacDesktop(mac, {helper: 'dies'});
      // This shortens the wait for the idle time to grow.
      vi.spyOn(performance, 'now').mockImplementation(() => Date.now() * 100);
      return true;
    }
    const result = await check('idle', pressEnter).finally(() => vi.restoreAllMocks());
    expect([result.text, distrusted()]).toEqual([expect.stringContaining('stopped giving'), []]);
  });

  test('a focus that never leaves no longer silences alerts', async () => {
    enterMac();
    expect(await check('focus', true, 'no')).toMatchObject({status: 'unconfirmed'});
    expect(await watchedOf(session)).toEqual([session.id]);
    expect(await check('focus', true, 'yes')).toMatchObject({status: 'failed'});
    expect(await watchedOf(session)).toEqual([]);
  });

  test('a colour that was not restored ends the tint in that terminal', async () => {
    enterMac();
    const countTargets = async () => (await findTintTargets(session.location, createCachedRun())).length;
    await check('tint', 'yes', 'no');
    expect(await countTargets()).toBe(0);
    await check('tint', 'yes', 'yes');
    expect(await countTargets()).toBe(1);
  });

  test('a tab selection without effect gives way to raising the application', async () => {
    const mac = enterMac();
    // This shortens the time that the user gets for leaving.
    vi.spyOn(performance, 'now').mockImplementation(() => Date.now() * 100);
    expect(await check('jump', true, 'no', true, 'yes')).toMatchObject({status: 'limited'});
    vi.restoreAllMocks();
    expect(distrusted()).toEqual(['selecting a tab of iTerm2']);
    expect(await jumpTo(session)).toEqual({
      reached: 'window',
      message: expect.stringContaining('bellboard selfcheck'),
    });
    expect(mac.open.calls()).toHaveLength(2);
  });
});
