import fs from 'node:fs';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {createCachedRun, run} from '../../../src/system/run.ts';
import {bannerChannel, soundChannel} from '../../../src/device/desktop/channels.ts';
import {startBannerClicks} from '../../../src/device/desktop/clicks.ts';
import {checkBanners} from '../../../src/device/desktop/checkup.ts';
import {missingTools} from '../../../src/device/desktop/platforms/registry.ts';
import {cacheFrontWindow, mayProveFocus, probePresence} from '../../../src/device/desktop/presence.ts';
import {readDeviceId} from '../../../src/device/beacon/ports.ts';
import {unreachableError} from '../../../src/device/phone/errors.ts';
import {sidecarEnv} from '../../../src/store/sidecar/env.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {inspectTerminalByPid} from '../../../src/device/terminal/process.ts';
import {applyTint, restoreTints, findTintTargets} from '../../../src/device/terminal/tint/tints.ts';
import {receipts, sentReplies} from '../../../src/approvals/replies.ts';
import {readCachedWindow} from '../../../src/device/terminal/window-cache.ts';
import {lastJumps} from '../../../src/store/user-flags.ts';
import {health} from '../../../src/store/health.ts';
import {writeToTty} from '../../../src/device/terminal/tty.ts';
import {setMacDesktop} from '../../support/macos/desktop.ts';
import {waitFor} from '../../support/wait.ts';
import {anAlert, answers, enterPlatform, sessionAt, standIn, watchedOf} from './support.ts';

vi.mock('../../../src/store/launcher.ts', () => ({ownCommand: () => ["/Users/o'neil/bin/bellboard"]}));
vi.mock('../../../src/device/terminal/tty.ts', async (original) => ({
  ...(await original<object>()),
  writeToTty: vi.fn(() => true),
}));

const ITERM = {TERM_PROGRAM: 'iTerm.app', __CFBundleIdentifier: 'com.googlecode.iterm2'};
const GHOSTTY_IN_FRONT = 'bundleID="com.mitchellh.ghostty"\npid = 9999400';
const FIRST = process.pid;
const SECOND = process.ppid;
/** Like root's `login`, it cannot be signalled. */
const LOGIN = 9_999_999;
const PROCESSES = `    1     0 ??
  9999400     1 ??
${LOGIN}   9999400 ttys001
${FIRST} ${LOGIN} ttys001
${SECOND}   9999400 ttys002`;

const OWN_USER = `"kCGSSessionUserIDKey"=${process.getuid?.()}`;
const ON_CONSOLE = '"kCGSSessionOnConsoleKey"=Yes';
const OFF_CONSOLE = '"kCGSSessionOnConsoleKey"=No';
const LOCKED = '"CGSSessionScreenIsLocked"=Yes';

function enterMac(front = '"CFBundleIdentifier"="com.googlecode.iterm2"\n"pid"=9999400') {
  const sandbox = enterPlatform('darwin');
  setMacDesktop(sandbox, {front: {id: /="(.*)"/.exec(front)[1], pid: Number(/\d+(?= !|$)/.exec(front))}});
  standIn(
    sandbox,
    'ps',
    answers({
      '-axo': PROCESSES,
      '-Eww': 'tmux attach TERM_PROGRAM=iTerm.app KITTY_LISTEN_ON=unix:/a b API_KEY=k',
    }),
  );
  standIn(sandbox, 'lsappinfo', answers({9999400: front}));
  return {...sandbox, open: standIn(sandbox, 'open')};
}

