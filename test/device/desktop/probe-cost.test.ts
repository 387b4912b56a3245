import fs from 'node:fs';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {findUser, presenceInterval} from '../../../src/alerts/presence.ts';
import {createPresenceProbe} from '../../../src/device/desktop/presence.ts';
import {ITERM, listHelpers, SAFARI, setMacDesktop} from '../../support/macos/desktop.ts';
import {answers, enterPlatform, sessionAt, standIn} from './support.ts';

const [AGENT, CLIENT, LATE_CLIENT] = [process.pid, process.ppid, 9_999_500];
const IN_TMUX = {TERM: 'tmux-256color', TMUX: '/tmp/socket,1,0', TMUX_PANE: '%1'};
const SSH = 'SSH_TTY=/dev/ttys002';

function standInTmux(sandbox, {pane = '%1', pid = CLIENT} = {}) {
  const activity = Math.floor(Date.now() / 1000) + 3600;
  const clients = `/dev/ttys002 ${pid} ${activity} focused $0 @0 ${pane} /dev/ttys001`;
  standIn(
    sandbox,
    'tmux',
    answers({'list-panes': `%1 @0 $0 ${AGENT} /dev/ttys001 1   0 a:0.0`, 'list-clients': clients}),
  );
}

/** An agent on ttys001 and a tmux client on ttys002, with a clock that only the test moves. */
function enterMac(desktop, clientEnv = 'TERM_PROGRAM=iTerm.app __CFBundleIdentifier=com.googlecode.iterm2') {
  const sandbox = enterPlatform('darwin');
  setMacDesktop(sandbox, desktop);
  const processes = `${AGENT} 0 ttys001\n${CLIENT} 0 ttys002`;
  const late = `${LATE_CLIENT} 0 ttys003`;
  standIn(
    sandbox,
    'ps',
    answers({'-axo': processes, '-Eww': `tmux ${clientEnv}`, [`-p ${LATE_CLIENT} -o`]: late}),
  );
  standIn(sandbox, 'ioreg', answers({IOHIDSystem: '"HIDIdleTime" = 7000000', Root: ''}));
  standIn(sandbox, 'osascript');
  standInTmux(sandbox);
  vi.useFakeTimers({toFake: ['Date']});
  onTestFinished(() => void vi.useRealTimers());
  const {probe, pauseMs} = createPresenceProbe();
  const countStarts = () =>
    listHelpers(sandbox).length +
    fs
      .readdirSync(sandbox.bin)
      .filter((name) => name.endsWith('.calls'))
      .flatMap((name) => sandbox.read(`${sandbox.bin}/${name}`).match(/<end>/g) ?? []).length;
  const isWatched = async (session) => (await probe([session])).watched.has(session.id);
  return {sandbox, probe, pauseMs, countStarts, isWatched};
}

// The stand-ins are scripts for `sh`.
describe.skipIf(process.platform === 'win32')('repeated probes on macOS', () => {
  test.each([
    ['typing in iTerm2', ITERM, {tab: '/dev/ttys001'}, undefined, true, 3],
    ['typing in tmux', IN_TMUX, {tab: '/dev/ttys002'}, undefined, true, 35],
    ['reading in tmux', IN_TMUX, {tab: '/dev/ttys002', idleSeconds: 60}, undefined, true, 10],
    ['typing over SSH', IN_TMUX, {idleSeconds: 600}, SSH, true, 35],
    ['with a helper that dies', IN_TMUX, {tab: '/dev/ttys002', helper: 'dies'}, undefined, false, 45],
  ])('a minute of a dialog, %s, starts few processes', async (_, env, desktop, clientEnv, watched, most) => {
    const mac = enterMac(desktop, clientEnv);
    for (const endMs = Date.now() + 60_000; Date.now() < endMs;) {
      expect(await mac.isWatched(sessionAt(AGENT, env))).toBe(watched);
      vi.setSystemTime(Date.now() + Math.max(1000, mac.pauseMs()));
    }
    expect(mac.countStarts()).toBeLessThanOrEqual(most);
  });

  test('another application, tab or pane, a new client and the lock are each seen by the next probe', async () => {
    const {sandbox, probe, isWatched} = enterMac({});
    const session = sessionAt(AGENT, IN_TMUX);
    const looking = {front: {id: 'com.googlecode.iterm2', pid: 1}, tab: '/dev/ttys002', automation: 'works'};
    for (const change of [
      {front: SAFARI},
      {front: undefined},
      {tab: '/dev/ttys009'},
      {automation: 'refuses'},
    ]) {
      setMacDesktop(sandbox, looking);
      expect(await isWatched(session)).toBe(true);
      setMacDesktop(sandbox, change);
      expect(await isWatched(session)).toBe(false);
    }
    setMacDesktop(sandbox, looking);
    standInTmux(sandbox, {pane: '%2'});
    expect(await isWatched(session)).toBe(false);
    standInTmux(sandbox, {pid: LATE_CLIENT});
    setMacDesktop(sandbox, {tab: '/dev/ttys003'});
    expect(await isWatched(session)).toBe(true);

    for (const login of [{kCGSSessionOnConsoleKey: false}, {CGSSessionScreenIsLocked: true}]) {
      setMacDesktop(sandbox, {login, idleSeconds: 1.5});
      expect(await probe([session])).toMatchObject({locked: true, idleMs: 1500, watched: new Set()});
    }
  });

  test.each(['hangs', 'dies', 'prints nonsense'])(
    'a helper that %s means that you are not looking, and the idle time is still known',
    async (helper) => {
      const {sandbox, probe, isWatched} = enterMac({tab: '/dev/ttys001'});
      const session = sessionAt(AGENT, ITERM);
      expect(await isWatched(session)).toBe(true);
      setMacDesktop(sandbox, {helper});
      expect(await probe([session])).toMatchObject({idleMs: 7, watched: new Set()});
    },
  );
});

// The stand-ins are scripts for `sh`.
test.skipIf(process.platform === 'win32').each([
  ['darwin', {}, {TERM_PROGRAM: 'vscode'}],
  ['win32', {}, {WT_SESSION: 'guid'}],
  ['linux', {WSL_DISTRO_NAME: 'Debian'}, {WT_SESSION: 'guid'}],
])(
  'on %s %o, no probe runs at rest, or for a visit that it could not prove',
  async (platform, env, terminal) => {
    enterPlatform(platform, env);
    const boardWith = (terminalEnv, episode): any => ({
      sessions: [{...sessionAt(AGENT, terminalEnv), unseen: true, sinceMs: Date.now(), episode}],
      settings: {alerts: {awayAfterMinutes: 5}},
    });
    await findUser(boardWith(terminal, 'one'));
    expect(presenceInterval(boardWith(terminal, 'one'), true)).toBe(Infinity);
    expect(presenceInterval(boardWith(terminal, 'two'), true)).toBe(300_000);
    expect(presenceInterval(boardWith(IN_TMUX, 'one'), true)).toBe(2000);
  },
);
