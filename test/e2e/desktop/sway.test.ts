import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {cacheFrontWindow, probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {announced, hideRealLock, startServer} from '../support/x11.ts';
import {adoptEnv, sessionOf, SLEEP} from './support.ts';

async function startSway(sandbox) {
  const runtime = path.join(sandbox.root, 'run');
  fs.mkdirSync(runtime, {mode: 0o700});
  sandbox.env.XDG_RUNTIME_DIR = runtime;
  hideRealLock(sandbox);
  const env = {WLR_BACKENDS: 'headless', WLR_RENDERER: 'pixman', WLR_LIBINPUT_NO_DEVICES: '1'};
  // sway runs only as an ordinary user, and the network namespace has made us root.
  const asUser = ['--map-user=1000', '--map-group=1000'];
  const settings = sandbox.write('sway.conf', 'xwayland disable\nswaybg_command -\n');
  startServer(sandbox, 'unshare', [...asUser, 'sway', '-c', settings], {env, stdio: 'ignore'});
  const socket = (pattern) => waitFor(() => fs.readdirSync(runtime).find((name) => pattern.test(name)));
  sandbox.env.WAYLAND_DISPLAY = await socket(/^wayland-\d+$/);
  sandbox.env.SWAYSOCK = path.join(runtime, await socket(/^sway-ipc/));
  adoptEnv(sandbox);

  const tree = async () => (await sandbox.run('swaymsg', ['-t', 'get_tree'])).stdout;
  let windows = 0;
  return {
    /** Opens a window with a session in it, and waits until it is in front. */
    async open(terminal) {
      const {words, pid} = announced(sandbox, SLEEP);
      const title = `window-${++windows}`;
      sandbox.run(terminal, ['--title', title, ...words], {stdio: 'ignore'});
      await waitFor(async () => (await tree()).includes(title), tree);
      return sessionOf(await pid());
    },
  };
}

test('sway: focus, jumps, the windows of one process, and idle time', async () => {
  const sandbox = enterSandbox();
  const sway = await startSway(sandbox);
  const sessions = [await sway.open('foot')];
  const watched = async () => [...(await probePresence(sessions)).watched];
  expect(await watched()).toEqual([sessions[0].id]);

  // One server draws both of these, so only a typed prompt can tell their windows apart.
  startServer(sandbox, 'foot', ['--server', '--print-pid=foot.pid'], {stdio: 'ignore'});
  await waitFor(() => fs.existsSync(path.join(sandbox.home, 'foot.pid')));
  sessions.push(await sway.open('footclient'));
  await cacheFrontWindow(sessions[1]);
  sessions.push(await sway.open('footclient'));
  expect(await watched()).toEqual([]);
  await cacheFrontWindow(sessions[2]);
  expect(await watched()).toEqual([sessions[2].id]);
  await sandbox.run('swaymsg', ['move to workspace 2']);

  for (const session of sessions) {
    expect((await jumpTo(session)).reached).toBe('pane');
    expect(await watched()).toEqual([session.id]);
  }

  const idleMs = async () => (await probePresence([])).idleMs!;
  await waitFor(async () => (await idleMs()) >= 5000);
  await waitFor(async () => (await sandbox.run('wtype', ['a'])) && (await idleMs()) === 0);
});
