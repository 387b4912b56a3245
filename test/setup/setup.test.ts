import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {processRef} from '../../src/system/process/index.ts';
import {CLAUDE_SETTINGS, CODEX_HOOKS, DATA} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const MINE = '\uFEFF{\r\n\t"permissions": {"deny": ["Bash(rm *)"]}\r\n}';
const exists = (sandbox, name) => fs.existsSync(path.join(sandbox.home, name));

test('setup connects each agent once, and uninstall restores the bytes and removes what it made', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, MINE);
  sandbox.write('.codex/config.toml', '');

  const first = await sandbox.bellboard(['setup', '--yes']);
  expect(first.exitCode).toBe(0);
  expect(first.stdout).toMatch(/✓ Claude Code +The hooks in .* run/);
  expect(first.stdout).toContain('type /hooks in Codex');
  const installed = sandbox.read(CLAUDE_SETTINGS);
  expect(installed).not.toMatch(/Worktree|statusLine|\bnpx\b/);
  expect(sandbox.read('.codex/config.toml')).toBe('');
  expect(fs.readdirSync(sandbox.home).sort()).toEqual(['.claude', '.codex', '.local']);

  expect((await sandbox.bellboard(['setup', '--yes'])).stdout).not.toContain('Hooks for');
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe(installed);

  expect((await sandbox.bellboard(['uninstall', '--yes'])).exitCode).toBe(0);
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe(MINE);
  expect([CODEX_HOOKS, DATA].filter((name) => exists(sandbox, name))).toEqual([]);
});

test('a dry run, also of a read-only file, and a run with no one to ask, change nothing', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, MINE, 0o444);
  const dry = await sandbox.bellboard(['setup', '--dry-run']);
  expect(dry.stdout).toMatch(/\+ +"PermissionRequest": \[/);
  const unasked = await sandbox.bellboard(['setup']);
  expect([unasked.exitCode, unasked.stderr]).toEqual([1, expect.stringContaining('Add --yes')]);
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe(MINE);
  expect(fs.readdirSync(sandbox.home)).toEqual(['.claude']);
});

test('a file that does not parse is refused with its place, by setup and by uninstall, and the others go on', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{\n  "model": "opus",\n}');
  sandbox.write(CODEX_HOOKS, '{}');
  const refused = await sandbox.bellboard(['setup', '--yes']);
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining('settings.json:3:1')]);
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe('{\n  "model": "opus",\n}');

  const installed = sandbox.read(CODEX_HOOKS);
  sandbox.write(CODEX_HOOKS, installed.slice(0, -20));
  const stopped = await sandbox.bellboard(['uninstall', '--yes']);
  expect([stopped.exitCode, stopped.stderr]).toEqual([1, expect.stringMatching(/hooks\.json:\d+:\d+/)]);
  expect(sandbox.read(CODEX_HOOKS)).toBe(installed.slice(0, -20));

  sandbox.write(CODEX_HOOKS, installed);
  expect((await sandbox.bellboard(['uninstall', '--yes'])).exitCode).toBe(0);
  expect(sandbox.read(CODEX_HOOKS)).toBe('{}');
});

test('a file that is not UTF-8 stops uninstall only if setup has edited it', async () => {
  const sandbox = useSandbox();
  sandbox.write('.tmux.conf', Buffer.from('# café\n', 'latin1'));
  sandbox.write(CLAUDE_SETTINGS, '{}');
  await sandbox.bellboard(['setup', '--yes']);
  const installed = sandbox.read(CLAUDE_SETTINGS);

  sandbox.write(CLAUDE_SETTINGS, Buffer.from(installed, 'utf16le'));
  const stopped = await sandbox.bellboard(['uninstall', '--yes']);
  expect([stopped.exitCode, stopped.stderr]).toEqual([1, expect.stringMatching(/settings\.json: .*UTF-8/)]);

  sandbox.write(CLAUDE_SETTINGS, installed);
  expect(await sandbox.bellboard(['uninstall', '--yes'])).toMatchObject({exitCode: 0, stderr: ''});
  expect(exists(sandbox, DATA)).toBe(false);
});

