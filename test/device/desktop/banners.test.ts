import fs from 'node:fs';
import os from 'node:os';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {bannerChannel} from '../../../src/device/desktop/channels.ts';
import {checkBanners} from '../../../src/device/desktop/checkup.ts';
import {withdrawAllBanners} from '../../../src/device/desktop/handles.ts';
import {health} from '../../../src/store/health.ts';
import {readLog} from '../../../src/store/log.ts';
import {recordDesktopEnv} from '../../../src/store/sidecar/env.ts';
import {aSession} from '../../support/builders.ts';
import {waitFor} from '../../support/wait.ts';
import {fakeBus} from './fake-bus.ts';
import {anAlert, enterPlatform, standIn} from './support.ts';

const method = (name) => `org.freedesktop.Notifications.${name}`;

async function begin() {
  const sandbox = enterPlatform('linux', {DISPLAY: 'stand-in'});
  const bus = await fakeBus(sandbox);
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', bus.address);
  return {sandbox, bus, channel: bannerChannel(() => [])};
}

// Only Linux has D-Bus.
describe.runIf(process.platform === 'linux')('banners over D-Bus', () => {
  test('a banner names its server, is replaced by its reminder, and is withdrawn by its id', async () => {
    const {bus, channel} = await begin();
    expect(await channel.send(anAlert({body: 'a && b'}))).toBe('mako over D-Bus');
    await channel.send(anAlert({reminder: 1}));
    await channel.withdraw('need-1');
    await channel.withdraw('need-1');

    expect(bus.callsOf('Notify').map(({body: [, replaced, , , text]}) => [replaced, text])).toEqual([
      [0, 'a && b'],
      [7, 'npm test'],
    ]);
    expect(bus.callsOf('CloseNotification')).toMatchObject([{destination: ':1.5', body: [7]}]);
  });

  test("after a restart of the server or the bus, an old id touches no other program's banner", async () => {
    const {bus, channel} = await begin();
    await channel.send(anAlert());
    bus.sender = ':1.6';
    await channel.send(anAlert({reminder: 1}));
    bus.replies['org.freedesktop.DBus.GetId'] = ['s', 'another'];
    await channel.withdraw('need-1');

    expect(bus.callsOf('Notify').map(({body}) => body[1])).toEqual([0, 0]);
    expect(bus.callsOf('CloseNotification')).toEqual([]);
  });

  test('a banner is replaced and withdrawn after the clock was set forward', async () => {
    const {bus, channel} = await begin();
    onTestFinished(() => void vi.useRealTimers());
    const jump = () => vi.setSystemTime(Date.now() + (os.uptime() + 3600) * 1000);
    await channel.send(anAlert());
    jump();
    await channel.send(anAlert({reminder: 1}));
    jump();
    await channel.withdraw('need-1');

    expect(bus.callsOf('Notify').map(({body}) => body[1])).toEqual([0, 7]);
    expect(bus.callsOf('CloseNotification')).toHaveLength(1);
  });

  test('only a click that the server reports for that banner jumps', async () => {
    const {bus, channel} = await begin();
    const send = (key, id) => {
      bus.replies[method('Notify')] = ['u', id];
      return channel.send(anAlert({key, session: aSession({id: key, label: key, location: null})}));
    };
    await send('first', 1);
    await send('second', 2);
    bus.click(1, ':1.66');
    bus.click(2);
    await waitFor(() => readLog().some(({session}) => session === 'second'));
    expect(readLog().map(({session}) => session)).toEqual(['second']);
  });

  test.each([
    ['is missing', {[method('GetServerInformation')]: undefined}, 'no notification server runs'],
    ['is frozen', {[method('GetServerInformation')]: 'silent'}, 'did not answer in time'],
  ])('a server that %s is sent nothing, and the alert counts as failed', async (_, replies, reason) => {
    const {bus, channel} = await begin();
    Object.assign(bus.replies, replies);
    const [check] = await Promise.all([
      checkBanners(),
      expect(channel.send(anAlert())).rejects.toThrow(reason),
    ]);
    expect(check).toMatchObject({status: 'fault', text: expect.stringContaining(reason)});
    expect(health.read('channel-banner')?.ok).toBe(false);
    expect(bus.callsOf('Notify')).toEqual([]);
  });

  test('a banner that the server gives no id counts as failed', async () => {
    const {bus, channel} = await begin();
    bus.replies[method('Notify')] = ['u', 0];
    await expect(channel.send(anAlert())).rejects.toThrow('gave the banner no id');
  });

  test('a lost bus fails an alert, and a new bus at the same address delivers the next', async () => {
    const {sandbox, bus, channel} = await begin();
    await channel.send(anAlert());
    bus.stop();
    await expect(channel.send(anAlert())).rejects.toThrow('session bus');
    await channel.withdraw('need-1');
    await fakeBus(sandbox);
    expect(await channel.send(anAlert())).toBe('mako over D-Bus');
  });

  test('a withdrawal that is not answered fails, and works later, also from a process with no desktop', async () => {
    const {bus, channel} = await begin();
    await channel.send(anAlert());
    bus.replies[method('CloseNotification')] = 'silent';
    expect(await withdrawAllBanners()).toBe(false);

    bus.replies[method('CloseNotification')] = [''];
    for (const name of ['DISPLAY', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, undefined);
    expect(await withdrawAllBanners()).toBe(true);
    expect(bus.callsOf('CloseNotification')).toHaveLength(2);
  });

  test('a state folder that cannot be written stops no banner, doubles none and leaves none up', async () => {
    const {sandbox, bus, channel} = await begin();
    fs.writeFileSync(`${sandbox.home}/.local`, '');
    await channel.send(anAlert());
    await channel.withdraw('need-1');
    expect([bus.callsOf('Notify').length, bus.callsOf('CloseNotification').length]).toEqual([1, 1]);
  });

  test('without an address, the bus in the runtime folder is used', async () => {
    const {sandbox, channel} = await begin();
    vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', undefined);
    await expect(channel.send(anAlert())).rejects.toThrow('there is no D-Bus session bus');
    vi.stubEnv('XDG_RUNTIME_DIR', sandbox.root);
    expect(await channel.send(anAlert())).toBe('mako over D-Bus');
  });

  test.runIf(process.versions.node.startsWith('20.'))(
    'on Node 20, a bus on an abstract socket gets a banner with no session text',
    async () => {
      const {sandbox, channel} = await begin();
      vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:abstract=${sandbox.root}/abstract`);
      const notifySend = standIn(sandbox, 'notify-send');
      expect(await channel.send(anAlert())).toBe('notify-send');
      expect(notifySend.calls().join()).toContain('A session needs you');
      expect(notifySend.calls().join()).not.toMatch(/billing|npm test/);
      expect((await checkBanners()).status).toBe('warning');
    },
  );

  test("the check asks the sidecar's desktop from a terminal that has none, and shows nothing", async () => {
    const {bus} = await begin();
    vi.stubEnv('SSH_CONNECTION', '192.0.2.1 1 192.0.2.2 22');
    expect((await checkBanners()).status).toBe('no-desktop');

    vi.stubEnv('SSH_CONNECTION', undefined);
    recordDesktopEnv();
    for (const name of ['DISPLAY', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, undefined);
    expect(await checkBanners()).toEqual({status: 'ok', text: 'Banners go through mako over D-Bus.'});
    expect(bus.callsOf('Notify')).toEqual([]);
  });
});
