// What Windows does differently with files, processes and programs.
import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {attachHere} from '../../src/device/terminal/attach-here.ts';
import {withLock} from '../../src/store/lock.ts';
import {replaceFile} from '../../src/system/files.ts';
import {processRef} from '../../src/system/process/index.ts';
import {run} from '../../src/system/run.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLAUDE_SETTINGS, CODEX_HOOKS} from '../support/install.ts';
import {enterSandbox} from '../support/scratch.ts';
import {aStatusInput} from '../support/usage.ts';
import {watchRows} from './support/board.ts';

test('a file is replaced although a reader has it open at first', () => {
  const file = enterSandbox().write('record', 'old');
  const reader = fs.openSync(file, 'r');
  const {renameSync} = fs;
  const rename = vi.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    try {
      renameSync(from, to);
    } finally {
      fs.closeSync(reader);
    }
  });
  onTestFinished(() => rename.mockRestore());
  replaceFile(file, 'new');
  expect(rename.mock.results.map(({type}) => type)).toEqual(['throw', 'return']);
  expect(fs.readFileSync(file, 'utf8')).toBe('new');
});

test("a session has no row when its pid is a later process's, and no pid when it is another machine's", async () => {
  const sandbox = enterSandbox();
  const real = fakeClaude(sandbox, {project: 'real'});
  fakeClaude(sandbox, {project: 'remote', file: {pidDomain: 'win32:another-pc'}});
  fakeClaude(sandbox, {project: 'reused', file: {startedAt: Date.now() - 10_000}});
  // By then, the real session is old enough to be checked too.
  await expect
    .poll(() => Date.now() - fs.statSync(real.statusFile).mtimeMs, {timeout: 10_000})
    .toBeGreaterThan(3000);
  const {waitForRow, waitForRows} = watchRows();
  await waitForRow(({project}) => project === 'reused');
  const rows = await waitForRows((all) => all.every(({project}) => project !== 'reused'));
  expect(Object.fromEntries(rows.map(({project, pid}) => [project, pid]))).toEqual({
    real: real.pid,
    remote: null,
  });
});

test('an old lock is taken over although its pid is in use', () => {
  const sandbox = enterSandbox();
  const file = sandbox.write(path.join(sandbox.state, 'a.lock'), processRef(process.ppid));
  const minuteAgo = new Date(Date.now() - 60_000);
  fs.utimesSync(file, minuteAgo, minuteAgo);
  expect(withLock(file, () => 'ran')).toBe('ran');
});

test('a program in the current folder never runs in place of the real one', async () => {
  const sandbox = enterSandbox();
  sandbox.write(CLAUDE_SETTINGS, {});
  sandbox.write(CODEX_HOOKS, {});
  const marker = path.join(sandbox.home, 'ran');
  const cwd = path.join(sandbox.home, 'clone');
  for (const name of ['powershell', 'powershell.exe', 'cmd', 'git', 'claude', 'codex', 'tmux'])
    sandbox.write(`clone/${name}.cmd`, `@echo ${name}>> "${marker}"\r\n`);
  // This copy of cmd prints a prompt when it is started in place of bash.
  fs.copyFileSync(process.env.ComSpec, path.join(cwd, 'bash.exe'));

  expect((await sandbox.bellboard(['setup', '--yes'], {cwd})).stdout).toMatch(/Claude Code +The hooks/);
  await sandbox.bellboard(['doctor'], {cwd});
  expect(fs.existsSync(marker) && sandbox.read(marker)).toBe(false);
  const line = await sandbox.bellboard(['statusline', '--', 'echo mine'], {cwd, input: aStatusInput()});
  expect(line.stdout).not.toContain('clone');
  expect(await run('no-such-program', [])).toMatchObject({missing: true});
});

test("an agent that npm installed is resumed with its arguments unchanged, and never from the project's folder", () => {
  const sandbox = enterSandbox();
  const script = sandbox.write(
    'agent.cjs',
    "require('fs').writeFileSync('args', JSON.stringify(process.argv.slice(2)))",
  );
  sandbox.write(path.join(sandbox.bin, 'codex.cmd'), `@"${process.execPath}" "${script}" %*\r\n`);
  fs.copyFileSync(process.env.ComSpec, path.join(sandbox.home, 'codex.exe'));
  const resume = (...args) => attachHere({command: ['codex', ...args], env: {}, cwd: sandbox.home});
  const args = ['resume', 'a b & c', 'C:\\'];
  expect(resume(...args)).toBe(0);
  expect(JSON.parse(sandbox.read('args'))).toEqual(args);
  expect(() => resume('" & calc')).toThrow('safely');
});

test('a watched folder that is deleted is watched again when it is back', async () => {
  const sandbox = enterSandbox();
  const first = fakeClaude(sandbox, {project: 'first'});
  const {waitForRow, waitForNoRows} = watchRows();
  await waitForRow(({project}) => project === 'first');
  await first.kill();
  fs.rmSync(path.dirname(first.statusFile), {recursive: true});
  await waitForNoRows();
  fakeClaude(sandbox, {project: 'second'});
  await waitForRow(({project}) => project === 'second');
});