test.skipIf(process.platform === 'win32')(
  'a byte order mark in the tmux configuration is named by setup, and does not stop uninstall',
  async () => {
    const sandbox = useSandbox();
    sandbox.write(CLAUDE_SETTINGS, '{}');
    sandbox.write('.tmux.conf', '\uFEFFset -g mouse on\n');
    const refused = await sandbox.bellboard(['setup', '--yes', '--tmux']);
    expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining('byte order mark')]);
    expect(sandbox.read('.tmux.conf')).toBe('\uFEFFset -g mouse on\n');

    sandbox.write('.tmux.conf', '');
    await sandbox.bellboard(['setup', '--yes', '--tmux']);
    sandbox.write('.tmux.conf', `\uFEFF${sandbox.read('.tmux.conf')}set -g mouse on\n`);
    expect(await sandbox.bellboard(['uninstall', '--yes'])).toMatchObject({exitCode: 0, stderr: ''});
    expect(sandbox.read('.tmux.conf')).toBe('\uFEFFset -g mouse on\n');
  },
);

test('--reply names the mistake in the settings that has made privacy strict', async () => {
  const sandbox = useSandbox();
  sandbox.configure('{"mouse": }');
  const {exitCode, stderr} = await sandbox.bellboard(['setup', '--yes', '--reply']);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/config\.json:1:11.*privacy is strict/)]);
});

test('a setup whose hooks cannot run does not end as a success', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, {disableAllHooks: true});
  const {exitCode, stdout} = await sandbox.bellboard(['setup', '--yes']);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/disableAllHooks[^]*Fix the problems above/)]);
});

test('several setups at once leave one set of hooks', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{ }');
  const runs = await Promise.all([1, 2, 3].map(() => sandbox.bellboard(['setup', '--yes'])));
  expect(runs.map(({stderr}) => stderr)).toEqual(['', '', '']);
  expect(JSON.parse(sandbox.read(CLAUDE_SETTINGS)).hooks.Stop).toHaveLength(1);
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe('{ }');
});

test("uninstall says when it moves someone else's Codex hooks", async () => {
  const sandbox = useSandbox();
  sandbox.write(CODEX_HOOKS, {});
  await sandbox.bellboard(['setup', '--yes']);
  const file = JSON.parse(sandbox.read(CODEX_HOOKS));
  file.hooks.Stop.push({hooks: [{type: 'command', command: 'say done'}]});
  sandbox.write(CODEX_HOOKS, file);
  expect((await sandbox.bellboard(['uninstall', '--yes'])).stdout).toContain('your other hooks moved up');
});

test('uninstall finds a second account after the state folder was deleted, and --purge says what it deletes', async () => {
  const sandbox = useSandbox();
  const file = sandbox.write('work/settings.json', MINE);
  sandbox.configure({privacy: 'strict'});
  await sandbox.bellboard(['setup', '--yes'], {env: {CLAUDE_CONFIG_DIR: path.dirname(file)}});
  expect(sandbox.read(file)).toContain('PermissionRequest');
  fs.rmSync(sandbox.state, {recursive: true});
  sandbox.write(path.join(sandbox.state, 'log.jsonl'), '');

  const {stdout} = await sandbox.bellboard(['uninstall', '--yes', '--purge']);
  expect(stdout).toMatch(/Delete permanently: your settings[^]*Delete permanently: the usage history/);
  expect(sandbox.read(file)).toBe(MINE);
  expect(
    fs.readdirSync(sandbox.home, {recursive: true}).filter((name) => name.includes('bellboard')),
  ).toEqual([]);
});

test('--purge waits for a running usage scan, and deletes what that wrote last', async () => {
  const sandbox = useSandbox();
  const scan = sandbox.run(process.execPath, ['-e', 'process.stdin.resume()']);
  sandbox.write(path.join(sandbox.state, 'usage/scan.lock'), processRef(scan.pid));

  const uninstall = sandbox.bellboard(['uninstall', '--yes', '--purge']);
  let output = '';
  uninstall.stdout.on('data', (text) => (output += text));
  await waitFor(
    () => output.includes('Waiting for a usage scan'),
    () => output,
  );
  sandbox.write(path.join(sandbox.state, 'usage/summary.json'), {});
  scan.stdin.end();

  expect((await uninstall).stdout).not.toContain('still runs');
  expect(fs.existsSync(sandbox.state)).toBe(false);
});

