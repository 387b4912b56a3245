import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {CLI} from '../support/sandbox.ts';
import {anotherBuild, CLAUDE_SETTINGS} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';

const MINE = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}';

test('setup does not register a hook command that fails, and removes the hooks of an earlier setup', () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, MINE);
  const broken = anotherBuild(sandbox, 1000);
  fs.writeFileSync(path.join(path.dirname(broken), 'hook.cjs'), 'process.exit(1)');
  const setUp = (cli) =>
    spawnSync(process.execPath, [cli, 'setup', '--yes'], {
      env: sandbox.env,
      cwd: sandbox.home,
      encoding: 'utf8',
    });

  const refused = setUp(broken);
  expect([refused.status, sandbox.read(CLAUDE_SETTINGS)]).toEqual([1, MINE]);
  expect(refused.stdout.replace(/\s+/g, ' ')).toMatch(/could not be run: .* So setup left no hooks in/);

  expect(setUp(CLI).status).toBe(0);
  expect(sandbox.read(CLAUDE_SETTINGS)).toContain('PermissionRequest');
  expect([setUp(broken).status, sandbox.read(CLAUDE_SETTINGS)]).toEqual([1, MINE]);
});

test('setup goes on when the serialport package cannot be linked', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, MINE);
  sandbox.write('no-links.cjs', "require('node:fs').symlinkSync = () => { throw new Error('ENOTSUP'); };");
  const env = {NODE_OPTIONS: `--require ${JSON.stringify(path.join(sandbox.home, 'no-links.cjs'))}`};
  expect((await sandbox.bellboard(['setup', '--yes'], {env})).exitCode).toBe(0);
  expect(sandbox.read('.local/state/bellboard/log.jsonl')).toContain('no serialport package');
});
