import fs from 'node:fs';
import {expect, test} from 'vitest';
import {cacheFrontWindow, probePresence} from '../../src/device/desktop/presence.ts';
import {jumpTo} from '../../src/device/jump.ts';
import {startServer} from '../e2e/support/x11.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {
  adoptWayland,
  callBus,
  enterWaylandSandbox,
  openSession,
  waitForBusName,
  watchedOf,
} from './support.ts';

test('KWin on Wayland: looking, jumps, idle time and the lock', async () => {
  const sandbox = await enterWaylandSandbox('KDE');
  // The installed file asks for CAP_SYS_RESOURCE, so it does not start in a container. A copy asks for nothing.
  fs.copyFileSync('/usr/bin/kwin_wayland', `${sandbox.bin}/kwin_wayland`);
  startServer(sandbox, 'kwin_wayland', ['--virtual', '--socket', 'wayland-0'], {stdio: 'ignore'});
  await waitForBusName(sandbox, 'org.kde.KWin');
  await adoptWayland(sandbox);

  const sessions: any[] = [];
  for (let count = 0; count < 2; count++) {
    const session = await openSession(sandbox, ['konsole', '-e'], {QT_QPA_PLATFORM: 'wayland'});
    sessions.push(session);
    await expect.poll(() => watchedOf(...sessions)).toEqual([session.id]);
  }
  await cacheFrontWindow(sessions[1]);
  const shortcuts = [
    'org.kde.kglobalaccel',
    '/component/kwin',
    'org.kde.kglobalaccel.Component.invokeShortcut',
  ] as const;
  await callBus(sandbox, ...shortcuts, 'Window Minimize');
  await expect.poll(() => watchedOf(...sessions)).toEqual([sessions[0].id]);
  for (const session of sessions.toReversed()) {
    expect(await jumpTo(session)).toMatchObject({reached: 'pane', message: `Jumped to ${session.label}.`});
    expect(await watchedOf(...sessions)).toEqual([session.id]);
  }

  // The command has to stay alive until KWin's answer comes.
  const {pid, env} = sessions[1].location;
  await fakeClaude(sandbox, {project: 'billing', pid, env}).prompt();
  expect((await sandbox.bellboard(['jump', 'billing'])).exitCode).toBe(0);
  expect(await watchedOf(...sessions)).toEqual([sessions[1].id]);
  expect(fs.readdirSync(`${sandbox.state}/cache`).filter((name) => name.startsWith('bellboard-'))).toEqual(
    [],
  );

  await expect.poll(async () => (await probePresence([])).idleMs).toBeGreaterThanOrEqual(5000);
  expect((await probePresence([])).locked).toBe(false);
  const saver = 'org.freedesktop.ScreenSaver';
  await callBus(sandbox, saver, '/ScreenSaver', `${saver}.Lock`);
  await expect.poll(() => probePresence(sessions)).toMatchObject({locked: true, watched: new Set()});
});