// The stand-ins are scripts for `sh`.
describe.skipIf(process.platform === 'win32')('macOS, by the output that its programs document', () => {
  test('without the helper, idle time comes in nanoseconds, and the lock from the console session', async () => {
    const root = `"IOConsoleUsers" = ({${OWN_USER},${ON_CONSOLE},${LOCKED}})`;
    standIn(enterMac(), 'ioreg', answers({IOHIDSystem: '  | |   "HIDIdleTime" = 312000000000', Root: root}));
    expect(await probePresence([])).toMatchObject({idleMs: 312_000, locked: true, detached: false});
  });

  test.each([
    '"CFBundleIdentifier"="com.googlecode.iterm2"\n"pid"=9999400',
    '    bundleID="com.googlecode.iterm2"\n    pid = 9999400 !cgsConnection',
  ])(
    'of two tabs of the front application only the selected one is watched, by one question',
    async (front) => {
      const osascript = standIn(enterMac(front), 'osascript', 'echo /dev/ttys002');
      const sessions = [sessionAt(FIRST, ITERM), sessionAt(SECOND, {TERM_PROGRAM: 'iTerm.app'})];
      expect(await watchedOf(...sessions)).toEqual([sessions[1].id]);
      expect(osascript.calls()).toHaveLength(1);
    },
  );

  test('the selected tab of an application in the background is not watched', async () => {
    standIn(enterMac('"CFBundleIdentifier"="com.apple.Safari"\n"pid"=77'), 'osascript', 'echo /dev/ttys001');
    expect(await watchedOf(sessionAt(FIRST, ITERM))).toEqual([]);
  });

  test('without the Automation permission no tab is watched, and a jump gets the application and names the remedy', async () => {
    const mac = enterMac();
    standIn(mac, 'osascript', 'echo "Not authorized to send Apple events (-1743)" >&2; exit 1');
    const session = sessionAt(FIRST, {TERM_PROGRAM: 'iTerm.app'});
    expect(await watchedOf(session)).toEqual([]);
    expect(await jumpTo(session)).toEqual({
      reached: 'window',
      message: expect.stringContaining('Automation'),
    });
    expect(mac.open.calls()).toEqual([['-b', 'com.googlecode.iterm2']]);
  });

  test.each([
    ['iTerm.app', 'com.googlecode.iterm2'],
    ['Apple_Terminal', 'com.apple.Terminal'],
  ])('a jump in %s selects the tab by its tty', async (TERM_PROGRAM, bundleId) => {
    const osascript = standIn(enterMac(), 'osascript', 'echo found');
    expect((await jumpTo(sessionAt(SECOND, {TERM_PROGRAM}))).reached).toBe('pane');
    expect(osascript.calls()).toEqual([
      ['-e', expect.stringContaining(`tell application id "${bundleId}"`), '--', '/dev/ttys002'],
    ]);
  });

  test("Ghostty's tab is learned from a prompt", async () => {
    const script = answers({'focus (first terminal': 'found', 'focused terminal': 'A1-B2'});
    const osascript = standIn(enterMac(GHOSTTY_IN_FRONT), 'osascript', script);
    const [first, second] = [FIRST, SECOND].map((pid) => sessionAt(pid, {TERM_PROGRAM: 'ghostty'}));
    expect((await jumpTo(first)).reached).toBe('window');

    await cacheFrontWindow(first);

    expect(await watchedOf(first, second)).toEqual([first.id]);
    expect((await jumpTo(first)).reached).toBe('pane');
    expect(osascript.calls().at(-1)?.at(-1)).toBe('A1-B2');
  });

  test.each([
    ['a reply that was just sent', 0, undefined, undefined],
    ['an old reply that still waits', 600_000, 'queued', undefined],
    ['an old reply that was just delivered', 600_000, 'delivered', undefined],
    ['an old reply that nobody took', 600_000, undefined, 'A1-B2'],
  ] as const)(
    "the board's tab is not learned from a prompt that may be a reply: %s",
    async (_, ageMs, status, learned) => {
      standIn(enterMac(GHOSTTY_IN_FRONT), 'osascript', 'echo A1-B2');
      const session = sessionAt(FIRST, {TERM_PROGRAM: 'ghostty'});
      sentReplies.write('reply', {sessionId: session.id, kind: 'text', sentAtMs: Date.now() - ageMs});
      if (status) receipts.write('reply', {status, reason: null, pid: FIRST});
      await cacheFrontWindow(session);
      expect(readCachedWindow(session.location)?.tab).toBe(learned);
    },
  );

  test('a tab is not learned from a prompt that nobody typed here, or after the user has moved on', async () => {
    const mac = enterMac(GHOSTTY_IN_FRONT);
    const session = sessionAt(FIRST, {TERM_PROGRAM: 'ghostty'});
    async function learn(frontTab, idleSeconds) {
      standIn(mac, 'osascript', `echo ${frontTab}`);
      setMacDesktop(mac, {idleSeconds});
      await cacheFrontWindow({...session, promptedAtMs: Date.now() - 2000});
      return readCachedWindow(session.location)?.tab;
    }
    expect(await learn('other', 600)).toBeUndefined();
    expect(await learn('other', 0)).toBeUndefined();
    expect(await learn('own', 11)).toBe('own');
    expect(await learn('other', 0)).toBe('own');
  });

  test.each([
    ['that is still there', `${SECOND} 9999400 ttys002\n9999500 ${SECOND} ttys002`],
    ['that has ended', '9999500 1 ??'],
  ])(
    "a terminal that was started from another terminal's shell %s is known by its process",
    async (_, parents) => {
      const mac = enterMac();
      standIn(mac, 'ps', answers({'-axo': `1 0 ??\n9999400 1 ??\n${parents}\n${FIRST} 9999500 ttys001`}));
      standIn(mac, 'lsappinfo', answers({9999500: 'bundleID="com.github.wez.wezterm"', '': ''}));
      standIn(mac, 'osascript');
      standIn(mac, 'wezterm', answers({'list-clients': [{focused_pane_id: 3}], '': ''}));
      const session = sessionAt(FIRST, {...ITERM, TERM_PROGRAM: 'WezTerm', WEZTERM_PANE: '3'});
      expect(mayProveFocus(session)).toBe(true);
      expect(await watchedOf(session)).toEqual([]);
      setMacDesktop(mac, {front: {id: 'com.github.wez.wezterm', pid: 9999500}});
      expect(await watchedOf(session)).toEqual([session.id]);
      await jumpTo(session);
      expect(mac.open.calls()).toEqual([['-b', 'com.github.wez.wezterm']]);
    },
  );

  test("an editor's window is raised by its folder", async () => {
    const mac = enterMac();
    mac.write('api/.git/HEAD', '');
    const session = {
      ...sessionAt(FIRST, {__CFBundleIdentifier: 'com.todesktop.230313mzl4w4u92'}),
      cwd: `${mac.home}/api`,
    };
    expect((await jumpTo(session)).reached).toBe('window');
    expect(mac.open.calls()).toEqual([['-b', 'com.todesktop.230313mzl4w4u92', session.cwd]]);
  });

  test("a tmux client's terminal is read from ps, and nothing else of its environment", async () => {
    enterMac();
    const {env, tty} = await inspectTerminalByPid(FIRST, createCachedRun());
    expect({env, tty}).toEqual({
      env: {TERM_PROGRAM: 'iTerm.app', KITTY_LISTEN_ON: 'unix:/a b'},
      tty: '/dev/ttys001',
    });
  });

  test('Terminal gets its own colour back by script', async () => {
    const osascript = standIn(enterMac(), 'osascript', 'echo "65535, 65534, 100"');
    const [target] = await findTintTargets(
      sessionAt(FIRST, {TERM_PROGRAM: 'Apple_Terminal'}).location,
      createCachedRun(),
    );
    await applyTint(target, {full: '#ff0000', faint: '#ff0001'}, undefined);
    await restoreTints();
    expect(osascript.calls().map((call) => call.slice(3).join(' '))).toEqual([
      '/dev/ttys001',
      '/dev/ttys001 65535 0 257',
      '/dev/ttys001 65535 65534 100',
    ]);
  });

  test('terminal-notifier gets text on standard input only, a click that jumps, and the withdrawal', async () => {
    const mac = enterMac();
    const notifier = standIn(mac, 'terminal-notifier', '/bin/cat >> "$0.input"');
    const channel = bannerChannel(() => []);
    await channel.send(
      anAlert({title: '[a]', body: '-remove ALL', session: {...sessionAt(FIRST), id: 'claude-1'}}),
    );
    await channel.withdraw('need-1');
    const jump = String.raw`/usr/bin/env 'PATH=${mac.bin}' '/Users/o'\''neil/bin/bellboard' jump claude-1`;
    const click = expect.stringContaining(jump);
    expect(notifier.calls()).toEqual([
      ['-group', 'bellboard-need-1', '-title', 'bellboard', '-execute', click],
      ['-remove', 'bellboard-need-1'],
    ]);
    expect(mac.read(`${notifier.file}.input`)).toBe('[a]\n-remove ALL');
  });

  test('without terminal-notifier, setup names it, and the text reaches osascript in its environment only', async () => {
    const mac = enterMac();
    const osascript = standIn(
      mac,
      'osascript',
      'printf "%s|%s" "$BELLBOARD_TITLE" "$BELLBOARD_BODY" > "$0.env"',
    );
    await bannerChannel(() => []).send(
      anAlert({title: 'billing', body: '" & (do shell script "whoami") & "'}),
    );
    expect(osascript.calls().join()).not.toMatch(/billing|whoami/);
    expect(mac.read(`${osascript.file}.env`)).toBe('billing|" & (do shell script "whoami") & "');
    expect(await checkBanners()).toMatchObject({
      status: 'warning',
      text: expect.stringContaining('Script Editor'),
    });
    expect(health.read('channel-banner')?.text).toContain('terminal-notifier is not installed');
    expect(missingTools()).toMatchObject([{install: 'brew install terminal-notifier'}]);
  });

  test('each level has its own sound, and over SSH this Mac stays silent', async () => {
    const afplay = standIn(enterMac(), 'afplay');
    for (const level of ['need', 'done', 'notice']) await soundChannel(() => []).send(anAlert({level}));
    expect(new Set(afplay.calls().flat()).size).toBe(3);

    fs.writeFileSync(`${afplay.file}.calls`, '');
    vi.stubEnv('SSH_CONNECTION', '192.0.2.1 1 192.0.2.2 22');
    await expect(soundChannel(() => []).send(anAlert())).rejects.toThrow('there is no desktop');
    expect(afplay.calls()).toEqual([]);
  });

  test.each([
    [`{${OWN_USER}7,${OFF_CONSOLE},${LOCKED}},{${ON_CONSOLE},${OWN_USER}}`, false],
    [`{${OWN_USER}7,${ON_CONSOLE}},{${OFF_CONSOLE},${OWN_USER}}`, true],
    ['', false],
  ])("only the user's own login counts for the lock: %s", async (users, locked) => {
    standIn(enterMac(), 'ioreg', answers({Root: `+-o Root\n  {\n  "IOConsoleUsers" = (${users})\n  }`}));
    expect(await probePresence([])).toMatchObject({locked});
  });

  test("cmux is not given Ghostty's pane, and a jump raises cmux", async () => {
    const mac = enterMac('bundleID="com.cmuxterm.app"\npid = 9999400');
    const osascript = standIn(mac, 'osascript', 'echo found');
    const session = sessionAt(FIRST, {TERM_PROGRAM: 'ghostty', __CFBundleIdentifier: 'com.cmuxterm.app'});
    await cacheFrontWindow(session);
    expect(await watchedOf(session)).toEqual([]);
    expect((await jumpTo(session)).reached).toBe('window');
    expect(osascript.calls()).toEqual([]);
    expect(mac.open.calls()).toEqual([['-b', 'com.cmuxterm.app']]);
  });

  test('cmux is asked for the pane that its variable names', async () => {
    const script = answers({'focus (first terminal': 'found', 'focused terminal': 'A1-B2'});
    const osascript = standIn(enterMac('bundleID="com.cmuxterm.app"\npid = 9999400'), 'osascript', script);
    const cmux = {TERM_PROGRAM: 'ghostty', __CFBundleIdentifier: 'com.cmuxterm.app'};
    const first = sessionAt(FIRST, {...cmux, CMUX_SURFACE_ID: 'A1-B2'});
    const second = sessionAt(SECOND, {...cmux, CMUX_SURFACE_ID: 'C3-D4'});
    expect(await watchedOf(first, second)).toEqual([first.id]);
    expect((await jumpTo(second)).reached).toBe('pane');
    expect(osascript.calls().at(-1)).toEqual([
      '-e',
      expect.stringContaining('com.cmuxterm.app'),
      '--',
      'C3-D4',
    ]);
  });

  test('a session that no hook has reported gets its terminal from ps', async () => {
    standIn(enterMac(), 'osascript', 'echo found');
    expect((await jumpTo(sessionAt(FIRST))).reached).toBe('pane');
  });

  test.each(['api/src', 'worktree'])('the folder %s opens no new window of the editor', async (folder) => {
    const mac = enterMac();
    mac.write('api/.git/HEAD', '');
    mac.write('worktree/.git', 'gitdir: ../api/.git/worktrees/a');
    const session = sessionAt(FIRST, {__CFBundleIdentifier: 'com.microsoft.VSCode'});
    await jumpTo({...session, cwd: `${mac.home}/${folder}`});
    expect(mac.open.calls()).toEqual([['-b', 'com.microsoft.VSCode']]);
  });

  test('a jump in WezTerm does not claim the right window, since only the application is raised', async () => {
    standIn(enterMac(), 'wezterm');
    expect(await jumpTo(sessionAt(FIRST, {TERM_PROGRAM: 'WezTerm', WEZTERM_PANE: '3'}))).toEqual({
      reached: 'window',
      message: expect.stringContaining('another window of WezTerm'),
    });
  });

  test.each([
    ['warp://session/550e8400e29b41d4a716446655440000', 'pane'],
    ['warp://action/new_tab', 'window'],
  ])('a jump in Warp with the link %s reaches the %s', async (WARP_FOCUS_URL, reached) => {
    const mac = enterMac();
    const env = {TERM_PROGRAM: 'WarpTerminal', __CFBundleIdentifier: 'dev.warp.Warp-Stable', WARP_FOCUS_URL};
    expect((await jumpTo(sessionAt(FIRST, env))).reached).toBe(reached);
    expect(mac.open.calls()).toEqual([
      reached === 'pane' ? [WARP_FOCUS_URL] : ['-b', 'dev.warp.Warp-Stable'],
    ]);
  });

  test('a click on a banner has the sidecar select the tab, and jumps by itself only without a sidecar', async () => {
    const mac = enterMac();
    const notifier = standIn(mac, 'terminal-notifier');
    const osascript = standIn(mac, 'osascript', 'echo found');
    const ownJump = standIn(mac, 'own-jump');
    const session = sessionAt(FIRST, ITERM);
    await bannerChannel(() => []).send(anAlert({session}));
    // terminal-notifier drops the backslash. The wait is replaced by one for the sidecar, or by none.
    const command = notifier
      .calls()[0]
      .at(-1)!
      .slice(1)
      .replace(/\/usr\/bin\/env .*/, ownJump.file);
    const click = (wait) =>
      run('/bin/sh', ['-c', command.replace('/bin/sleep 3', wait)], {timeoutMs: 20_000});

    await click(':');
    expect(ownJump.calls()).toHaveLength(1);

    const service = startBannerClicks();
    onTestFinished(() => service.stop());
    service.update({sessions: [session]} as any);
    await click(`until [ -s ${osascript.file}.calls ]; do /bin/sleep 0.05; done`);
    await waitFor(() => lastJumps.read(session.id));
    expect(osascript.calls().map((call) => call.at(-1))).toEqual(['/dev/ttys001']);
    expect(ownJump.calls()).toHaveLength(1);
  });

  test("when terminal-notifier is refused, the terminal's own notification comes before osascript", async () => {
    const mac = enterMac();
    standIn(mac, 'terminal-notifier', 'exit 3');
    const osascript = standIn(mac, 'osascript');
    const send = (env) => bannerChannel(() => []).send(anAlert({session: sessionAt(FIRST, env)}));
    expect(await send(ITERM)).toBe("the terminal's notification");
    expect(writeToTty).toHaveBeenLastCalledWith('/dev/ttys001', expect.stringContaining(']9;bellboard'));
    expect(osascript.calls()).toEqual([]);
    expect(await send({TERM_PROGRAM: 'Apple_Terminal'})).toBe('osascript');
  });

  test('a write to a serial device does not make it look plugged in again', () => {
    enterMac();
    const device = fs.statSync('/dev/null');
    const before = readDeviceId('/dev/null');
    vi.spyOn(fs, 'statSync').mockReturnValueOnce(Object.assign(device, {ctimeMs: device.ctimeMs + 1000}));
    expect(readDeviceId('/dev/null')).toBe(before);
  });

  test('a server on the local network that cannot be reached names the permission', () => {
    enterMac();
    const error = Object.assign(new Error('connect'), {code: 'EHOSTUNREACH'});
    expect(unreachableError('nas.local', error).message).toContain('Local Network');
  });

  test("the sidecar keeps the folder of zellij's sockets", () => {
    enterMac();
    vi.stubEnv('ZELLIJ_SOCKET_DIR', '/tmp/zellij');
    expect(sidecarEnv([])).toMatchObject({ZELLIJ_SOCKET_DIR: '/tmp/zellij'});
  });
});
