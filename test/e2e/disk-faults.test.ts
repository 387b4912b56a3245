import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test} from 'vitest';
import {filesWith, SILENT} from '../faults/support.ts';
import {aRequest} from '../support/builders.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {aSharedSession, createFakeHost} from '../support/fake-host.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {openDesk} from './codex/desk.ts';
import {command, say} from './support/responses-api.ts';
import {mountStateDisk} from './support/state-disk.ts';

const FILL = '! cat /dev/zero >"$DISK/filler"';
// The remount fails while a file is being written.
const MAKE_READ_ONLY = 'until mount -o remount,bind,ro "$DISK"; do :; done';

test.each([
  ['full', FILL, 'rm "$DISK/filler"'],
  ['read-only', MAKE_READ_ONLY, 'mount -o remount,bind,rw "$DISK"'],
])(
  'on a %s disk the agent is not disturbed, states show, and all recovers',
  async (_name, breakIt, mendIt) => {
    const sandbox = useSandbox();
    const onDisk = await mountStateDisk(sandbox);
    const claude = fakeClaude(sandbox, {project: 'early'});
    const open = await claude.ask();
    const stream = startStream(sandbox);
    await stream.sessionWhere(({requests}) => requests[0]?.answerable);
    await onDisk(breakIt);

    const late = fakeClaude(sandbox, {project: 'late'});
    late.setStatus('waiting', {waitingFor: 'permission prompt'});
    const request = {tool_name: 'Bash', tool_input: {command: 'make'}};
    expect(await late.hook('PermissionRequest', request)).toMatchObject(SILENT);
    await stream.sessionWhere(({project, state}) => project === 'late' && state === 'approval');
    expect((await sandbox.status()).sessions.map(({number}) => number)).toEqual([1, 2]);
    expect((await sandbox.bellboard(['segment'])).stdout).toContain('2 need you');
    expect(await stream.answer(open.id, {decision: 'allow'})).toBe('refused');

    const board = await createTmux(sandbox).open([process.execPath, CLI]);
    await board.waitForText('2 need you');
    await board.press('m');
    await board.waitForText('That failed');
    late.setStatus('busy');
    await board.waitForText(/late +working/);

    await onDisk(mendIt);
    expect(await stream.answer(open.id, {decision: 'deny'})).toBe('sent');
    expect(await open.decision).toMatchObject({behavior: 'deny'});
    await late.stop('Recovered.');
    await board.waitForText('Recovered.');
  },
);

