import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {preloading} from '../faults/support.ts';
import {startBoard} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {anotherBuild, registeredCommand} from '../support/install.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';

test('kill -9 of board and sidecar at random moments loses no alert, number or setting, and approves nothing', async () => {
  const sandbox = useSandbox({sidecar: true});
  const [alerts, sidecar, tmux] = [recordAlerts(sandbox), sidecarOf(sandbox), createTmux(sandbox)];
  const settings = sandbox.read('.config/bellboard/config.json');
  const {decision} = await fakeClaude(sandbox, {project: 'asking'}).ask();
  // It gets its number now. Sessions that are found together are numbered by their pids as text.
  await sandbox.status();
  // The server must outlive the boards.
  await tmux.open(['sleep', '3600']);
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(400), fc.nat(200))), {seed: 9, numRuns: 6});

  let killed;
  for (const [round, [boardMs, sidecarMs]] of moments.entries()) {
    const boardPid = await (await tmux.open([process.execPath, CLI])).pid();
    const failing = fakeClaude(sandbox, {project: `failing-${round}`}).fail();
    const boardKilled = pause(boardMs).then(() => process.kill(boardPid, 'SIGKILL'));
    await failing;
    killed = await sidecar.waitForPid(killed);
    await pause(sidecarMs);
    process.kill(killed, 'SIGKILL');
    await boardKilled;
  }

  for (const round of moments.keys()) await alerts.waitFor(`failing-${round} stopped with an error`);
  const {sessions} = await sandbox.status();
  expect(sessions[0]).toMatchObject({project: 'asking', number: 1, requests: [{answerable: true}]});
  expect(new Set(sessions.map(({number}) => number)).size).toBe(moments.length + 1);
  expect(sandbox.read('.config/bellboard/config.json')).toBe(settings);
  await (await startBoard(tmux)).decide('n', /Sent to|asking +working/);
  expect(await decision).toMatchObject({behavior: 'deny'});
});

// The clock moves by the hours in the file `offset`, and no timer notices.
const MOVABLE_CLOCK = `
  const {now} = Date;
  Date.now = () => now() + 3_600_000 * Number(fs.readFileSync(process.env.HOME + '/offset', 'utf8'));`;

test.each([
  ['a night asleep', 9],
  ['a clock set back', -9],
])('after %s, an open request is undecided, and can still be answered', async (_name, hours) => {
  const sandbox = useSandbox();
  sandbox.write('offset', '0');
  const env = preloading(sandbox, MOVABLE_CLOCK);
  const {waiting, decision} = await fakeClaude(sandbox, {env}).ask();
  const board = await startBoard(createTmux(sandbox), {env});
  await board.waitForText('npm test');

  // tmux wakes a pane's process that was stopped, so the board only sees the clock move.
  process.kill(waiting.pid, 'SIGSTOP');
  fs.renameSync(sandbox.write('offset.new', String(hours)), `${sandbox.home}/offset`);
  process.kill(waiting.pid, 'SIGCONT');

  await board.decide('n', /Sent to|proj +working/);
  expect(await decision).toMatchObject({behavior: 'deny'});
});

test('after an upgrade, the new sidecar repeats no alert, and the old hook still takes its answer', async () => {
  const sandbox = useSandbox({sidecar: true});
  const [alerts, sidecar, claude] = [recordAlerts(sandbox), sidecarOf(sandbox), fakeClaude(sandbox)];
  await sandbox.bellboard(['setup', '--yes']);
  const runHook = (session, event, fields) =>
    sandbox.run('sh', ['-c', registeredCommand(sandbox, event)], {
      input: JSON.stringify(session.payload(event, fields)),
      env: session.hookEnv,
    });
  claude.setStatus('waiting', {waitingFor: 'permission prompt'});
  const waiting = runHook(claude, 'PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'make'}});
  await alerts.waitFor('proj needs permission');
  const oldPid = sidecar.pid();

  // The second upgrade removes the copy from which the hook and the sidecar were started.
  for (const laterMs of [1, 2])
    await sandbox.run(process.execPath, [anotherBuild(sandbox, laterMs), 'status']);
  await runHook(fakeClaude(sandbox, {project: 'other'}), 'SessionStart', {source: 'startup'});
  await sidecar.waitForPid(oldPid);
  await waitFor(() => !isAlive(oldPid));
  expect(await alerts.titles()).toEqual(['proj needs permission']);

  const stream = startStream(sandbox);
  const {requests} = await stream.sessionWhere((session) => session.requests[0]?.answerable);
  expect(await stream.answer(requests[0].id, {decision: 'allow'})).toBe('sent');
  expect(JSON.parse((await waiting).stdout).hookSpecificOutput.decision).toMatchObject({behavior: 'allow'});
  expect(sidecar.log().filter(({kind}) => kind === 'fault')).toEqual([]);
});
