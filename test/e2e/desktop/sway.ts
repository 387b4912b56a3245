import fs from 'node:fs';
import path from 'node:path';
import {waitFor} from '../../support/wait.ts';
import {announced, hideRealLock, startServer} from '../support/x11.ts';
import {adoptEnv, sessionOf, SLEEP} from './support.ts';

/** A headless sway of the sandbox's own. The sandbox and this process get its variables. */
export async function startSway(sandbox) {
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
