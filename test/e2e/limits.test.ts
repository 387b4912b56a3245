// Each stated limit, in a process with too little memory to read the oversized input whole.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {expect, test} from 'vitest';
import {SILENT} from '../faults/support.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI, HOOK} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {sidecarOf} from '../support/sidecar.ts';

const MIB = 2 ** 20;
// Newer versions of V8 reserve 512 MiB for code as they start, which counts against the cap although it stays unused.
const bareStart = spawnSync('prlimit', ['--core=0', `--data=${400 * MIB}`, process.execPath, '-e', '0'], {
  env: {},
});
const RESERVED_MIB = bareStart.status === 0 ? 0 : 512;
const CAPPED_NODE = [`--data=${(400 + RESERVED_MIB) * MIB}`, process.execPath];

const capped = (sandbox, ...args) => sandbox.run('prlimit', [...CAPPED_NODE, CLI, ...args]);

/** Adds half a gigabyte of zeros, which take no room on the disk. */
const inflate = (file) => fs.truncateSync(file, 512 * MIB);

test('a payload without end is refused', async () => {
  const sandbox = useSandbox();
  const words = ['-c', 'exec "$@" </dev/zero', 'sh', 'prlimit', ...CAPPED_NODE, HOOK, 'claude'];
  expect(await sandbox.run('sh', words)).toMatchObject(SILENT);
  expect(sidecarOf(sandbox).describe()).toContain('16 MiB');
});

test.each(['.config/bellboard/config.json', 'proj/.bellboard.json'])(
  'a huge %s is refused, and the session still shows',
  async (name) => {
    const sandbox = useSandbox();
    fakeClaude(sandbox);
    inflate(sandbox.write(name, '{}'));
    const {all, exitCode} = await sandbox.run('prlimit', [...CAPPED_NODE, CLI, 'status'], {all: true});
    expect(exitCode).toBe(0);
    expect(all).toMatch(/proj +idle/);
    expect(all).toContain('larger than 1 MiB');
  },
);

test("an agent's huge settings are refused by setup, and the session still shows", async () => {
  const sandbox = useSandbox();
  fakeClaude(sandbox);
  inflate(sandbox.write('.claude/settings.json', '{}'));
  const {stdout, stderr} = await capped(sandbox, 'setup', '--yes');
  expect(stdout + stderr).toContain('larger than 16 MiB');
  expect((await capped(sandbox, 'status')).stdout).toMatch(/proj +idle/);
});

test('a huge transcript line is passed over, and the line after it counts', async () => {
  const sandbox = useSandbox();
  const claude = fakeClaude(sandbox);
  claude.append({type: 'user'});
  inflate(claude.transcript);
  expect((await capped(sandbox, 'status')).stdout).toMatch(/proj +idle/);

  fs.appendFileSync(claude.transcript, '\n');
  const message = {
    id: 'm',
    model: 'claude-opus-5-6',
    content: [],
    usage: {input_tokens: 4321, output_tokens: 1},
  };
  claude.append({type: 'assistant', sessionId: claude.sessionId, requestId: 'r', message});
  expect((await capped(sandbox, 'usage', '--json')).stdout).toContain('4321');
  expect(sidecarOf(sandbox).describe()).toContain('over 64 MiB');
});

test('of 1,200 sessions, 1,000 are listed', async () => {
  const sandbox = useSandbox();
  // Sessions of another pid namespace need no process.
  for (let index = 0; index < 1200; index++)
    fakeClaude(sandbox, {pid: 5_000_000 + index, file: {pidDomain: 'linux::pid:[1]'}});
  expect(JSON.parse((await capped(sandbox, 'status', '--json')).stdout).sessions).toHaveLength(1000);
});

test("a host's line without end is refused", async () => {
  const {stderr} = await capped(useSandbox(), 'hosts', 'add', 'box', '--', 'cat', '/dev/zero');
  expect(stderr).toContain('longer than the limit of 4 MiB');
});
