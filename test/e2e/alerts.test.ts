import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {pressAfterReading} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI, createSandbox} from '../support/sandbox.ts';
import {sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {bash, call, createGate} from './support/messages-api.ts';
import {startX11} from './support/x11.ts';

// One desk for all steps: Claude Code in tmux in one xterm, and another xterm to turn to.
let sandbox, x11, tmux, api, session, sidecar, own, other;

beforeAll(async () => {
  sandbox = createSandbox({sidecar: true});
  sidecar = sidecarOf(sandbox);
  x11 = await startX11(sandbox);
  const claude = await prepareClaude(sandbox);
  api = claude.api;
  await sandbox.bellboard(['setup', '--yes']);
  tmux = createTmux(sandbox);
  session = await claude.start(tmux, {project: 'billing', session: 'work'});
  other = await x11.xterm();
  own = await x11.xterm(['tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'work']);
  await waitFor(() => tmux.tmux('list-clients'));
  await x11.press('shift');
});

afterAll(() => sandbox.dispose());

/** Gives the log's lines from now on, and a way to wait for one. */
function followLog() {
  const start = sidecar.log().length;
  const lines = () =>
    sidecar
      .log()
      .slice(start)
      .filter(({kind}) => kind !== 'fault')
      .map(({text}) => text);
  return {
    lines,
    until: (wanted) => waitFor(() => lines().some((line) => line.includes(wanted)), sidecar.describe),
  };
}

/** Approves the open dialog in the terminal, and waits for the turn's end. */
async function approve(file) {
  await session.pane.waitForText('Do you want to proceed?');
  // Claude Code ignores keys for a moment after a dialog appears.
  await waitFor(async () => {
    await session.pane.press('Enter');
    return fs.existsSync(path.join(session.cwd, file));
  }, session.pane.screen);
  await session.waitForState('done');
}

test('a prompt is silent while watched, raised on leaving, and withdrawn on answering', async () => {
  const log = followLog();
  await session.prompt([bash('touch watched')]);
  await log.until('needs permission: silent, as you are looking at it');
  expect(await x11.banners.count()).toBe(0);

  await other.activate();
  await x11.banners.waitForCount(1);
  await approve('watched');
  await x11.banners.waitForCount(0);
  await log.until('finished');
  // This line comes when the desktop confirms, which may be after the turn has finished.
  await log.until('needs permission: withdrawn, as it no longer waits');
  expect(log.lines().filter((line) => !/sound|withdrawn/.test(line))).toEqual([
    'needs permission: silent, as you are looking at it',
    expect.stringMatching(/^needs permission: banner \(dunst.*\), as you are not looking at it$/),
    'finished: silent, as the turn took under 30 seconds',
  ]);
  expect(await x11.banners.dismiss()).toMatchObject([
    {title: 'billing needs permission', body: 'Bash: touch watched'},
  ]);
});

test('a result is seen once its own terminal has the focus', async () => {
  expect((await session.row()).unseen).toBe(true);
  await own.activate();
  await x11.press('shift');
  await session.waitForState('done', ({unseen}) => !unseen);
});

test('a prompt in a hidden tmux window gives one banner, as text, and a click jumps there', async () => {
  const [log, gate] = [followLog(), createGate()];
  await session.prompt([{...bash(`touch '<b>#[x]&"'`), after: gate}]);
  await waitFor(() => gate.reached);
  await tmux.tmux('new-window', '-t', 'work', 'sleep 3600');
  gate.open();
  await x11.banners.waitForCount(1);

  await other.activate();
  await x11.banners.click();
  await waitFor(async () => (await x11.front()) === own.id, sidecar.describe);
  await waitFor(
    async () => (await tmux.tmux('list-clients', '-F', '#{pane_id}')) === session.pane.id,
    sidecar.describe,
  );
  await approve('<b>#[x]&"');
  expect(log.lines().filter((line) => line.includes('banner'))).toHaveLength(1);
  const [{body}] = await x11.banners.dismiss();
  expect(body).toBe(`Bash: touch '&lt;b&gt;#[x]&amp;"'`);
});

test('with a focus probe that fails, a prompt in the front pane is alerted; `jump` finds it', async () => {
  const broken = sandbox.write(path.join(sandbox.bin, 'xdotool'), '#!/bin/sh\nexit 1\n', 0o755);
  await session.prompt([bash('touch unproven')]);
  await x11.banners.waitForCount(1).finally(() => fs.rmSync(broken));

  await other.activate();
  expect(await sandbox.bellboard(['jump'])).toMatchObject({exitCode: 0});
  expect(await x11.front()).toBe(own.id);
  await approve('unproven');
  await x11.banners.waitForCount(0);
});

/** Has a background subagent ask to create that file, and waits for its request. */
async function askFromSubagent(file, andThen = '') {
  const prompt = `work on ${api.script([bash(`touch ${file}${andThen}`)])}`;
  await session.prompt([
    call('Agent', {description: 'A subagent', prompt, subagent_type: 'general-purpose'}),
  ]);
  return session.waitForState('approval', ({requests}) => requests.length > 0);
}

const isHeld = (id) => {
  const file = path.join(sandbox.state, 'live/holds/current.json');
  return fs.existsSync(file) && JSON.parse(sandbox.read(file)).value.verdicts[id];
};

test("a background subagent's request is held for a board in front, and answered there", async () => {
  const board = await tmux.open([process.execPath, CLI], {session: 'board'});
  await board.waitForText('billing');
  await x11.xterm(['tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'board']);
  await waitFor(() => tmux.tmux('list-clients', '-t', 'board'));
  const {requests} = await askFromSubagent('from-board', '; until [ -e go ]; do sleep 0.1; done');
  await waitFor(() => isHeld(requests[0].id), sidecar.describe);
  await board.waitForText('touch from-board');
  expect(await session.pane.screen()).not.toContain('Do you want to proceed?');

  await pressAfterReading(board, 'y');
  await waitFor(() => fs.existsSync(path.join(session.cwd, 'from-board')), board.screen);
  // Nobody is needed while the command runs.
  await session.waitForState('background');
  fs.writeFileSync(path.join(session.cwd, 'go'), '');
  await session.waitForState('done');
  await board.press('q');
});

test.each(['jump', 'back'])(
  'it is held while the user is away, and its dialog appears on `%s`',
  async (command) => {
    await other.activate();
    await sandbox.bellboard(['away']);
    const {requests} = await askFromSubagent(`on-${command}`);
    await waitFor(() => isHeld(requests[0].id), sidecar.describe);
    expect(await session.pane.screen()).not.toContain('Do you want to proceed?');
    await sandbox.bellboard([command]);
    await approve(`on-${command}`);
  },
);

test('the active pane of a detached tmux session is not being watched', async () => {
  await own.activate();
  await tmux.tmux('detach-client', '-s', 'work');
  await session.prompt([bash('touch detached')]);
  await waitFor(
    async () => (await x11.banners.dismiss()).some(({body}) => body === 'Bash: touch detached'),
    sidecar.describe,
  );
});

test('a pane that was opened over SSH gives banners once it is attached at the desk', async () => {
  await x11.banners.dismiss();
  const pane = await tmux.open(['sleep', '3600'], {session: 'from-ssh'});
  await x11.xterm(['tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'from-ssh']);
  await waitFor(() => tmux.tmux('list-clients', '-t', 'from-ssh'));
  const stale = {DISPLAY: '', SSH_CONNECTION: '192.0.2.1 1 192.0.2.2 22'};
  const env = {...stale, TMUX: `${tmux.socket},1,0`, TMUX_PANE: pane.id};
  const claude = fakeClaude(sandbox, {project: 'lunch', pid: await pane.pid(), env});
  const windows = path.join(sandbox.state, 'windows');
  const client = await tmux.tmux('list-clients', '-t', 'from-ssh', '-F', '#{client_pid}');
  // Only a prompt that was typed here, and that the sidecar sees at once, teaches it anything.
  await waitFor(async () => {
    await sandbox.run('xdotool', ['key', 'shift']);
    await claude.prompt();
    return fs.existsSync(path.join(windows, `${client}.json`));
  }, sidecar.describe);

  await other.activate();
  await claude.fail();
  await waitFor(
    async () => (await x11.banners.dismiss()).some(({title}) => title === 'lunch stopped with an error'),
    sidecar.describe,
  );
});
