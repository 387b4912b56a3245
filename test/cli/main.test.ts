import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test} from 'vitest';
import {COMMANDS} from '../../src/cli/command-table.ts';
import {preloading} from '../faults/support.ts';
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

describe.skipIf(process.platform === 'win32')(
  'a command says why it cannot write to the state folder',
  () => {
    const mute = async (sandbox) => (await sandbox.bellboard(['mute', '5m'])).stderr;

    test('when a file is in its way', async () => {
      const sandbox = useSandbox();
      const file = sandbox.write('.local/state', '');
      expect(await mute(sandbox)).toBe(`bellboard: ${file} is not a folder. Move it away.`);
    });

    test('when it is a broken link', async () => {
      const sandbox = useSandbox();
      fs.mkdirSync(path.dirname(sandbox.state), {recursive: true});
      fs.symlinkSync(path.join(sandbox.root, 'missing'), sandbox.state);
      expect(await mute(sandbox)).toBe(
        `bellboard: ${sandbox.state} is a broken link. Restore its target, or remove the link.`,
      );
    });

    test.each([
      ['mkdirSync', 'EROFS', /^bellboard: The disk with .+ is read-only\. Make it writable\.$/],
      ['unlinkSync', 'EROFS', /^bellboard: The disk with .+ is read-only\. Make it writable\.$/],
      [
        'writeFileSync',
        'EACCES',
        /^bellboard: You lack the permission to write to .+\. Change its owner or mode\.$/,
      ],
    ])('when %s fails with %s', async (call, code, message) => {
      const sandbox = useSandbox();
      const error = `Object.assign(new Error('${code}'), {code: '${code}', syscall: '${call}'})`;
      const env = preloading(sandbox, `fs.${call} = () => { throw ${error}; };`);
      const {stderr} = await sandbox.bellboard([call === 'unlinkSync' ? 'back' : 'away'], {env});
      expect(stderr).toMatch(message);
    });
  },
);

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

test("a bundle that loads after a change of V8's flags keeps its code cache", async () => {
  const sandbox = useSandbox();
  // With this setting, a scan loads another bundle.
  sandbox.configure({usage: {refreshLimits: true}});
  async function runAndFindCache() {
    await sandbox.bellboard(['usage', '--scan'], {reject: true});
    return fs.statSync(`${sandbox.state}/cache/working-accounts.${process.version}`).mtimeMs;
  }
  expect(await runAndFindCache()).toBe(await runAndFindCache());
});
