import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {shellQuote} from '../../../src/core/text.ts';
import {isSuspended, processRef} from '../../../src/system/process/index.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {listProcesses} from '../../support/processes.ts';
import {CLI, createSandbox} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';
import {hideRealLock, startX11} from '../support/x11.ts';
import {createServer} from './support.ts';

const SECRET = 'made-up-token-4711';
const COMMAND = {command: `curl -H "Authorization: Bearer ${SECRET}" localhost`};
const OVER_SSH = {DISPLAY: '', DBUS_SESSION_BUS_ADDRESS: '', SSH_CONNECTION: '192.0.2.1 1 192.0.2.2 22'};

const desktop = createSandbox();
let x11;

beforeAll(async () => void (x11 = await startX11(desktop)));
afterAll(() => desktop.dispose());

async function atDesk() {
  const {DISPLAY, DBUS_SESSION_BUS_ADDRESS} = desktop.env;
  const sandbox = useSandbox({sidecar: true, env: {DISPLAY, DBUS_SESSION_BUS_ADDRESS}});
  hideRealLock(sandbox);
  await x11.banners.dismiss();
  await x11.press('shift');
  return {sandbox, sidecar: sidecarOf(sandbox)};
}

/** The arguments of every running process that this sandbox started. */
function commandLines(sandbox) {
  return listProcesses(sandbox.root).flatMap((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    } catch {
      return [];
    }
  });
}

/** Records the arguments of programs that exit too soon for a scan of /proc, and then runs the real ones. */
function recordArguments(sandbox) {
  const file = sandbox.write('arguments', '');
  for (const program of ['tmux', 'notify-send', 'gdbus', 'stdbuf']) {
    const script = `#!/bin/sh\necho ${program} "$@" >> '${file}'\nexec /usr/bin/${program} "$@"\n`;
    sandbox.write(path.join(sandbox.bin, program), script, 0o755);
  }
  return () => sandbox.read(file);
}

test("a command is in a banner and a tmux message, in no process's arguments, and gone after uninstall", async () => {
  const {sandbox, sidecar} = await atDesk();
  const recorded = recordArguments(sandbox);
  const server = createServer(sandbox);
  await server.newSession('work');
  const {pane, location} = await server.newWindow('work');
  const client = await server.attach('work', {SSH_TTY: '/dev/pts/9'});
  const env = {TMUX: location.env.TMUX, TMUX_PANE: pane};

  const {waiting} = await fakeClaude(sandbox, {pid: location.pid, env}).ask('Bash', COMMAND);
  await x11.banners.waitForCount(1);
  await waitFor(() => client.output().includes('Bearer'), sidecar.describe);

  const running = commandLines(sandbox).join('\n');
  expect(running).toContain('sidecar.cjs');
  expect(recorded()).toContain('source-file');
  expect(running + recorded()).not.toMatch(/Bearer|made-up-token/);

  // The banner shows before the sidecar has stored its id, and uninstall needs that id.
  const handles = path.join(sandbox.state, 'banners');
  await waitFor(
    () => fs.existsSync(handles) && fs.readdirSync(handles).some((name) => name.endsWith('.json')),
  );
  const pid = sidecar.pid();
  waiting.kill('SIGKILL');
  process.kill(pid, 'SIGKILL');
  await waitFor(() => !isAlive(pid));
  expect(await x11.banners.count()).toBe(1);
  await sandbox.bellboard(['uninstall', '--yes'], {env: OVER_SSH});
  await x11.banners.waitForCount(0);
  expect((await x11.banners.dismiss())[0].body).toContain(SECRET);
});

test('a prompt over SSH leaves banners on for the sessions at the desk, also after a restart', async () => {
  const {sandbox, sidecar} = await atDesk();
  const [local, remote] = [fakeClaude(sandbox), fakeClaude(sandbox, {project: 'api', env: OVER_SSH})];
  await local.prompt();
  const pid = await sidecar.waitForPid();
  await remote.prompt();
  const {waiting} = await local.ask();
  await x11.banners.waitForCount(1);

  waiting.kill('SIGTERM');
  local.setStatus('busy');
  await x11.banners.waitForCount(0);
  process.kill(pid, 'SIGKILL');
  await waitFor(() => !isAlive(pid));
  await remote.fail();
  await x11.banners.waitForCount(1);
});

test.each([
  ['Ctrl-Z', (pane) => pane.press('C-z')],
  ['SIGSTOP', (_pane, pid) => process.kill(pid, 'SIGSTOP')],
])('a board that is suspended by %s silences no alert', async (_, suspend) => {
  const sandbox = useSandbox({sidecar: true});
  const [sidecar, alerts] = [sidecarOf(sandbox), recordAlerts(sandbox)];
  const server = createServer(sandbox);
  const pane = await server.open(['sh', '-i'], {session: 'work'});
  const client = await server.attach('work');
  client.type(`node ${shellQuote(CLI)}\r`);
  await pane.waitForText('? keys');
  const boards = path.join(sandbox.state, 'boards');
  const pid = await waitFor(() => fs.existsSync(boards) && parseInt(fs.readdirSync(boards)[0]));
  await fakeClaude(sandbox, {project: 'watched'}).ask();
  await sidecar.waitForLog('looking at the board');

  await suspend(pane, pid);
  await waitFor(() => isSuspended(processRef(pid)));
  await fakeClaude(sandbox, {project: 'api'}).ask();

  await waitFor(() => alerts.all().length > 0, sidecar.describe, 10_000);
});
