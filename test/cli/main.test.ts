import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {COMMANDS} from '../../src/cli/command-table.ts';
import {ROOT} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';

test('the table and the folders of commands agree, and the help lists them all', async () => {
  const names = COMMANDS.map(({name}) => name).sort();
  const files = fs.readdirSync(path.join(ROOT, 'src'), {recursive: true}).map((file) => path.parse(file));
  const commands = files.filter(
    ({dir, name, ext}) => path.basename(dir) === 'commands' && ext && name !== 'specs',
  );
  expect(commands.map(({name}) => name).sort()).toEqual(names);
  for (const {name, load} of COMMANDS) expect(String(load)).toContain(`/${name}.ts`);
  const {stdout} = await useSandbox().bellboard(['--help']);
  for (const name of names) expect(stdout).toContain(`\n  ${name} `);
});

test.each([
  [['stats'], 'There is no command "stats". See `bellboard --help`.'],
  [['status', '--jsno'], 'status has no flag --jsno. See `bellboard status --help`.'],
  [['status', 'now'], 'status takes no argument, but got "now". See `bellboard status --help`.'],
  [['segment', '--format'], '--format needs a value. See `bellboard segment --help`.'],
  [['attach'], 'Name a session, as in `bellboard attach 3`. `bellboard status` lists them.'],
])('%j fails with its remedy', async (args, message) => {
  expect(await useSandbox().bellboard(args)).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: `bellboard: ${message}`,
  });
});

// Only Linux has /dev/full.
test.runIf(process.platform === 'linux')('output that cannot be written is a failure', async () => {
  const stdout = fs.openSync('/dev/full', 'w');
  onTestFinished(() => fs.closeSync(stdout));
  const {exitCode, stderr} = await useSandbox().bellboard(['usage', '--csv'], {stdout});
  expect(stderr).toContain('no space left on device');
  expect(exitCode).toBe(1);
});

test('a damaged code cache costs only speed', async () => {
  const sandbox = useSandbox();
  fs.mkdirSync(sandbox.state, {recursive: true});
  await sandbox.status();
  const [cache] = fs.readdirSync(`${sandbox.state}/cache`).map((name) => `${sandbox.state}/cache/${name}`);
  fs.truncateSync(cache, 2000);
  expect(await sandbox.status()).toMatchObject({sessions: []});
});

test("`usage` keeps its code cache, although it changes V8's flags", async () => {
  const sandbox = useSandbox();
  async function runAndFindCache() {
    await sandbox.bellboard(['usage'], {reject: true});
    return fs.statSync(`${sandbox.state}/cache/command-usage.${process.version}`).mtimeMs;
  }
  expect(await runAndFindCache()).toBe(await runAndFindCache());
});
