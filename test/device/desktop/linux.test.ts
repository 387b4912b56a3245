import vm from 'node:vm';
import fc from 'fast-check';
import {describe, expect, test, vi} from 'vitest';
import {bannerChannel, soundChannel} from '../../../src/device/desktop/channels.ts';
import {checkBanners} from '../../../src/device/desktop/checkup.ts';
import {missingTools} from '../../../src/device/desktop/platforms/registry.ts';
import {probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {health} from '../../../src/store/health.ts';
import {fakeBus} from './fake-bus.ts';
import {anAlert, answers, enterPlatform, sessionAt, standIn, watchedOf} from './support.ts';

// This process stands for a terminal application, and these children for what runs in it.
const HOST = process.pid;
const startSession = (sandbox, env) =>
  sessionAt(sandbox.run('/bin/sleep', ['60'], {detached: true}).pid, env);
const enterWayland = (env) => enterPlatform('linux', {WAYLAND_DISPLAY: 'wayland-0', DISPLAY: ':0', ...env});
const wezterm = (WEZTERM_PANE) => ({TERM_PROGRAM: 'WezTerm', WEZTERM_PANE, WEZTERM_UNIX_SOCKET: '/run/wez'});

// These are Linux's desktops.
describe.runIf(process.platform === 'linux')(
  'Linux desktops, by the output that their programs document',
  () => {
    test('GNOME tells idle time and lock, and says why it raises no window', async () => {
      const sandbox = enterWayland({XDG_CURRENT_DESKTOP: 'ubuntu:GNOME'});
      const xdotool = standIn(sandbox, 'xdotool');
      const bus = await fakeBus(sandbox, {
        'org.gnome.Mutter.IdleMonitor.GetIdletime': ['t', 4200],
        'org.gnome.ScreenSaver.GetActive': ['b', true],
      });
      vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', bus.address);
      const session = startSession(sandbox, {VTE_VERSION: '7600'});
      expect(await probePresence([session])).toMatchObject({idleMs: 4200, locked: true});
      expect(bus.callsOf('GetIdletime')).toMatchObject([{path: '/org/gnome/Mutter/IdleMonitor/Core'}]);
      expect(bus.callsOf('GetActive')).toMatchObject([{path: '/org/gnome/ScreenSaver'}]);
      expect(await jumpTo(session)).toEqual({
        reached: 'none',
        message: expect.stringContaining('GNOME on Wayland lets no program'),
      });
      expect(xdotool.calls()).toEqual([]);
    });

    test('a jump that selects a pane and cannot raise its window says so', async () => {
      const sandbox = enterWayland({XDG_CURRENT_DESKTOP: 'GNOME'});
      standIn(sandbox, 'wezterm');
      expect((await jumpTo(startSession(sandbox, wezterm('0')))).message).toContain('could not be raised');
    });

    test("Plasma 6's KWin names and raises windows, and WezTerm tells its tabs apart", async () => {
      const sandbox = enterWayland({XDG_CURRENT_DESKTOP: 'KDE'});
      const [first, second] = ['0', '1'].map((pane) => startSession(sandbox, wezterm(pane)));
      const workspace: any = {windowList: () => windows};
      const createWindow = (internalId, pid) => ({
        internalId,
        pid,
        normalWindow: true,
        get active() {
          return workspace.activeWindow === this;
        },
      });
      const windows = [createWindow('{04add7fb}', HOST), createWindow('{5e22730b}', 9_999_999)];
      const bus = await fakeBus(sandbox, {
        'org.kde.kwin.Scripting.loadScript': ['i', 3],
        'org.kde.kwin.Scripting.unloadScript': ['b', true],
        'org.kde.kwin.Script.run'({path}, send) {
          if (path !== '/Scripting/Script3') return undefined;
          const callDBus = (_name, object, name, member, ...body) =>
            send({type: 1, path: object, interface: name, member, signature: 'ss', body});
          vm.runInNewContext(sandbox.read(bus.callsOf('loadScript').at(-1).body[0]), {workspace, callDBus});
          return [''];
        },
      });
      vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', bus.address);
      const clients = [{pid: HOST, idle_time: {secs: 0, nanos: 5}, workspace: 'default', focused_pane_id: 0}];
      const cli = standIn(
        sandbox,
        'wezterm',
        `[ "$WEZTERM_UNIX_SOCKET" = /run/wez ] && ${answers({'list-clients': clients, 'activate-pane': ''})}`,
      );

      workspace.activeWindow = windows[0];
      expect(await watchedOf(first, second)).toEqual([first.id]);
      workspace.activeWindow = windows[1];
      expect(await watchedOf(first, second)).toEqual([]);
      expect((await jumpTo(second)).reached).toBe('pane');
      expect(cli.calls().at(-1)?.slice(-3)).toEqual(['activate-pane', '--pane-id', '1']);
      expect(workspace.activeWindow).toBe(windows[0]);

      windows.push(createWindow('{8ac172b8}', HOST));
      expect((await jumpTo(second)).message).toContain('another window of WezTerm may be in front');
      delete bus.replies['org.kde.kwin.Script.run'];
      expect((await jumpTo(second)).message).toContain('could not be raised');
      expect(bus.callsOf('unloadScript')).toHaveLength(bus.callsOf('loadScript').length);
    });

    test.each(['focuswindow address:0x5a', 'hl.dsp.focus({window="address:0x5a"})'])(
      'Hyprland raises a window by %s',
      async (accepted) => {
        const sandbox = enterWayland({HYPRLAND_INSTANCE_SIGNATURE: 'abc'});
        const clients = [
          {address: '0x11', pid: -1},
          {address: '0x5a', pid: HOST, class: 'foot'},
        ];
        const hyprctl = standIn(
          sandbox,
          'hyprctl',
          answers({activewindow: {}, clients, [accepted]: 'ok', dispatch: 'Invalid dispatcher'}),
        );
        const session = startSession(sandbox, {});
        expect(await watchedOf(session)).toEqual([]);
        expect((await jumpTo(session)).reached).toBe('window');
        expect(hyprctl.calls().at(-1)?.join(' ')).toBe(`dispatch ${accepted}`);
      },
    );

    test('kitty proves focus by itself, where window, tab and pane all have it', async () => {
      const sandbox = enterWayland({XDG_CURRENT_DESKTOP: 'GNOME'});
      const sessions = ['1', '2'].map((id) =>
        startSession(sandbox, {TERM: 'xterm-kitty', KITTY_WINDOW_ID: id, KITTY_LISTEN_ON: 'unix:/k'}),
      );
      const tabs = [1, 2].map((id) => ({is_focused: id === 2, windows: [{id, is_focused: true}]}));
      standIn(sandbox, 'kitty', answers({ls: [{is_focused: true, tabs}]}));
      expect(await watchedOf(...sessions)).toEqual([sessions[1].id]);
      standIn(sandbox, 'kitty', answers({ls: [{is_focused: false, tabs}]}));
      expect(await watchedOf(...sessions)).toEqual([]);
    });

    test('zellij is addressed by pane id, and an old one says what it lacks', async () => {
      const sandbox = enterPlatform('linux');
      const session = startSession(sandbox, {ZELLIJ_SESSION_NAME: 'work', ZELLIJ_PANE_ID: '7'});
      const listing = {
        'list-clients': 'CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         terminal_3     vim',
      };
      standIn(sandbox, 'zellij', answers(listing));
      expect(await jumpTo(session)).toEqual({reached: 'none', message: expect.stringContaining('0.44.1')});
      const zellij = standIn(sandbox, 'zellij', answers({...listing, 'focus-pane-id': ''}));
      expect((await jumpTo(session)).reached).toBe('pane');
      expect(zellij.calls().at(-1)).toEqual(['--session=work', 'action', 'focus-pane-id', 'terminal_7']);
    });

    test("another host's pid and variables start no program here", async () => {
      const sandbox = enterPlatform('linux');
      const programs = ['tmux', 'wezterm'].map((name) => standIn(sandbox, name));
      const remote = {...sessionAt(HOST, {...wezterm('0'), TMUX: '/s,1,0', TMUX_PANE: '%0'}), host: 'devbox'};
      expect(await watchedOf(remote)).toEqual([]);
      expect((await jumpTo(remote)).reached).toBe('none');
      await expect(bannerChannel(() => [remote]).send(anAlert({session: remote}))).rejects.toThrow(
        'no terminal',
      );
      expect(programs.flatMap(({calls}) => calls())).toEqual([]);
    });

    test('whatever the probes print, nothing throws and nothing is watched', async () => {
      const sandbox = enterWayland({});
      const programs = ['tmux', 'zellij', 'ps', 'hyprctl', 'swaymsg', 'kitty'];
      for (const name of programs) standIn(sandbox, name, `/bin/cat ${sandbox.home}/noise`);
      const sessions = [
        startSession(sandbox, {TERM: 'xterm-kitty', KITTY_WINDOW_ID: '1', KITTY_LISTEN_ON: 'unix:/k'}),
        startSession(sandbox, {
          TMUX: '/s,1,0',
          TMUX_PANE: '%0',
          ZELLIJ_SESSION_NAME: 'a',
          ZELLIJ_PANE_ID: '1',
        }),
      ];
      const piece = fc.oneof(
        fc.string({unit: 'binary'}),
        fc.json(),
        fc.constantFrom('%0 ', '\n', '1 terminal_1 ', ' '),
      );
      const desktops = ['HYPRLAND_INSTANCE_SIGNATURE', 'SWAYSOCK', 'XDG_CURRENT_DESKTOP'];
      const property = fc.asyncProperty(
        fc.array(piece),
        fc.constantFrom(...desktops),
        async (pieces, desktop) => {
          for (const name of desktops) vi.stubEnv(name, name === desktop ? 'KDE' : undefined);
          sandbox.write('noise', pieces.join(''));
          expect(await watchedOf(...sessions)).toEqual([]);
        },
      );
      await fc.assert(property, {seed: 4, numRuns: 20});
    });

    test('setup names what X11 lacks, and why no banner came', async () => {
      standIn(enterPlatform('linux', {DISPLAY: ':0'}), 'xdotool');
      expect(missingTools().map(({program}) => program)).toEqual(['xprintidle']);
      expect(await checkBanners()).toMatchObject({
        status: 'fault',
        text: expect.stringContaining('there is no D-Bus session bus'),
      });
    });

    test('a failed channel shows in its health until it works again', async () => {
      const sandbox = enterPlatform('linux', {DISPLAY: ':0'});
      standIn(sandbox, 'canberra-gtk-play', 'echo "Sound disabled" >&2; exit 1');
      await expect(soundChannel(() => []).send(anAlert())).rejects.toThrow(
        'Sound disabled; paplay is not installed',
      );
      expect(health.read('channel-sound')).toEqual({
        ok: false,
        text: expect.stringContaining('Sound disabled'),
      });

      standIn(sandbox, 'pw-play');
      expect(await soundChannel(() => []).send(anAlert())).toBe('pw-play');
      expect(health.read('channel-sound')?.ok).toBe(true);
    });
  },
);
