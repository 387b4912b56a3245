// What only OpenCode has. The scenarios that all agents share are in `agents/`.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {startBoard} from '../support/board.ts';
import {DATA} from '../support/install.ts';
import {CLI, createSandbox} from '../support/sandbox.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareOpenCode} from './support/opencode.ts';
import {NODE_22} from './support/programs.ts';
import {mountStateDisk} from './support/state-disk.ts';

test.concurrent('a session of OpenCode 2 has one row, whichever terminals show it', async ({
  onTestFinished,
}) => {
  const sandbox = createSandbox();
  onTestFinished(() => sandbox.dispose());
  const [opencode, tmux] = [await prepareOpenCode(sandbox), createTmux(sandbox)];
  const first = await opencode.start(tmux);
  await first.prompt([opencode.shell('touch made'), 'It is made.']);
  await first.pane.waitForText('Permission required');

  // The open terminal loads the plugin, which finds the request.
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const stream = startStream(sandbox);
  const asking = await stream.sessionWhere(({requests}) => requests[0]?.status === 'open');
  expect(asking.requests[0].body).toEqual({type: 'command', command: 'touch made'});

  await first.pane.press('C-x', 'n');
  await stream.sessionWhere(({conversationId}) => conversationId === null);
  expect(stream.sessions().find(({id}) => id === asking.id)).toMatchObject({
    state: 'approval',
    episode: asking.episode,
  });
  const {number} = (await sandbox.status()).sessions.find(({id}) => id === asking.id);
  await sandbox.bellboard(['jump', String(number)]);
  await first.pane.waitForText('Permission required');
  await waitFor(() => stream.sessions().length === 1);

  const second = await opencode.start(tmux, {
    args: ['-s', asking.conversationId],
    ready: /Permission required/,
  });
  const reports = path.join(sandbox.state, 'live/opencode');
  const countAsking = () =>
    fs
      .readdirSync(reports)
      .filter(
        (name) => name.endsWith('.json') && sandbox.read(path.join(reports, name)).includes('touch made'),
      ).length;
  await waitFor(() => countAsking() === 2);
  expect(await sandbox.status()).toMatchObject({sessions: [{state: 'approval'}], unattended: 0});

  process.kill(first.pid, 'SIGKILL');
  const {requests} = await stream.sessionWhere(
    (row) => row.id.includes(`-${second.pid}-`) && row.requests[0],
  );
  expect(await stream.answer(requests[0].id, {decision: 'allow'})).toBe('sent');
  await stream.sessionWhere(({state, detail}) => state === 'done' && detail === 'It is made.');
  expect((await sandbox.status()).closed).toEqual([]);
});

test.concurrent.for([1, 2])(
  'OpenCode %i goes on with a read-only state folder, and with bellboard deleted',
  async (version, {onTestFinished}) => {
    const sandbox = createSandbox();
    onTestFinished(() => sandbox.dispose());
    const onDisk = await mountStateDisk(sandbox);
    const opencode = await prepareOpenCode(sandbox, {version});
    await sandbox.bellboard(['setup', '--yes'], {reject: true});
    await onDisk('until mount -o remount,bind,ro "$DISK"; do :; done');
    const session = await opencode.start(createTmux(sandbox));

    async function work(file) {
      await session.pane.waitForNoText(/esc (again to )?interrupt/);
      await session.prompt([opencode.shell(`touch ${file}`), `The file ${file} is made.`]);
      // Version 1 loads much of its code on the first prompt, which is slow on a busy machine.
      const isAsking = async () => (await session.pane.screen()).includes('Permission required');
      await waitFor(isAsking, session.pane.screen, 90_000);
      await waitFor(async () => {
        await session.pane.press('Enter');
        return session.pane.waitForNoText('Permission required', 700).catch(() => false);
      });
      expect(await session.pane.waitForText(`${file} is made.`)).not.toMatch(/error|fail|ENO|EROFS/i);
      expect(fs.existsSync(path.join(session.cwd, file))).toBe(true);
    }

    await work('one');
    await onDisk('mount -o remount,bind,rw "$DISK"');
    await session.waitForState('done');
    fs.rmSync(path.resolve(sandbox.home, DATA), {recursive: true});
    fs.unlinkSync(sandbox.state);
    await work('two');
    expect(fs.existsSync(sandbox.state)).toBe(false);
  },
);

test.for([1, 2])(
  "OpenCode %i's database gives a closed conversation without its undone turn, and the usage that no terminal saw",
  {timeout: 300_000},
  async (version, {onTestFinished}) => {
    const sandbox = createSandbox();
    onTestFinished(() => sandbox.dispose());
    const [opencode, tmux] = [await prepareOpenCode(sandbox, {version}), createTmux(sandbox)];
    await opencode.exec(['This was before setup.']);
    opencode.api.sent.length = 0;
    await sandbox.bellboard(['setup', '--yes'], {reject: true});
    const closed = await opencode.start(tmux, {project: 'other'});
    await closed.prompt(['Remember the otter.']);
    await waitFor(async () => (await closed.row())?.state === 'done', closed.pane.screen, 90_000);
    await closed.prompt(['Forget the heron.']);
    const live = await startBoard(tmux, {width: 140});
    await waitFor(async () => (await closed.row()).detail === 'Forget the heron.', closed.pane.screen);
    await closed.pane.waitForNoText(/esc (again to )?interrupt/);
    // These keys are `/undo` and `/redo`.
    for (const key of ['u', 'r', 'u']) {
      await closed.pane.press('C-x', key);
      await (key === 'u' ? closed.pane.waitForText('reverted') : closed.pane.waitForNoText('reverted'));
      await (key === 'u' ? live.waitForNoText('the heron') : live.waitForText('the heron'));
    }
    await live.waitForText('Remember the otter.');
    await tmux.tmux('kill-pane', '-t', live.id);
    process.kill(closed.pid, 'SIGKILL');
    sandbox.write('.local/share/opencode/opencode-damaged.db', 'This is no database.');

    const withSqlite = await tmux.open([NODE_22, CLI], {width: 140});
    await withSqlite.waitForText(/closed \(1\)[^]*\? keys/);
    await withSqlite.press('Down');
    expect(await withSqlite.waitForText('Remember the otter.')).not.toMatch(/Warning|heron/);
    await tmux.tmux('kill-pane', '-t', withSqlite.id);

    await opencode.exec([opencode.subagent(['The subagent ends.']), 'The script is done.']);
    const logs = path.join(sandbox.home, '.local/share/opencode/log');
    const readLogs = () => fs.readdirSync(logs).map((name) => sandbox.read(path.join(logs, name)));
    const countLoads = () => readLogs().join().split(`bootstrapping directory=${closed.cwd}`).length - 1;
    const loads = countLoads();
    expect(loads > 0).toBe(version === 1);
    await opencode.start(tmux);
    const readUsage = async () => JSON.parse((await sandbox.bellboard(['usage', '--all', '--json'])).stdout);
    await expect
      .poll(readUsage, {timeout: 90_000, interval: 1000})
      .toMatchObject({totals: opencode.api.totals(['turn']), sessions: [{}, {}]});

    // This board asks the open terminal, which must not load the closed session's project for that.
    const board = await startBoard(tmux, {width: 140});
    await board.waitForText(/idle[^]*closed \(1\)/);
    await board.press('G');
    expect(await board.waitForText('Remember the otter.')).not.toContain('heron');
    expect(countLoads()).toBe(loads);
  },
);
