import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, describe, expect, test} from 'vitest';
import {pressAfterReading} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {aServerMessage, aSharedSession} from '../support/fake-host.ts';
import {CLI, createSandbox} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {bash} from './support/messages-api.ts';
import {installBellboard, startSshd} from './support/sshd.ts';

const SSH_CONFIG = `
  Host stranger
    User stranger
  Host new
    UserKnownHostsFile /dev/null
  Host devbox
    RequestTTY force
    RemoteCommand exit 3`;

const RECORD_ALERTS = {command: 'cat >> "$HOME/alerts"', away: {need: ['command'], done: []}};

async function recordAlerts(sandbox) {
  sandbox.configure({alerts: RECORD_ALERTS});
  sandbox.write('alerts', '');
  await sandbox.bellboard(['away']);
}

describe('a desk and a host, through sshd', () => {
  const desk = createSandbox({sidecar: true});
  const remote = createSandbox({sidecar: true});
  const remoteTmux = createTmux(remote);
  let wire, claude, session, board;

  const exists = (name) => fs.existsSync(path.join(session.cwd, name));
  const rowWhere = (holds) =>
    waitFor(
      async () => (await desk.status()).sessions.find(holds),
      async () => JSON.stringify(await desk.status()),
    );

  async function askToTouch(name) {
    await session.prompt([bash(`touch ${name}`)]);
    // The row shows the command before the request has arrived. Only the request has the dollar sign.
    await board.waitForText(`$ touch ${name}`);
  }

  async function decide(key, isDone) {
    await pressAfterReading(board, key);
    await waitFor(isDone, board.screen);
  }

  beforeAll(async () => {
    wire = await startSshd(desk, remote, {config: SSH_CONFIG});
    claude = await prepareClaude(remote);
    await Promise.all([desk, remote].map(recordAlerts));
    await remote.bellboard(['setup', '--yes']);
    session = await claude.start(remoteTmux, {project: 'infra'});
  });

  afterAll(async () => {
    await desk.dispose();
    await remote.dispose();
  });

  test.each([
    ['stranger', 'The login failed.'],
    ['new', 'Its host key is not known yet.'],
    ['devbox', 'bellboard is not on the PATH'],
  ])('adding %s explains: %s', async (name, explanation) => {
    const {exitCode, stderr} = await desk.bellboard(['hosts', 'add', name]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(explanation)]);
  });

  test('its session is on every board, over one shared connection', async () => {
    installBellboard(remote);
    expect((await desk.bellboard(['hosts', 'add', 'devbox'])).stdout).toContain('has 1 session now');
    const tmux = createTmux(desk);
    const second = await tmux.open([process.execPath, CLI]);
    await second.waitForText(/infra @devbox +idle/);
    board = await tmux.open([process.execPath, CLI]);
    await board.waitForText(/infra @devbox +idle/);
    await second.press('q');
    expect(await rowWhere(Boolean)).toMatchObject({host: 'devbox', agent: 'claude', pid: null});
    // The other one is the open board's, for the conversation that it shows.
    await waitFor(() => wire.connections() === 2);
  });

  test('a request alerts at the desk alone, and is allowed from there', async () => {
    await askToTouch('allowed');
    await waitFor(() => desk.read('alerts').includes('infra @devbox'));
    await decide('y', () => exists('allowed'));
    await rowWhere(({state}) => state === 'done');
    expect(remote.read('alerts')).toBe('');
  });

  test('a request is denied from the desk', async () => {
    await askToTouch('denied');
    await decide('n', async () => (await session.row()).state !== 'approval');
    await rowWhere(({state}) => state === 'done');
    expect(exists('denied')).toBe(false);
  });

  test('with the link killed mid-request, the host alerts by itself, and no answer is queued', async () => {
    await askToTouch('later');
    wire.cut();
    await board.waitForText(/infra @devbox +unreachable/);
    await board.press('y');
    await waitFor(() => remote.read('alerts').includes('touch later'));

    wire.mend();
    await rowWhere(({requests}) => requests[0]?.answerable);
    expect(exists('later')).toBe(false);
    await decide('y', () => exists('later'));
    await rowWhere(({state}) => state === 'done');
  });

  test('a stream that Claude Code starts refuses answers', async () => {
    remote.write(
      'order',
      `${JSON.stringify({version: 1, type: 'answer', request: 'r', answer: {decision: 'allow'}})}\n`,
    );
    await session.prompt([bash('bellboard stream <~/order')]);
    await board.waitForText('$ bellboard stream <~/order');
    await decide('y', () => claude.api.received('outcome'));
    expect(claude.api.received(String.raw`"outcome\":\"refused`)).toBe(true);
    await rowWhere(({state}) => state === 'done');
  });

  test("a jump opens the session's pane over SSH", async () => {
    await remoteTmux.tmux('new-window', '-t', 's1:', 'sleep 600');
    await remoteTmux.open(['sleep', '600']);
    await board.press('Enter');
    await waitFor(
      async () => (await remoteTmux.tmux('list-clients', '-F', '#{pane_id}')) === session.pane.id,
      board.screen,
    );
    await rowWhere(({unseen}) => !unseen);
  });

  test.each([
    ['garbage', 'cat "$HOME/snapshot"; head -c 100000 /bin/sh; cat', 'not part of a bellboard stream'],
    ['an endless line', 'cat "$HOME/snapshot" /dev/zero', 'longer than the limit'],
    ['a flood', 'cat "$HOME/snapshot"; yes "$(cat "$HOME/heartbeat")"', 'far more'],
    ['a flood of errors', 'cat "$HOME/snapshot"; yes >&2', 'far more'],
  ])('a host that sends %s is cut off, and the other goes on', async (title, script, reason) => {
    const name = title.replaceAll(' ', '-');
    remote.write('snapshot', aServerMessage('snapshot', {sessions: [aSharedSession({state: 'done'})]}));
    remote.write('heartbeat', aServerMessage('heartbeat'));
    const command = ['ssh', name, 'sh', remote.write(name, script)];
    desk.configure({alerts: RECORD_ALERTS, hosts: {devbox: {}, [name]: {command}}});
    const list = async () => (await desk.bellboard(['hosts', 'list'])).stdout;
    const report = await waitFor(
      async () => (await list()).match(`[^]*@${name} +unreachable.*${reason}`),
      list,
    );
    expect(report[0]).toMatch(/@devbox +connected/);
  });
});

test("a container that shares the agent's folder never takes this machine's sessions for dead", async () => {
  const sandbox = useSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  const container = ['--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const {stdout} = await sandbox.run('unshare', [...container, process.execPath, CLI, 'stream'], {input: ''});
  expect(JSON.parse(stdout).sessions).toMatchObject([{state: 'working'}]);
  expect((await sandbox.status()).sessions).toMatchObject([{state: 'working', pid: claude.pid}]);
  expect(fs.readdirSync(path.join(sandbox.state, 'sessions/claude'))).toHaveLength(1);
});
