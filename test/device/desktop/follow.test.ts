import {once} from 'node:events';
import net from 'node:net';
import path from 'node:path';
import {describe, expect, test, vi} from 'vitest';
import {bannerChannel} from '../../../src/device/desktop/channels.ts';
import {currentDesktop} from '../../../src/device/desktop/platforms/registry.ts';
import {followDesktop, refreshDesktop} from '../../../src/device/desktop/follow.ts';
import {
  applyDesktopEnv,
  DESKTOP_VARIABLES,
  ownDesktopEnv,
  recordDesktopEnv,
} from '../../../src/store/sidecar/env.ts';
import {fakeBus} from './fake-bus.ts';
import {anAlert, enterPlatform} from './support.ts';

const OVER_SSH = {SSH_CONNECTION: '192.0.2.1 1 192.0.2.2 22', PATH: '/ssh/bin'};

/** This process plays a sidecar that was started with no desktop. */
async function begin() {
  const sandbox = enterPlatform('linux');
  // Stubbed, so that what the sidecar's code sets is undone when the test ends.
  for (const name of DESKTOP_VARIABLES) vi.stubEnv(name, undefined);
  await followDesktop();

  async function login(name) {
    const display = net.createServer((socket) => socket.destroy());
    const WAYLAND_DISPLAY = path.join(sandbox.root, `${name}-display`);
    await once(display.listen(WAYLAND_DISPLAY), 'listening');
    const bus = await fakeBus(sandbox, undefined, name);
    const logout = () => [display.close(), bus.stop()];
    sandbox.onDispose(logout);
    return {bus, logout, env: {WAYLAND_DISPLAY, DBUS_SESSION_BUS_ADDRESS: bus.address, PATH: `/${name}/bin`}};
  }
  return {sandbox, login};
}

/** Reports as the hook of a session with these variables does. */
function record(env) {
  const own = ownDesktopEnv();
  applyDesktopEnv(env);
  recordDesktopEnv();
  applyDesktopEnv(own);
}

async function report(env) {
  record(env);
  await refreshDesktop();
}

const sendBanner = () => bannerChannel(() => []).send(anAlert());

// Only Linux has several desktops to choose from.
describe.runIf(process.platform === 'linux')("the sidecar's desktop", () => {
  test.each([
    ['over SSH', () => OVER_SSH],
    ['over SSH with a forwarded display', () => ({...OVER_SSH, DISPLAY: 'localhost:10.0'})],
    ['on a text console', () => ({PATH: '/bin'})],
    ['in a pane from an earlier login', ({sandbox}) => ({WAYLAND_DISPLAY: `${sandbox.root}/gone`})],
    ['on the same display without its bus', ({desk}) => ({WAYLAND_DISPLAY: desk.env.WAYLAND_DISPLAY})],
    ['on another desktop that works', async ({login}) => (await login('other')).env],
  ])('stays when a later session runs %s', async (_, laterEnv: any) => {
    const {sandbox, login} = await begin();
    const desk = await login('desk');
    await report(desk.env);
    await report(await laterEnv({sandbox, login, desk}));
    await sendBanner();
    expect(desk.bus.callsOf('Notify')).toHaveLength(1);
    expect(process.env.PATH).toContain('/desk/bin');
  });

  test('is found by a sidecar that starts after the report from SSH', async () => {
    const desk = await (await begin()).login('desk');
    record(desk.env);
    record(OVER_SSH);
    applyDesktopEnv(OVER_SSH);
    await followDesktop();
    expect(await sendBanner()).toBe('mako over D-Bus');
  });

  test('moves on before the next alert when it is gone, and is given up when none is left', async () => {
    const {login} = await begin();
    const [first, second] = [await login('first'), await login('second')];
    await report(first.env);
    await report(second.env);
    first.logout();
    await sendBanner();
    expect(second.bus.callsOf('Notify')).toHaveLength(1);

    second.logout();
    await expect(sendBanner()).rejects.toThrow('there is no desktop');
    expect(currentDesktop()).toBeUndefined();
  });

  test('takes the variables of a new login on the same display', async () => {
    const desk = await (await begin()).login('desk');
    await report({...desk.env, XDG_SESSION_ID: '2'});
    await report({...desk.env, XDG_SESSION_ID: '5'});
    expect(process.env.XDG_SESSION_ID).toBe('5');
  });

  test('goes back to its own SSH agent when a forwarded one is gone', async () => {
    const {sandbox, login} = await begin();
    const own = sandbox.write('agent', '');
    await report({...(await login('desk')).env, SSH_AUTH_SOCK: own});
    await report({...OVER_SSH, SSH_AUTH_SOCK: `${sandbox.root}/gone`});
    expect(process.env.SSH_AUTH_SOCK).toBe(own);
  });
});
