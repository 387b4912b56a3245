import {expect, test, vi} from 'vitest';
import {dbusBanner} from '../../src/device/desktop/backends/freedesktop.ts';
import {probePresence} from '../../src/device/desktop/presence.ts';
import {jumpTo} from '../../src/device/jump.ts';
import {anAlert} from '../device/desktop/support.ts';
import {startServer} from '../e2e/support/x11.ts';
import {
  adoptWayland,
  callBus,
  enterWaylandSandbox,
  openSession,
  waitForBusName,
  watchedOf,
} from './support.ts';

const BANNERS = `Main.messageTray.getSources().filter(({title}) => title === 'bellboard').flatMap((source) => source.notifications)`;

test('GNOME Shell on Wayland: idle time, banners and an honest jump', async () => {
  const sandbox = await enterWaylandSandbox('GNOME');
  // Without a graphics card, animations keep the shell too busy to answer.
  sandbox.env.GSETTINGS_BACKEND = 'keyfile';
  sandbox.write(
    '.config/glib-2.0/settings/keyfile',
    '[org/gnome/desktop/interface]\nenable-animations=false\n',
  );
  // Unsafe mode lets the test ask the shell what it shows.
  const options = '--headless --wayland --no-x11 --virtual-monitor 800x600 --unsafe-mode'.split(' ');
  startServer(sandbox, 'gnome-shell', options, {stdio: 'ignore'});
  await waitForBusName(sandbox, 'org.gnome.Shell');
  await adoptWayland(sandbox);
  const evaluate = (code) =>
    callBus(sandbox, 'org.gnome.Shell', '/org/gnome/Shell', 'org.gnome.Shell.Eval', JSON.stringify(code));
  await expect.poll(() => evaluate('Main.layoutManager._startingUp')).toContain("'false'");
  startServer(sandbox, 'gjs', ['/usr/share/gnome-shell/org.gnome.Shell.Notifications'], {stdio: 'ignore'});
  await waitForBusName(sandbox, 'org.freedesktop.Notifications');

  const {idleMs, locked} = await probePresence([]);
  expect([typeof idleMs, locked]).toEqual(['number', false]);
  await expect.poll(async () => (await probePresence([])).idleMs).toBeGreaterThan(idleMs!);

  const session = await openSession(sandbox, ['foot']);
  expect(await watchedOf(session)).toEqual([]);
  expect(await jumpTo(session)).toEqual({
    reached: 'none',
    message: expect.stringContaining('Run it in tmux'),
  });

  const titles = () => evaluate(`${BANNERS}.map((banner) => banner.title).join()`);
  const onClick = vi.fn();
  const show = async (title, shown?) =>
    (await dbusBanner.deliver(anAlert({session, title}), {shown, onClick}))!.handle!;
  const first = await show('first');
  const second = await show('second', first);
  expect(await titles()).toContain('"second"');
  await dbusBanner.withdraw!(second);
  await expect.poll(titles).toContain('""');

  await show('third');
  await evaluate(`${BANNERS}[0].activate()`);
  await expect.poll(() => onClick.mock.calls).toHaveLength(1);
});
