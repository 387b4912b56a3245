import os from 'node:os';
import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {installer} from '../../../src/agents/claude/setup/installer.ts';
import {toProcessRef} from '../../../src/agents/claude/state/status-file.ts';
import {chooseStatusLine} from '../../../src/setup/choices.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {pretendWindows} from '../../support/windows.ts';

test('a status file from another Windows machine is foreign', () => {
  pretendWindows();
  const domainOf = (pidDomain) => toProcessRef({pid: 8, procStart: '134433650337246890', pidDomain}).domain;
  expect(domainOf('win32:another-pc')).toBe('win32:another-pc');
  expect(domainOf(`win32:${os.hostname().toUpperCase()}`)).toBeNull();
});

test('the hooks for commands match the PowerShell tool on Windows', () => {
  pretendWindows();
  const hooks = installer.hooks({alerts: {events: {failedCommand: true, riskyCommand: true}}});
  expect(hooks.flatMap(({matcher}) => matcher ?? [])).toEqual(['Bash|PowerShell', 'Bash|PowerShell']);
});

test('on Windows the status line is installed only with Git Bash', async () => {
  const sandbox = enterSandbox();
  pretendWindows();
  vi.stubEnv('PATH', path.join(sandbox.home, 'Git/cmd'));
  const choose = () =>
    chooseStatusLine([{installer, configDir: sandbox.home}], {isWanted: true, isGuided: false});
  await expect(choose()).rejects.toThrow('needs Git Bash');
  for (const file of ['Git/cmd/git.exe', 'Git/bin/bash.exe']) sandbox.write(file, '');
  expect(await choose()).toHaveLength(1);
});
