// Our plugin runs inside Pi, which must work as before whatever happens to bellboard.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {anotherBuild, DATA, doctorProblems} from '../support/install.ts';
import {createSandbox} from '../support/sandbox.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {preparePi} from './support/pi.ts';
import {mountStateDisk} from './support/state-disk.ts';

test.concurrent('Pi goes on across /new, an upgrade, and a damaged or deleted bellboard', async ({
  onTestFinished,
}) => {
  const sandbox = createSandbox();
  onTestFinished(() => sandbox.dispose());
  const pi = await preparePi(sandbox);
  const setUp = (cli) => sandbox.run(process.execPath, [cli, 'setup', '--yes'], {reject: true});
  await setUp(anotherBuild(sandbox, 1000));
  const session = await pi.start(createTmux(sandbox));
  const stream = startStream(sandbox);
  let turns = 0;

  /** Runs a turn whose dialog is answered by `answer`. */
  async function work(answer) {
    const file = `made-${++turns}`;
    await session.prompt([pi.shell(`touch ${file}`), `Turn ${turns} is over.`]);
    await session.pane.waitForText('Run this command?');
    await answer(`touch ${file}`);
    expect(await session.pane.waitForText(`Turn ${turns} is over.`)).not.toMatch(/error|fail|ENO|EROFS/i);
    expect(fs.existsSync(path.join(session.cwd, file))).toBe(true);
  }
  const inTerminal = () => session.pane.press('Enter');
  async function onBoard(command) {
    const {requests} = await stream.sessionWhere((row) => row.requests[0]?.summary === command);
    expect(requests).toHaveLength(1);
    expect(await stream.answer(requests[0].id, {decision: 'allow'})).toBe('sent');
  }
  async function renew(command, confirmation) {
    await session.submit(command);
    await session.pane.waitForText(confirmation);
  }
  /** The notice of an earlier reload is gone after `/new`. */
  async function reload() {
    await renew('/new', 'New session started');
    await renew('/reload', 'Reloaded');
  }

  const {id} = await stream.sessionWhere(({state}) => state === 'idle');
  await setUp(anotherBuild(sandbox, 2000));
  await reload();
  await work(onBoard);
  await stream.sessionWhere((row) => row.id === id && row.state === 'done');
  expect(await doctorProblems(sandbox)).not.toContain('Pi:');

  await setUp(anotherBuild(sandbox, 3000));
  const code = path.join(JSON.parse(sandbox.read(`${DATA}/installed.json`)).folder, 'plugin-pi.cjs');
  fs.truncateSync(code, fs.statSync(code).size >> 1);
  await reload();
  await work(inTerminal);
  expect(await doctorProblems(sandbox)).toContain("fault Pi: The plugin's code is missing");

  await setUp(anotherBuild(sandbox, 4000));
  await reload();
  await work(onBoard);
  await stream.sessionWhere(({state}) => state === 'done');
  stream.child.kill('SIGKILL');
  await stream.child;
  for (const folder of [DATA, sandbox.state])
    fs.rmSync(path.resolve(sandbox.home, folder), {recursive: true});
  await work(inTerminal);
  expect(await pi.exec(['It starts.'])).toMatchObject({stdout: 'It starts.', stderr: '', exitCode: 0});
  expect(fs.existsSync(sandbox.state)).toBe(false);
});

test.concurrent('Pi goes on while the disk is full or read-only, and its row recovers', async ({
  onTestFinished,
}) => {
  const sandbox = createSandbox();
  onTestFinished(() => sandbox.dispose());
  const onDisk = await mountStateDisk(sandbox);
  const pi = await preparePi(sandbox);
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const session = await pi.start(createTmux(sandbox));
  await session.waitForState('idle');

  await onDisk('! cat /dev/zero >"$DISK/filler"');
  await session.prompt([pi.shell('touch made'), 'It is made.']);
  await session.waitForState('approval');

  await onDisk('rm "$DISK/filler"; until mount -o remount,bind,ro "$DISK"; do :; done');
  await session.pane.press('Enter');
  expect(await session.pane.waitForText('It is made.')).not.toMatch(/error|fail|ENO|EROFS/i);
  await session.waitForState('unknown');

  await onDisk('mount -o remount,bind,rw "$DISK"');
  await session.waitForState('done');
});
