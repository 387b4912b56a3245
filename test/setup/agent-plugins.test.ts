import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {expect, test} from 'vitest';
import {anotherBuild, CLAUDE_SETTINGS, doctorProblems} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';

const PLUGIN = '.pi/agent/extensions/bellboard.js';

function begin() {
  const sandbox = useSandbox();
  sandbox.write('.pi/agent/settings.json', '{}');
  /** Imports the plugin as Pi does, starts a headless session in it, and ends only if nothing keeps Node alive. */
  function load(env = {}) {
    const module = sandbox.write('loaded.mjs', sandbox.read(PLUGIN));
    const script = `const {default: register} = await import('${pathToFileURL(module).href}');
      register({on: (name, handler) => name === 'session_start' && handler({}, {mode: 'print', cwd: '/'})});
      await new Promise((resolve) => setTimeout(resolve, 20));`;
    return sandbox.run(process.execPath, ['--input-type=module', '-e', script], {env});
  }
  const listFiles = () =>
    fs.readdirSync(path.join(sandbox.home, '.pi/agent'), {recursive: true}).map(String).sort();
  return {sandbox, load, listFiles};
}

test('the plugin uses the folders that setup saw, lets its agent exit, and leaves with uninstall', async () => {
  const {sandbox, load, listFiles} = begin();
  expect((await sandbox.status()).notes).toMatchObject([{id: 'setup'}]);
  await sandbox.bellboard(['setup', '--yes']);
  expect(await doctorProblems(sandbox)).not.toContain('Pi:');
  expect(await load({BELLBOARD_HOME: 'elsewhere'})).toMatchObject({exitCode: 0, stdout: '', stderr: ''});
  expect(fs.readdirSync(path.join(sandbox.state, 'live/pi'))).toHaveLength(1);

  const text = sandbox.read(PLUGIN);
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(listFiles()).toEqual(['settings.json']);
  sandbox.write(PLUGIN, text);
  expect(await load()).toMatchObject({exitCode: 0, stdout: '', stderr: ''});
});

test("a file or a folder of the user's own is left alone", async () => {
  const {sandbox, listFiles} = begin();
  const file = sandbox.write(PLUGIN, '// Mine.');
  expect((await sandbox.bellboard(['setup', '--yes'])).stderr).toContain('Rename that file');
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(sandbox.read(PLUGIN)).toBe('// Mine.');

  fs.rmSync(file);
  await sandbox.bellboard(['setup', '--yes']);
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(listFiles()).toEqual(['extensions', 'settings.json']);
});

test('the plugin follows an upgrade of the package', async () => {
  const {sandbox, load} = begin();
  const cli = anotherBuild(sandbox, 1000, 'global');
  await sandbox.run(process.execPath, [cli, 'setup', '--yes']);
  anotherBuild(sandbox, 2000, 'global');
  sandbox.write(
    path.join(path.dirname(cli), 'plugin-pi.cjs'),
    'module.exports.default = () => console.log("newer");',
  );
  await sandbox.run(process.execPath, [cli, 'status']);
  expect((await load()).stdout).toBe('newer');
});

test('a user without these agents reads nothing about them, and loads no source of theirs', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{}');
  for (const args of [['--help'], ['status'], ['setup', '--yes'], ['doctor'], ['uninstall', '--yes']])
    expect((await sandbox.bellboard(args)).stdout).not.toMatch(/\bpi\b|opencode|copilot/i);

  // A bundle that was loaded leaves its compiled code in the cache.
  const listLoaded = () => fs.readdirSync(path.join(sandbox.state, 'cache')).join();
  expect(listLoaded()).not.toContain('source-');
  sandbox.write('.copilot/config.json', '{}');
  expect((await sandbox.status()).notes.filter(({id}) => id === 'source')).toEqual([]);
  expect(listLoaded()).toContain('source-copilot');
});