describe('in an unusual home', () => {
  // Wine makes no symbolic links, and Windows lets only some users make them.
  test.skipIf(process.platform === 'win32')(
    'two accounts that link to one file in a dotfiles repository',
    async () => {
      const sandbox = useSandbox();
      const target = sandbox.write('dotfiles/claude.json', MINE);
      fs.chmodSync(target, 0o664);
      const links = ['.claude', 'work'].map((name) => path.join(sandbox.home, name, 'settings.json'));
      for (const link of links) {
        fs.mkdirSync(path.dirname(link));
        fs.symlinkSync('../dotfiles/claude.json', link);
      }
      await sandbox.bellboard(['setup', '--yes'], {env: {CLAUDE_CONFIG_DIR: path.dirname(links[1])}});
      expect(sandbox.read(target).match(/PermissionRequest/g)).toHaveLength(1);
      expect(fs.readdirSync(path.dirname(target))).toEqual(['claude.json']);
      await sandbox.bellboard(['uninstall', '--yes']);
      expect(sandbox.read(target)).toBe(MINE);
      expect(fs.statSync(target).mode & 0o777).toBe(0o664);
      expect(links.map((link) => fs.lstatSync(link).isSymbolicLink())).toEqual([true, true]);
    },
  );

  // Wine makes no symbolic links, and Windows lets only some users make them.
  test.skipIf(process.platform === 'win32')(
    'a file that setup made in a linked folder goes again',
    async () => {
      const sandbox = useSandbox();
      const folder = path.dirname(sandbox.write('dotfiles/claude/CLAUDE.md', ''));
      fs.symlinkSync(folder, path.join(sandbox.home, '.claude'));
      await sandbox.bellboard(['setup', '--yes', '--statusline']);
      expect(sandbox.read(CLAUDE_SETTINGS)).toContain('statusLine');
      await sandbox.bellboard(['uninstall', '--yes']);
      expect(fs.readdirSync(folder)).toEqual(['CLAUDE.md']);
    },
  );

  test('a home with quotes, spaces and shell characters', async () => {
    const forbiddenOnWindows = process.platform === 'win32' ? '' : '"$HOME" *';
    const sandbox = useSandbox({homeName: `o'brien ${forbiddenOnWindows} $HOME \`id\`; 日本`});
    sandbox.write(CLAUDE_SETTINGS, {});
    expect((await sandbox.bellboard(['setup', '--yes'])).stdout).toMatch(/✓ Claude Code +The hooks/);
    expect(sandbox.read(CLAUDE_SETTINGS)).toContain('bellboard');
    await sandbox.bellboard(['uninstall', '--yes']);
    expect(sandbox.read(CLAUDE_SETTINGS)).toBe('{}');
  });

  // It runs the status line with `sh`.
  test.skipIf(process.platform === 'win32')(
    "the user's status line keeps showing, with bellboard and without; a displaced one is noticed and kept",
    async () => {
      const sandbox = useSandbox();
      const statusLine = {type: 'command', command: `echo "it's mine: $(wc -c | tr -d ' ')"`, padding: 0};
      sandbox.write(CLAUDE_SETTINGS, {statusLine});
      await sandbox.bellboard(['setup', '--yes', '--statusline']);
      const settings = JSON.parse(sandbox.read(CLAUDE_SETTINGS));
      const draw = async () =>
        (await sandbox.run('/bin/sh', ['-c', settings.statusLine.command], {input: '{}'})).stdout;
      expect(await draw()).toContain("it's mine: 2");
      fs.rmSync(path.join(sandbox.home, DATA, 'copies'), {recursive: true});
      expect(await draw()).toBe("it's mine: 2");
      fs.rmSync(path.join(sandbox.home, DATA, 'bin'), {recursive: true});
      expect(await draw()).toBe("it's mine: 2");

      const other = {type: 'command', command: 'ccstatusline'};
      sandbox.write(CLAUDE_SETTINGS, {...settings, statusLine: other});
      expect((await sandbox.bellboard(['doctor'])).stdout).toMatch(/has replaced[^]*setup --statusline/);
      await sandbox.bellboard(['setup', '--yes', '--statusline']);
      await sandbox.bellboard(['uninstall', '--yes']);
      expect(JSON.parse(sandbox.read(CLAUDE_SETTINGS))).toEqual({statusLine: other});
    },
  );
});
