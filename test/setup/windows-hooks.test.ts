import {spawnSync} from 'node:child_process';
import path from 'node:path';
import {expect, test} from 'vitest';
import {installer as claude} from '../../src/agents/claude/setup/installer.ts';
import {installer as codex} from '../../src/agents/codex/setup/installer.ts';
import {findHookLauncher, findOurHooks} from '../../src/agents/shared/our-hook.ts';
import {settingsSchema} from '../../src/settings/model/schema.ts';
import {hasHookCommand, hookCommand} from '../../src/setup/hook-command.ts';
import {withHooks, withoutHooks} from '../../src/setup/hooks.ts';
import {nodeLauncher} from '../../src/setup/launcher-script.ts';
import {launcherFile} from '../../src/store/launcher.ts';
import {probePayload, probes} from '../../src/store/probe.ts';
import {CLI} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {pretendWindows} from '../support/windows.ts';

const install = (text) =>
  withHooks('f.json', text, '{}', claude.hooks(settingsSchema.parse({})), hookCommand(claude));

test("Claude Code's hook on Windows runs without a shell, and is a silent success once bellboard is deleted", () => {
  const sandbox = enterSandbox();
  pretendWindows();
  const {command, args} = hookCommand(claude);
  // The agent's own environment must not move our folders.
  const env = {...sandbox.env, XDG_STATE_HOME: path.join(sandbox.root, 'elsewhere')};
  const runHook = () => spawnSync(command, args, {env, input: probePayload('token'), encoding: 'utf8'});
  const silent = {status: 0, stdout: '', stderr: ''};
  expect(runHook()).toMatchObject(silent);
  expect(probes.read('token')).toBeUndefined();

  const target = {
    node: command,
    folder: path.dirname(CLI),
    env: {BELLBOARD_HOME: null, XDG_STATE_HOME: null},
  };
  sandbox.write(`${launcherFile()}.cjs`, nodeLauncher(target));
  expect(runHook()).toMatchObject(silent);
  expect(probes.read('token')).toBe(true);
});

test('setup on Windows replaces the hooks that needed Git Bash, and uninstall removes the new ones', () => {
  const sandbox = enterSandbox();
  sandbox.write(launcherFile(), '');
  const old = install('{}');
  pretendWindows();
  const text = install(old);
  expect(text).not.toContain('/bin/sh');
  expect(JSON.parse(text).hooks.Stop).toEqual([
    {hooks: [{type: 'command', command: process.execPath, args: expect.any(Array), async: true}]},
  ]);
  expect(install(text)).toBe(text);
  expect([hasHookCommand(text, claude), hasHookCommand(text, codex)]).toEqual([true, false]);
  expect(withoutHooks('f.json', text, '{}')).toBe('{}');
});

test("hooks with Windows paths are recognised, and other people's Node hooks are not", () => {
  pretendWindows();
  const launcher = String.raw`C:\Users\O'Neil (x) & co\bellboard\bin\bellboard.cjs`;
  const ours = {command: 'node.exe', args: hookCommand(claude).args.with(2, launcher)};
  expect(findOurHooks(JSON.stringify(ours), 'claude')).toEqual([launcher]);
  expect(findHookLauncher({command: 'node.exe', args: ['mine.cjs', 'claude']})).toBeUndefined();
  expect(hookCommand(codex).command).toMatch(/^cmd\.exe /);
  const file = String.raw`C:\bin\bellboard.cmd`;
  for (const cmd of ['cmd', 'cmd.exe'])
    expect(findHookLauncher({command: `${cmd} /d /c if exist ${file} ${file} hook codex`})).toBe(file);
});