describe('alerts come', () => {
  test.each([
    ['full', FILL, 'rm "$DISK/filler"'],
    ['read-only', MAKE_READ_ONLY, 'mount -o remount,bind,rw "$DISK"'],
  ])(
    'once each, when the disk was %s before the sidecar started, and afterwards',
    async (_name, breakDisk, fixDisk) => {
      const sandbox = useSandbox({sidecar: true});
      const onDisk = await mountStateDisk(sandbox);
      const [alerts, sidecar] = [recordAlerts(sandbox), sidecarOf(sandbox)];
      await onDisk(breakDisk);

      // Each of these hooks finds no claim, and starts a sidecar.
      for (const project of ['first', 'second']) {
        const claude = fakeClaude(sandbox, {project});
        claude.setStatus('waiting', {waitingFor: 'permission prompt'});
        const request = {tool_name: 'Bash', tool_input: {command: 'make'}};
        expect(await claude.hook('PermissionRequest', request)).toMatchObject(SILENT);
        await waitFor(() => alerts.all().some(({title}) => title.startsWith(project)));
      }
      expect(sidecar.pid()).toBeUndefined();

      await onDisk(fixDisk);
      const pid = await sidecar.waitForPid();
      await waitFor(
        () =>
          fs.existsSync(`${sandbox.state}/alerts`) &&
          filesWith(sandbox, 'second').some((file) => file.includes('/alerts/')),
      );
      // The next sidecar knows what was sent only if the first one saved that once it could.
      process.kill(pid, 'SIGKILL');
      await waitFor(() => !isAlive(pid));
      expect((await alerts.titles()).map((title) => title.split(' ')[0])).toEqual(['first', 'second']);
    },
  );

  test('once, when the disk turns read-only under a running sidecar', async () => {
    const sandbox = useSandbox({sidecar: true});
    const onDisk = await mountStateDisk(sandbox);
    const [alerts, sidecar] = [recordAlerts(sandbox), sidecarOf(sandbox)];
    await fakeClaude(sandbox).prompt();
    const pid = await sidecar.waitForPid();
    await waitFor(() => fs.existsSync(`${sandbox.state}/reserve/15`));
    // The claim goes stale before the next heartbeat.
    await onDisk(`touch -d "-22 seconds" "$DISK/sidecar/claim.json"; ${MAKE_READ_ONLY}`);
    const hasLock = () => fs.readdirSync(sandbox.env.TMPDIR).some((name) => name.includes('sidecar'));
    await waitFor(hasLock);
    await waitFor(() => Date.now() - fs.statSync(sidecar.pidfile).mtimeMs > 25_000);

    const claude = fakeClaude(sandbox, {project: 'late'});
    claude.setStatus('waiting', {waitingFor: 'permission prompt'});
    await claude.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'make'}});
    await waitFor(() => alerts.all().length > 0);
    await onDisk('mount -o remount,bind,rw "$DISK"');
    await waitFor(() => !hasLock());
    expect([sidecar.pid(), await alerts.titles()]).toEqual([pid, [expect.stringMatching(/^late/)]]);
  });

  test('for a Codex approval that only its hook can tell of, when the disk fills later', async () => {
    const {sandbox, codex, tmux, alerts} = await openDesk({sidecar: true});
    onTestFinished(() => sandbox.dispose());
    fs.rmSync(sandbox.state, {recursive: true});
    const onDisk = await mountStateDisk(sandbox);
    for (const args of [['setup', '--yes'], ['away']]) await sandbox.bellboard(args);
    const session = await codex.start(tmux, {args: ['--no-daemon']});
    await session.prompt([say('Ready.')]);
    await session.waitForState('done');
    await waitFor(() => fs.existsSync(`${sandbox.state}/reserve/15`));
    await onDisk(FILL);

    await session.prompt([command('touch on-a-full-disk')]);
    await waitFor(
      () => alerts.all().some(({body}) => body.includes('touch on-a-full-disk')),
      session.pane.screen,
    );
  });

  test("for another host's request, whose copy cannot be written", async () => {
    const sandbox = useSandbox({sidecar: true});
    const onDisk = await mountStateDisk(sandbox);
    const [alerts, host] = [recordAlerts(sandbox), await createFakeHost(sandbox)];
    const settings = JSON.parse(sandbox.read('.config/bellboard/config.json'));
    sandbox.configure({...settings, hosts: {box: {command: host.command}}});
    await onDisk(FILL);
    await fakeClaude(sandbox).prompt();

    const session = aSharedSession({state: 'approval', sinceMs: Date.now(), requests: [aRequest()]});
    (await host.accept()).send('snapshot', {sessions: [session]});
    await waitFor(() => alerts.all().some(({title}) => title.includes('@box')));
    await onDisk('rm "$DISK/filler"');
    await waitFor(() => filesWith(sandbox, 'npm test').length > 0);
  });
});

test('doctor and uninstall find a sidecar that runs without a claim', async () => {
  const sandbox = useSandbox({sidecar: true});
  const onDisk = await mountStateDisk(sandbox);
  recordAlerts(sandbox);
  await onDisk(MAKE_READ_ONLY);
  const sidecar = sandbox.run(process.execPath, [path.join(path.dirname(CLI), 'sidecar.cjs')]);
  await waitFor(() => fs.readdirSync(sandbox.env.TMPDIR).some((name) => name.includes('sidecar')));

  expect((await sandbox.bellboard(['doctor'])).stdout).toContain('It runs, but cannot save its records.');
  const {stdout} = await sandbox.bellboard(['uninstall', '--yes']);
  expect(stdout).toContain('disconnected');
  await waitFor(() => !isAlive(sidecar.pid));
});

test("a write that fails half way loses neither our settings nor the agent's", async () => {
  const sandbox = useSandbox();
  const settings = {model: 'opus', permissions: {deny: ['Bash(rm:*)']}};
  const files = [sandbox.configure({privacy: 'strict'}), sandbox.write('.claude/settings.json', settings)];
  const before = files.map(sandbox.read);
  for (const args of [
    ['config', 'set', 'tint.enabled', 'true'],
    ['setup', '--yes'],
  ]) {
    const {exitCode, stderr} = await sandbox.run('prlimit', ['--fsize=10', process.execPath, CLI, ...args]);
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/^bellboard: /)]);
  }
  expect(files.map(sandbox.read)).toEqual(before);
});
