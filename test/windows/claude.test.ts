import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {sendAnswer} from '../../src/approvals/answers.ts';
import {sendReply} from '../../src/approvals/replies.ts';
import {prepareClaude} from '../e2e/support/claude.ts';
import {call} from '../e2e/support/messages-api.ts';
import {CLAUDE_SETTINGS, DATA} from '../support/install.ts';
import {CLI} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {isAlive} from '../support/sidecar.ts';
import {aStatusInput} from '../support/usage.ts';
import {GIT_BASH, startClaude} from './support/agents.ts';
import {watchRows} from './support/board.ts';
import {waitFor} from '../support/wait.ts';
import {openConsole} from './support/console.ts';

const isAsking = ({requests}) => requests[0]?.status === 'open';
const toolsOffered = (api) => api.requests[0].tools.map(({name}) => name);
const failedHooks = (session) => session.hookResults().filter(({outcome}) => outcome === 'error');

test('without Git Bash: setup, an approval on the board, a killed agent and uninstall', async () => {
  const sandbox = enterSandbox({homeName: "O'Neil (x) & José"});
  const claude = await prepareClaude(sandbox);
  const original = sandbox.read(CLAUDE_SETTINGS);
  const setup = await sandbox.bellboard(['setup', '--yes', '--statusline']);
  expect(`${setup.stdout} ${setup.stderr}`.replace(/\s+/g, ' ')).toContain('the status line needs Git Bash');
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe(original);
  expect((await sandbox.bellboard(['setup', '--yes'])).exitCode).toBe(0);

  const session = startClaude(sandbox, claude);
  const {waitForRow, waitForNoRows} = watchRows(session.describe);
  const file = path.join(session.cwd, 'note.txt');
  session.prompt([call('Write', {file_path: file, content: 'approved'}), 'Written.']);
  const board = await openConsole(sandbox, [process.execPath, CLI]);
  await waitForRow(isAsking);
  await board.waitForText('note.txt');
  expect(fs.existsSync(file)).toBe(false);
  // The board ignores a key that comes too soon after a request appears, or after another key.
  await expect
    .poll(() => fs.existsSync(file) || board.type('y'), {interval: 3000, timeout: 120_000})
    .toBe(true);
  await waitForRow(({state, detail}) => state === 'done' && detail === 'Written.');
  expect(toolsOffered(claude.api)).toContain('PowerShell');
  expect(toolsOffered(claude.api)).not.toContain('Bash');
  expect(failedHooks(session)).toEqual([]);

  session.kill();
  await waitForNoRows();
  board.kill();
  const launcher = path.join(sandbox.home, DATA, 'bin/bellboard.cjs');
  expect((await sandbox.bellboard(['uninstall', '--yes'])).exitCode).toBe(0);
  expect([sandbox.read(CLAUDE_SETTINGS), fs.existsSync(launcher)]).toEqual([original, false]);
});

test('with Git Bash: the status line runs, a denial arrives, and hooks stay silent once bellboard is deleted', async () => {
  const sandbox = enterSandbox({homeName: 'Ann Lee', env: {CLAUDE_CODE_GIT_BASH_PATH: GIT_BASH}});
  const claude = await prepareClaude(sandbox);
  expect((await sandbox.bellboard(['setup', '--yes', '--statusline'])).exitCode).toBe(0);
  const {command} = JSON.parse(sandbox.read(CLAUDE_SETTINGS)).statusLine;
  const line = await sandbox.run(GIT_BASH.replace('bin', String.raw`usr\bin`), ['-c', command], {
    input: aStatusInput(),
    timeout: 60_000,
  });
  expect(line.stdout, line.stderr).toContain('Opus 5.6');

  const session = startClaude(sandbox, claude);
  const {waitForRow} = watchRows(session.describe);
  const file = path.join(session.cwd, 'note.txt');
  session.prompt([call('Write', {file_path: file, content: 'denied'})]);
  const {label, requests} = await waitForRow(isAsking);
  sendAnswer(label, requests[0], {decision: 'deny', message: 'Not that file.'}, 'test');
  await waitForRow(({state}) => state === 'done');
  expect([claude.api.received('Not that file.'), fs.existsSync(file)]).toEqual([true, false]);
  expect(toolsOffered(claude.api)).toContain('Bash');

  fs.rmSync(path.join(sandbox.home, DATA), {recursive: true, maxRetries: 20});
  session.prompt(['Still here.']);
  await session.waitForMessage(({result}) => result === 'Still here.');
  expect(failedHooks(session)).toEqual([]);
});

test('a reply starts a turn, and a stop ends the PowerShell command that runs', async () => {
  const sandbox = enterSandbox();
  sandbox.configure({alerts: {events: {riskyCommand: true}}});
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes', '--reply'], {reject: true});
  // The plugin listens only in a terminal, where Wine cannot run Claude Code.
  const folder = path.join(claude.home, 'skills/bellboard');
  for (const name of fs.readdirSync(folder, {recursive: true}).filter((each) => /\.m?js$/.test(each))) {
    const file = path.join(folder, name);
    sandbox.write(file, sandbox.read(file).replace(/\w+\.isInteractive/, 'true'));
  }

  const session = startClaude(sandbox, claude);
  const {waitForRow} = watchRows(session.describe);
  session.prompt(['Ready.']);
  const ready = await waitForRow(({state, whyNoReply}) => state === 'done' && whyNoReply === null);
  const pidFile = sandbox.write('proj/pid.txt', '');
  const command = 'Set-Content pid.txt $PID; Start-Sleep 600; Remove-Item -Recurse -Force build';
  const text = `go on ${claude.api.script([call('PowerShell', {command, timeout: 600_000})])}`;
  const id = sendReply(ready, {kind: 'text', text}, 'test');
  await waitForRow(({replies}) => replies.some((reply) => reply.id === id && reply.status === 'delivered'));

  const asking = await waitForRow(isAsking);
  expect(asking.requests[0]).toMatchObject({tool: 'PowerShell', summary: expect.stringContaining('pid.txt')});
  expect(asking.events.map(({kind}) => kind)).toContain('riskyCommand');
  sendAnswer(asking.label, asking.requests[0], {decision: 'allow'}, 'test');
  const pid = await waitFor(() => Number(sandbox.read(pidFile)), session.describe);
  sandbox.onDispose(() => isAlive(pid) && process.kill(pid));
  sendReply(await waitForRow(({state}) => state === 'working'), {kind: 'stop'}, 'test');
  await waitFor(() => !isAlive(pid), session.describe);
  await waitForRow(({state}) => state === 'idle');
});
