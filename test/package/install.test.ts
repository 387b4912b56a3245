// These install the package as a user does, so they need the npm registry.
import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {execa} from 'execa';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {createSandbox, ROOT} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';

const SOURCES = [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  '.gitignore',
  'LICENSE',
  'scripts',
  'src',
];
const {version} = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));

const workshop = createSandbox();
const repository = path.join(workshop.root, 'repository');
const tarball = path.join(workshop.root, `bellboard-${version}.tgz`);
const npmEnv: Record<string, string | undefined> = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /_proxy$|^NODE_EXTRA_CA/i.test(name))),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

async function succeed(running) {
  const {failed, message, stdout} = await running;
  if (failed) throw new Error(message);
  return stdout;
}

beforeAll(async () => {
  for (const name of ['registry', 'cache', 'userconfig', 'globalconfig']) {
    npmEnv[`npm_config_${name}`] = (await execa('npm', ['config', 'get', name])).stdout;
  }
  for (const name of SOURCES)
    fs.cpSync(path.join(ROOT, name), path.join(repository, name), {recursive: true});
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Everything']]) {
    await succeed(workshop.run('git', [...identity, ...args], {cwd: repository}));
  }
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(repository, 'node_modules'));
  await succeed(
    workshop.run('npm', ['pack', '--pack-destination', workshop.root], {cwd: repository, env: npmEnv}),
  );
});
afterAll(() => workshop.dispose());

async function expectWorkingCopy(sandbox) {
  const data = path.join(sandbox.home, '.local/share/bellboard');
  const {checks} = JSON.parse(
    await succeed(sandbox.run(path.join(data, 'bin/bellboard'), ['doctor', '--json'])),
  );
  expect(checks).toContainEqual(expect.objectContaining({name: 'Claude Code', level: 'ok'}));
  const {folder} = JSON.parse(sandbox.read(path.join(data, 'installed.json')));
  await succeed(sandbox.run(process.execPath, ['-e', 'require("serialport")'], {cwd: folder}));
}

test.each([
  ['a tarball', () => tarball],
  ['a git URL', () => `git+${pathToFileURL(repository).href}`],
])('a global install from %s works, and can be undone after the package is removed', async (_, source) => {
  const sandbox = useSandbox();
  const prefix = path.join(sandbox.root, 'global');
  const npm = (...args) => succeed(sandbox.run('npm', args, {env: {...npmEnv, npm_config_prefix: prefix}}));
  const bellboard = (...args) => succeed(sandbox.run(path.join(prefix, 'bin/bellboard'), args));
  sandbox.write('.claude/settings.json', '{"model": "opus"}');

  await npm('install', '--global', source());
  expect(await bellboard('--version')).toBe(version);
  expect(JSON.parse(await bellboard('status', '--json')).sessions).toEqual([]);
  await bellboard('setup', '--yes');
  await expectWorkingCopy(sandbox);

  await npm('uninstall', '--global', 'bellboard');
  await succeed(
    sandbox.run(path.join(sandbox.home, '.local/share/bellboard/bin/bellboard'), ['uninstall', '--yes']),
  );
  expect(sandbox.read('.claude/settings.json')).toBe('{"model": "opus"}');
});

test('a setup through npx outlives the npx cache', async () => {
  const sandbox = useSandbox();
  const cache = path.join(sandbox.root, 'npm-cache');
  sandbox.write('.claude/settings.json', {});
  const args = ['--yes', '--package', tarball, 'bellboard', 'setup', '--yes'];
  await succeed(sandbox.run('npx', args, {env: {...npmEnv, npm_config_cache: cache}}));
  fs.rmSync(cache, {recursive: true});
  await expectWorkingCopy(sandbox);
});
