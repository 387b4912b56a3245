import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {killContainer} from '../support/processes.ts';
import {CLI, createSandbox} from '../support/sandbox.ts';
import {recordAlerts} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {codexBinary, prepareCodex} from './support/codex.ts';
import {bash, createGate} from './support/messages-api.ts';

function openSandbox(onTestFinished, options = {}) {
  const sandbox = createSandbox(options);
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}

/** A machine with a board on screen. Agents start from a shell, so that Ctrl-Z and `fg` work. */
async function openMachine(sandbox, env = {}) {
  const tmux = createTmux(sandbox);
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const board = await tmux.open([process.execPath, CLI], {width: 120});
  async function runInShell(command, project) {
    sandbox.write(`${project}/.git/HEAD`, 'ref: refs/heads/main');
    const pane = await tmux.open(['bash', '--norc'], {
      cwd: path.join(sandbox.home, project),
      env,
      height: 40,
    });
    await pane.type(`${command}\n`);
    return pane;
  }
  const rows = async () => (await sandbox.status()).sessions;
  const waitForRow = (holds) =>
    waitFor(
      async () => (await rows()).find(holds),
      async () => JSON.stringify(await rows(), null, 1),
    );
  return {tmux, board, runInShell, rows, waitForRow};
}

/** A row can tell of a dialog before the terminal shows it, and a dialog ignores keys in its first moments. */
async function pressUntilGone(pane, key, text) {
  await pane.waitForText(text);
  return waitFor(async () => {
    if (!(await pane.screen()).includes(text)) return true;
    await pane.press(key);
    return pane.waitForNoText(text, 2000).catch(() => false);
  }, pane.screen);
}

test.concurrent('Claude Code reads starting at the trust dialog, suspended after Ctrl-Z, and keeps its row throughout', async ({
  onTestFinished,
}) => {
  const sandbox = openSandbox(onTestFinished, {sidecar: true});
  const alerts = recordAlerts(sandbox);
  await sandbox.bellboard(['away']);
  const claude = await prepareClaude(sandbox);
  sandbox.write('.claude/.claude.json', {...JSON.parse(sandbox.read('.claude/.claude.json')), projects: {}});
  const {board, runInShell, rows, waitForRow} = await openMachine(sandbox, claude.env);
  const scriptGate = createGate();
  onTestFinished(() => scriptGate.open());
  await runInShell(
    `${claudeBinary()} -p '${claude.api.script([{text: 'Slow.', after: scriptGate}])}'`,
    'script',
  );
  await runInShell(`${claudeBinary()} mcp serve`, 'server');
  const stranger = await runInShell(
    `CLAUDE_CONFIG_DIR=${sandbox.root}/other ${claudeBinary()} --bare`,
    'other',
  );
  await waitFor(() => scriptGate.reached, stranger.screen);

  const pane = await runInShell(
    `${claudeBinary()} 'a task ${claude.api.script([bash('touch made')])}'`,
    'fresh',
  );
  await board.waitForText(/fresh +starting +\d+s +Not started yet/);
  const [starting, ...others] = await rows();
  expect(others).toEqual([]);
  expect(starting).toMatchObject({
    state: 'unknown',
    process: 'starting',
    terminal: expect.stringMatching(await pane.terminalName()),
  });

  await pressUntilGone(pane, 'Down', '❯ No, exit');
  await pressUntilGone(pane, 'Enter', 'Trust this folder?');
  const asking = await waitForRow(({requests}) => requests[0]?.status === 'open');
  expect(asking).toMatchObject({id: starting.id, number: starting.number, process: 'running'});
  await alerts.waitFor('fresh needs permission');

  await pressUntilGone(pane, 'C-z', 'Do you want to proceed?');
  await board.waitForText(/fresh +suspended/);
  expect(await rows()).toMatchObject([
    {state: 'unknown', process: 'suspended', requests: [{answerable: false}]},
  ]);
  await pane.type('fg\n');
  await board.waitForText(/fresh +approval/);
  expect(await rows()).toMatchObject([
    {since: asking.since, requests: [{id: asking.requests[0].id, status: 'open'}]},
  ]);
  expect((await alerts.titles()).filter((title) => title === 'fresh needs permission')).toHaveLength(1);
});

test.concurrent.for([
  ['with the daemon', ''],
  ['without the daemon', '--no-daemon'],
])(
  'Codex %s reads starting until it has a thread, keeps its number, and can be suspended',
  async ([, option], {onTestFinished}) => {
    const sandbox = openSandbox(onTestFinished, {sidecar: true});
    await prepareCodex(sandbox);
    const {board, runInShell, rows, waitForRow} = await openMachine(sandbox);
    fs.mkdirSync(`${sandbox.root}/other`);
    const stranger = await runInShell(
      `CODEX_HOME=${sandbox.root}/other ${codexBinary()} --no-daemon`,
      'other',
    );
    await runInShell(`${codexBinary()} app-server`, 'server');
    await stranger.waitForText('Sign in');

    const pane = await runInShell(`${codexBinary()} ${option}`, 'fresh');
    await board.waitForText(/fresh +starting/);
    const [starting, ...others] = await rows();
    expect(others).toEqual([]);
    expect(starting).toMatchObject({
      agent: 'codex',
      process: 'starting',
      terminal: expect.stringMatching(await pane.terminalName()),
    });

    await pressUntilGone(pane, 'Enter', 'Trust this folder?');
    await pane.waitForText('Hooks need review');
    expect(await rows()).toMatchObject([{number: starting.number}]);
    await pressUntilGone(pane, '2', '› 1.');
    await pressUntilGone(pane, 'Enter', 'Hooks need review');
    await waitForRow(({state, pid}) => state === 'idle' && pid === starting.pid);
    expect(await rows()).toMatchObject([{number: starting.number, process: 'running'}]);

    await pane.press('C-z');
    await board.waitForText(/fresh +suspended/);
    await pane.type('fg\n');
    await board.waitForText(/fresh +idle/);
  },
);

test.concurrent('the row of a session in a container goes when the container is killed', async ({
  onTestFinished,
}) => {
  const sandbox = openSandbox(onTestFinished);
  const claude = await prepareClaude(sandbox);
  const {tmux, board, rows} = await openMachine(sandbox);
  const container = ['unshare', '--pid', '--fork', '--mount-proc', '--kill-child'];
  const pane = await tmux.open([...container, claudeBinary()], {env: claude.env, cwd: sandbox.bin});
  await board.waitForText(/bin +idle/);
  expect(await rows()).toMatchObject([{pid: null}]);
  await killContainer(pane);
  await board.waitForNoText(/bin +idle/);
  expect(fs.existsSync(`${claude.home}/sessions/1.json`)).toBe(true);
  expect(await rows()).toEqual([]);
});
