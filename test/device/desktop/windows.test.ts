import fs from 'node:fs';
import os from 'node:os';
import {describe, expect, test, vi} from 'vitest';
import {bannerChannel} from '../../../src/device/desktop/channels.ts';
import {cacheFrontWindow, probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {health} from '../../../src/store/health.ts';
import {fakeBus} from './fake-bus.ts';
import {anAlert, enterPlatform, sessionAt, standIn, watchedOf} from './support.ts';

const PROBED = {now: 9000, input: 2000, locked: false, window: 263_456, application: 'WindowsTerminal'};

const enterWsl = () =>
  enterPlatform('linux', {WSL_DISTRO_NAME: 'Debian', DISPLAY: ':0', WAYLAND_DISPLAY: 'wayland-0'});

function standInPowershell(sandbox, probed = {}) {
  sandbox.write(`${sandbox.bin}/probed`, `${JSON.stringify({...PROBED, ...probed})}\r\n`);
  const script = `case "$*" in
*ReadLine*) while read -r _; do read -r answer < '${sandbox.bin}/probed'; echo "$answer"; done;;
*) read -r given; echo "$given" > "$0.input";;
esac`;
  const {file, calls} = standIn(sandbox, 'powershell.exe', script);
  return {
    calls,
    given: () => JSON.parse(Buffer.from(fs.readFileSync(`${file}.input`, 'utf8'), 'base64').toString()),
  };
}

// The stand-in is a script for `sh`. The tests in `test/windows` run the real PowerShell.
describe.skipIf(process.platform === 'win32')('Windows and WSL, with a stand-in for PowerShell', () => {
  test('a toast that fails gets advice for Windows', async () => {
    standIn(enterPlatform('linux', {WSL_DISTRO_NAME: 'Debian'}), 'powershell.exe', 'exit 1');
    await expect(bannerChannel(() => []).send(anAlert())).rejects.toThrow('powershell.exe failed');
    expect(health.read('channel-banner').text).toContain('Allow notifications from Windows PowerShell');
  });

  test('one PowerShell answers every probe, also after the tick count has wrapped', async () => {
    const powershell = standInPowershell(enterWsl(), {
      now: -(2 ** 31) + 500,
      input: 2 ** 31 - 1500,
      locked: true,
    });
    for (let count = 0; count < 20; count++)
      expect(await probePresence([sessionAt(process.pid)])).toMatchObject({idleMs: 2000, locked: true});
    expect(powershell.calls()).toHaveLength(1);
  });

  test("a terminal's window is learned from a prompt and raised, and never taken for its tab", async () => {
    const sandbox = enterWsl();
    const session = sessionAt(process.pid, {WT_SESSION: 'guid'});
    standInPowershell(sandbox, {application: 'firefox'});
    await cacheFrontWindow(session);
    expect(await jumpTo(session)).toEqual({
      reached: 'none',
      message: expect.stringContaining('next type a prompt'),
    });

    const powershell = standInPowershell(sandbox);
    await cacheFrontWindow(session);

    expect(await watchedOf(session)).toEqual([]);
    expect(await jumpTo(session)).toEqual({
      reached: 'window',
      message: expect.stringContaining('Windows Terminal'),
    });
    expect(powershell.given()).toEqual({window: '263456'});
  });

  test('the window of a session without a pid is learned for that session only', async () => {
    standInPowershell(enterWsl());
    const [first, second] = ['codex-1', 'codex-2'].map((id) => ({...sessionAt(null), id}));
    await cacheFrontWindow(first);
    expect([(await jumpTo(first)).reached, (await jumpTo(second)).reached]).toEqual(['window', 'none']);
  });

  test('WSL shows a toast, whose text is never part of the script', async () => {
    const sandbox = enterWsl();
    const powershell = standInPowershell(sandbox);
    const text = {title: '<b>漢</b>', body: `'; Remove-Item $HOME; "`};
    const channel = bannerChannel(() => []);

    await channel.send(anAlert({key: 'a-key-of-more-than-sixteen-characters', ...text}));
    const {tag, ...given} = powershell.given();
    await channel.withdraw('a-key-of-more-than-sixteen-characters');
    await channel.withdraw('never-shown');

    expect(given).toEqual(text);
    expect(tag).toMatch(/^\w{1,16}$/);
    expect(powershell.given()).toEqual({tag});
    expect(powershell.calls()).toHaveLength(2);
    expect(powershell.calls().join()).not.toContain('Remove-Item');
  });

  test('a toast is withdrawn although the uptime of WSL stood still while Windows slept', async () => {
    const powershell = standInPowershell(enterWsl());
    const channel = bannerChannel(() => []);
    await channel.send(anAlert());
    const uptime = vi.spyOn(os, 'uptime').mockReturnValue(0);
    await channel.withdraw('need-1').finally(() => uptime.mockRestore());
    expect(powershell.calls().at(-1).join()).toContain('History.Remove');
  });

  test('a failing toast falls back, and is reported', async () => {
    const sandbox = enterWsl();
    standIn(sandbox, 'powershell.exe', 'echo "Exec format error" >&2; exit 1');
    vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', (await fakeBus(sandbox)).address);
    await bannerChannel(() => []).send(anAlert());
    expect(health.read('channel-banner')?.text).toMatch(
      /through mako over D-Bus, as powershell.exe failed: Exec format error/,
    );
  });
});
