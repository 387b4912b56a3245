import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {digest} from '../../src/core/text.ts';
import {readSettings} from '../../src/settings/read.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {anotherBuild, CLAUDE_SETTINGS, CODEX_HOOKS, DATA, registeredCommand} from '../support/install.ts';
import {enterSandbox} from '../support/scratch.ts';

const RELEASE = path.join(import.meta.dirname, '../fixtures/release-0.1.0');
const OLD_HOME = '/home/dev';
const SETTINGS = '.config/bellboard/config.json';
const USERS_FILES = [CLAUDE_SETTINGS, CODEX_HOOKS, '.tmux.conf'];

const readStored = (name) => fs.readFileSync(path.join(RELEASE, name), 'utf8');

/** Moves the files of release 0.1.0 into a sandbox, and unpacks the new package beside them, as `npm install` does. */
function upgrade() {
  const sandbox = enterSandbox({env: {TZ: 'UTC'}});
  const entries = fs.readdirSync(path.join(RELEASE, 'home'), {recursive: true, withFileTypes: true});
  for (const entry of entries.filter((each) => each.isFile())) {
    const name = path.relative(path.join(RELEASE, 'home'), path.join(entry.parentPath, entry.name));
    const text = readStored(`home/${name}`);
    sandbox.write(name, name.includes('/usage/') ? text : text.replaceAll(OLD_HOME, sandbox.home), 0o700);
  }
  // A backup's folder is named after the path of its file.
  const backupOf = (file) => path.join(sandbox.home, DATA, 'backups', digest(file));
  for (const name of USERS_FILES)
    fs.renameSync(backupOf(`${OLD_HOME}/${name}`), backupOf(`${sandbox.home}/${name}`));
  const cli = anotherBuild(sandbox, 0);
  return {sandbox, bellboard: (...args) => sandbox.run(process.execPath, [cli, ...args])};
}

// These files were stored on Linux, and their hooks are commands for `sh`.
const isWindows = process.platform === 'win32';

test.skipIf(isWindows)(
  'the settings and the usage history of 0.1.0 open whole, with the transcripts gone',
  async () => {
    const {sandbox, bellboard} = upgrade();
    expect(readSettings()).toMatchObject({
      settings: JSON.parse(readStored(`home/${SETTINGS}`)),
      problems: [],
    });
    expect(sandbox.read(SETTINGS)).toBe(readStored(`home/${SETTINGS}`));

    // The last column follows the price list.
    const withoutCost = (csv) => csv.trim().replace(/,[^,\n]*$/gm, '');
    const {stdout} = await bellboard('usage', '--all', '--csv');
    expect(withoutCost(stdout)).toBe(withoutCost(readStored('usage.csv')));
  },
);

test.skipIf(isWindows)(
  'the hooks of 0.1.0 run the new release after its first command, and uninstall restores the files',
  async () => {
    const {sandbox, bellboard} = upgrade();
    const hookFiles = () => [CLAUDE_SETTINGS, CODEX_HOOKS].map(sandbox.read);
    const before = hookFiles();
    await bellboard('status');

    const session = fakeClaude(sandbox);
    const input = JSON.stringify(session.payload('StopFailure', {last_assistant_message: 'Overloaded'}));
    await sandbox.run('sh', ['-c', registeredCommand(sandbox, 'StopFailure')], {input, env: session.hookEnv});
    expect((await sandbox.status()).sessions).toMatchObject([{state: 'error', detail: 'Overloaded'}]);
    const statusLine = JSON.parse(sandbox.read(CLAUDE_SETTINGS)).statusLine.command;
    expect((await sandbox.run('sh', ['-c', statusLine], {input: '{}'})).stdout).toContain('my line');

    // Codex would ask the user to trust a hook again if its text changed.
    expect((await bellboard('setup', '--yes')).exitCode).toBe(0);
    expect(hookFiles()).toEqual(before);

    expect((await bellboard('uninstall', '--yes')).exitCode).toBe(0);
    const original = readStored(`home/${DATA}/backups/${digest(`${OLD_HOME}/${CLAUDE_SETTINGS}`)}/original`);
    expect([CLAUDE_SETTINGS, '.tmux.conf'].map(sandbox.read)).toEqual([original, 'set -g mouse on\n']);
    expect(fs.existsSync(path.join(sandbox.home, CODEX_HOOKS))).toBe(false);
  },
);
