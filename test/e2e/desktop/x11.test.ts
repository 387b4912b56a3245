import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi} from 'vitest';
import {bannerChannel} from '../../../src/device/desktop/channels.ts';
import {checkBanners} from '../../../src/device/desktop/checkup.ts';
import {missingTools} from '../../../src/device/desktop/platforms/registry.ts';
import {cacheFrontWindow, probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {startTint} from '../../../src/device/terminal/tint/service.ts';
import {health} from '../../../src/store/health.ts';
import {anAlert, standIn} from '../../device/desktop/support.ts';
import {aBoard} from '../../support/builders.ts';
import {createSandbox, ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {announced, hideRealLock, startX11} from '../support/x11.ts';
import {createServer, sessionOf, SLEEP} from './support.ts';

const HOSTILE = String.raw`-u <b>a</b> &amp; \101 \\ "q" 'é' $(id) 漢`;
const AS_MARKUP = String.raw`-u &lt;b&gt;a&lt;/b&gt; &amp;amp; \101 \\ "q" 'é' $(id) 漢`;

const desktop = createSandbox();
let x11, sandbox, left, right, sessions;

beforeAll(async () => {
  x11 = await startX11(desktop);
  [left, right] = [await x11.xterm(), await x11.xterm()];
  sessions = [await sessionOf(left.pid), await sessionOf(right.pid)];
});
afterAll(() => desktop.dispose());
beforeEach(() => {
  const {DISPLAY, DBUS_SESSION_BUS_ADDRESS} = desktop.env;
  sandbox = enterSandbox({env: {DISPLAY, DBUS_SESSION_BUS_ADDRESS}});
  hideRealLock(sandbox);
});

const watched = async (all = sessions) => [...(await probePresence(all)).watched];

test('the session in the front window is watched, and a jump raises another', async () => {
  await right.activate();
  const before = performance.now();
  await x11.press('shift');
  const found = await probePresence(sessions);
  expect(found).toMatchObject({locked: false, detached: false, watched: new Set([sessions[1].id])});
  expect(found.idleMs).toBeLessThanOrEqual(performance.now() - before + 1);

  expect((await jumpTo(sessions[0])).reached).toBe('pane');

  expect(await x11.front()).toBe(left.id);
  expect(await watched()).toEqual([sessions[0].id]);
  expect(missingTools()).toEqual([]);
});

test('a failing probe or a locked screen never counts as watching', async () => {
  await left.activate();
  const xdotool = standIn(sandbox, 'xdotool', 'exit 1');
  expect(await watched()).toEqual([]);
  fs.rmSync(xdotool.file);

  standIn(sandbox, 'loginctl', 'echo yes');
  expect(await probePresence(sessions)).toMatchObject({locked: true, watched: new Set()});
});

test('of two sessions in two tabs of one application, neither is watched, and a jump says that it got only the window', async () => {
  const [first, second] = [announced(sandbox, SLEEP), announced(sandbox, SLEEP)];
  // The second tab is a second pseudo-terminal under the same window, as in a terminal that cannot be asked about tabs.
  const hidden = sandbox.write(
    'tab',
    `#!/bin/sh\nexec ${second.words.map((word) => `'${word}'`).join(' ')}\n`,
    0o755,
  );
  const window = await x11.xterm([
    'sh',
    '-c',
    `socat -u EXEC:${hidden},pty,setsid,ctty /dev/null & exec "$@"`,
    'sh',
    ...first.words,
  ]);
  const tabs = [await sessionOf(await first.pid()), await sessionOf(await second.pid())];
  for (const tab of tabs) tab.location.env = {TERM: 'xterm-256color', TERM_PROGRAM: 'vscode'};
  await cacheFrontWindow(tabs[0]);

  expect(await watched(tabs)).toEqual([]);
  await left.activate();
  expect(await jumpTo(tabs[0])).toEqual({
    reached: 'window',
    message: expect.stringContaining('Another tab may be in front'),
  });
  expect(await x11.front()).toBe(window.id);
});

test('a terminal that another one started is not taken for that one', async () => {
  const inner = announced(sandbox, SLEEP);
  const parent = await x11.xterm(['sh', '-c', 'xterm -e "$@" & wait', 'sh', ...inner.words]);
  const session = await sessionOf(await inner.pid());
  await waitFor(async () => (await jumpTo(session)).reached === 'pane');
  await parent.activate();

  expect(await watched([session])).toEqual([]);
  await jumpTo({...session, location: {...session.location, env: parent.env}});
  expect(await x11.front()).toBe(session.location.env.WINDOWID);
});

test('a tmux pane is watched only with its client in front, and a click on its banner raises both', async () => {
  const server = createServer(sandbox);
  const shown = await server.newSession('work');
  const hidden = await server.newWindow('work');
  const window = await x11.xterm(server.attachWords('work'));
  await waitFor(() => server.tmux('list-clients'));
  expect(await watched([shown, hidden])).toEqual([shown.id]);
  await left.activate();
  expect(await watched([shown, hidden])).toEqual([]);

  await bannerChannel(() => [hidden]).send(anAlert({session: hidden}));
  await x11.banners.waitForCount(1);
  await x11.banners.click();

  await waitFor(async () => (await watched([shown, hidden])).includes(hidden.id));
  expect(await x11.front()).toBe(window.id);
  await x11.banners.dismiss();
});

test('a banner holds text as text, is replaced, and is withdrawn', async () => {
  vi.stubEnv('LANG', 'C');
  const channel = bannerChannel(() => sessions);
  const alert = anAlert({session: sessions[0]});

  expect(await channel.send(alert)).toBe('dunst over D-Bus');
  await channel.send({...alert, title: HOSTILE, body: HOSTILE, reminder: 1});
  await x11.banners.waitForCount(1);
  expect((await x11.banners.dismiss())[0]).toMatchObject({title: HOSTILE, body: AS_MARKUP});
  expect(health.read('channel-banner')?.ok).toBe(true);

  await channel.send(alert);
  await x11.banners.waitForCount(1);
  await channel.withdraw(alert.key);
  await x11.banners.waitForCount(0);
});

test('a frozen dunst fails the check and the alert, and shows no late banner when it thaws', async () => {
  x11.dunst.kill('SIGSTOP');
  const [check, sent] = await Promise.allSettled([checkBanners(), bannerChannel(() => []).send(anAlert())]);
  x11.dunst.kill('SIGCONT');
  expect([check, sent]).toMatchObject([{value: {status: 'fault'}}, {status: 'rejected'}]);
  expect(await checkBanners()).toEqual({status: 'ok', text: 'Banners go through dunst over D-Bus.'});
  expect(await x11.banners.count()).toBe(0);
});

test("an xterm's background takes the state's colour and gets its own back; an unknown terminal is left alone", async () => {
  const service = startTint({notify() {}});
  onTestFinished(() => service.stop());
  const unknown = {...sessions[1], location: {...sessions[1].location, env: {TERM: 'vt100'}}};
  const waiting = [unknown, sessions[0]].map((session) => ({...session, state: 'approval'}));
  await left.activate();

  service.update(aBoard({sessions: waiting, settings: {tint: {enabled: true}}}));
  await waitFor(async () => (await left.color()) === '#3b1b1c', left.color);
  await right.activate();
  await waitFor(async () => (await right.color()) === '#000000', right.color);

  await service.stop();
  await left.activate();
  await waitFor(async () => (await left.color()) === '#000000', left.color);
});

test('setup learns from the terminal that its background is light', async () => {
  const script = sandbox.write(
    'theme.mts',
    `import fs from 'node:fs';
import {queryTheme} from '${ROOT}/src/device/terminal/tint/theme.ts';
fs.writeFileSync('theme', String(await queryTheme()));`,
  );

  await sandbox.run('xterm', ['-bg', 'white', '-e', path.join(ROOT, 'node_modules/.bin/tsx'), script]);

  expect(sandbox.read('theme')).toBe('light');
});
