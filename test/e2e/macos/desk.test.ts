// Alerts, answers and the cost of presence on a simulated Mac. One Claude Code in tmux serves all steps, with a tmux
// client that counts as a tab of iTerm2, and a board in a hidden tmux session.
import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {startBoard} from '../../support/board.ts';
import {ITERM, readMacDesktop, SAFARI} from '../../support/macos/desktop.ts';
import {simulateMac} from '../../support/macos/simulate.ts';
import {createSandbox} from '../../support/sandbox.ts';
import {sidecarOf} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';
import {prepareClaude} from '../support/claude.ts';
import {bash} from '../support/messages-api.ts';

const sandbox = createSandbox({sidecar: true});
const mac = simulateMac(sandbox);
const sidecar = sidecarOf(sandbox);
const tmux = createTmux(sandbox);
let session, board, tab;

beforeAll(async () => {
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  session = await claude.start(tmux, {project: 'billing', session: 'work'});
  board = await startBoard(tmux);
  const attach = ['tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'work'];
  const env = {...ITERM, TERM: 'xterm-256color', TMUX: '', TMUX_PANE: ''};
  await createTmux(sandbox, 'iterm').open(attach, {env, height: 41});
  tab = await waitFor(() => tmux.tmux('list-clients', '-F', '#{client_tty}'));
  mac.set({tab});
});
afterAll(() => sandbox.dispose());

const waitForBanners = (count) => waitFor(() => mac.banners().length === count, sidecar.describe);

/**
 * Waits for a stretch of time in which at most that many processes were started. A prompt and the end of a turn start
 * a few, and on a loaded machine those come late.
 */
async function waitForFewStarts(count, durationMs) {
  const fromMs = Date.now();
  const recent = () => mac.starts().filter(({atMs}) => atMs > Date.now() - durationMs);
  await waitFor(
    () => Date.now() - fromMs > durationMs && recent().length <= count,
    () => JSON.stringify(recent(), null, 1),
    60_000,
  );
}

test('a dialog is silent while the user types in its pane, and costs at most one process a second', async () => {
  await session.prompt([bash('touch allowed'), 'All set.']);
  await sidecar.waitForLog('needs permission: silent, as you are looking at it');
  await waitForFewStarts(6, 6000);
  expect(mac.banners()).toEqual([]);
  expect((await sandbox.status()).sessions).toMatchObject([{state: 'approval'}]);
});

test('leaving the terminal raises a banner, and a click on it selects the tab', async () => {
  mac.set({front: SAFARI, tab: '/dev/ttys009'});
  await waitForBanners(1);
  const [{text, click}] = mac.banners();
  expect(text).toBe('billing needs permission\nBash: touch allowed');
  void sandbox.run('/bin/sh', ['-c', click]);
  await waitFor(() => readMacDesktop(sandbox).tab === tab, sidecar.describe);
});

test('with every file event lost, an answer on the board arrives, and the banner is withdrawn', async () => {
  mac.set({fileEvents: 'lost'});
  await board.waitForText('$ touch allowed');
  await board.decide('y', 'All set.');
  expect(fs.existsSync(path.join(session.cwd, 'allowed'))).toBe(true);
  await waitForBanners(0);
  mac.set({fileEvents: 'delayed'});
});

test('at rest, the sidecar and the board start no process', async () => {
  await sidecar.waitForLog('finished');
  await session.waitForState('done', ({unseen}) => !unseen);
  const tty = await tmux.tmux('display', '-p', '-t', session.pane.id, '#{pane_tty}');
  const scanFile = path.join(sandbox.state, 'usage/started/current.json');
  const scan = JSON.parse(await waitFor(() => fs.existsSync(scanFile) && sandbox.read(scanFile)));
  // A turn is followed by checks for Ctrl-Z and by a usage scan, for up to 20 seconds. To spare that wait, the terminal
  // is made to look unused, and the scan to look done.
  const timer = setInterval(() => {
    fs.utimesSync(tty, 0, 0);
    fs.renameSync(sandbox.write('scan.json', {...scan, value: {atMs: Date.now()}}), scanFile);
  }, 500);
  await waitForFewStarts(0, 11_000).finally(() => clearInterval(timer));
});

test("when the helper dies and terminal-notifier refuses, a dialog in front gets the terminal's notification", async () => {
  mac.set({helper: 'dies', notifier: 'refuses'});
  await session.prompt([bash('touch unproven')]);
  const {text} = await sidecar.waitForLog("the terminal's notification");
  expect(text).toMatch(/^needs permission: .*as you are not looking at it$/);
});
