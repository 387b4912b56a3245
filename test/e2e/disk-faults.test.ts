import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import {expect, test} from 'vitest';
import {SILENT} from '../faults/support.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';

/** Puts the state folder on a small file system in a private mount namespace, and gives a shell in there. */
async function mountStateDisk(sandbox) {
  const disk = path.join(sandbox.root, 'disk');
  const shell = sandbox.run('unshare', ['--map-root-user', '--mount', 'sh'], {env: {DISK: disk}});
  const exitCodes = readline.createInterface(shell.stdout)[Symbol.asyncIterator]();
  async function inside(command) {
    shell.stdin.write(`${command}; echo $?\n`);
    expect((await exitCodes.next()).value).toBe('0');
  }
  await inside('mkdir "$DISK" && mount -t tmpfs -o size=16m tmpfs "$DISK"');
  fs.mkdirSync(path.dirname(sandbox.state), {recursive: true});
  fs.symlinkSync(`/proc/${shell.pid}/root${disk}`, sandbox.state);
  return inside;
}

test.each([
  ['full', '! cat /dev/zero >"$DISK/filler"', 'rm "$DISK/filler"'],
  ['read-only', 'mount -o remount,bind,ro "$DISK"', 'mount -o remount,bind,rw "$DISK"'],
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
    // Keys count only once the board is live, which is a moment after its first frame.
    await waitFor(async () => {
      await board.press('m');
      return (await board.screen()).includes('That failed');
    }, board.screen);
    late.setStatus('busy');
    await board.waitForText(/late +working/);

    await onDisk(mendIt);
    expect(await stream.answer(open.id, {decision: 'deny'})).toBe('sent');
    expect(await open.decision).toMatchObject({behavior: 'deny'});
    await late.stop('Recovered.');
    await board.waitForText('Recovered.');
  },
);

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
