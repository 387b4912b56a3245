import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {anotherBuild, CLAUDE_SETTINGS, doctorProblems} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';

const PLUGIN = '.claude/skills/bellboard';
const CODE = `${PLUGIN}/hooks/register.js`;

function begin() {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{ }');
  return {
    sandbox,
    setUp: (...flags) => sandbox.bellboard(['setup', '--yes', ...flags]),
    listClaudeFiles: () =>
      fs.readdirSync(path.join(sandbox.home, '.claude'), {recursive: true}).map(String).sort(),
  };
}

test('replies are set up only on request, and uninstall leaves the same files and bytes', async () => {
  const {sandbox, setUp, listClaudeFiles} = begin();
  const settings = '{\n  // Mine.\n  "tint": {"enabled": false}\n}\n';
  const settingsFile = sandbox.configure(settings);
  await setUp();
  expect((await setUp('--reply', '--dry-run')).stdout).toContain('A plugin that carries replies');
  expect(listClaudeFiles()).toEqual(['settings.json']);

  const {stdout, exitCode} = await setUp('--reply');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Replies and stops are on[^]*\/reload-plugins/);
  expect((await setUp()).stdout).not.toContain('A plugin');
  expect(sandbox.read(CODE)).toContain('register');

  await sandbox.bellboard(['uninstall', '--yes']);
  expect(listClaudeFiles()).toEqual(['settings.json']);
  expect([sandbox.read(CLAUDE_SETTINGS), sandbox.read(settingsFile)]).toEqual(['{ }', settings]);
});

test('doctor finds a damaged or unused plugin, and setup repairs or removes it', async () => {
  const {sandbox, setUp, listClaudeFiles} = begin();
  fs.mkdirSync(path.join(sandbox.home, '.claude/skills'));
  await setUp('--reply');
  sandbox.write(CODE, 'damaged');
  expect(await doctorProblems(sandbox)).toMatch(/fault Replies: .*setup --reply/);
  await setUp();
  expect(await doctorProblems(sandbox)).not.toContain('Replies');

  sandbox.configure({});
  expect(await doctorProblems(sandbox)).toContain('warning Replies: Replies are off');
  await setUp();
  expect(listClaudeFiles()).toEqual(['settings.json', 'skills']);
});

test("the user's own skill of the same name is left alone, and strict privacy refuses replies", async () => {
  const {sandbox, setUp} = begin();
  sandbox.write(`${PLUGIN}/SKILL.md`, 'Mine.');
  expect(await setUp('--reply')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Rename that folder'),
  });
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(fs.readdirSync(path.join(sandbox.home, PLUGIN))).toEqual(['SKILL.md']);

  sandbox.configure({privacy: 'strict'});
  expect((await setUp('--reply')).stderr).toContain('strict privacy');
});

test('the plugin follows an upgrade of the package', async () => {
  const {sandbox} = begin();
  const cli = anotherBuild(sandbox, 1000, 'global');
  await sandbox.run(process.execPath, [cli, 'setup', '--yes', '--reply']);
  anotherBuild(sandbox, 2000, 'global');
  sandbox.write(path.join(path.dirname(cli), 'bundles/claude-plugin.js'), 'newer');
  await sandbox.run(process.execPath, [cli, 'status']);
  expect(sandbox.read(CODE)).toBe('newer');
});
