import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {reportHealth} from '../../../src/store/health.ts';
import {CLAUDE_SETTINGS, DATA} from '../../support/install.ts';
import {enterSandbox} from '../../support/scratch.ts';

async function faultsOf(sandbox) {
  const {stdout, exitCode} = await sandbox.bellboard(['doctor', '--json']);
  const faults = JSON.parse(stdout).checks.filter(({level}) => level === 'fault');
  expect(exitCode).toBe(faults.length > 0 ? 1 : 0);
  // Wine has no toasts.
  const others = faults.filter(({text}) => !text.startsWith('No banner can be shown on Windows'));
  return others.map(({text, repair}) => `${text} ${repair}`);
}

test('doctor finds a missing setup, drift and a hook that does nothing, and setup repairs each', async () => {
  const sandbox = enterSandbox();
  sandbox.write(CLAUDE_SETTINGS, {});
  expect(await faultsOf(sandbox)).toContainEqual(
    expect.stringContaining("none of bellboard's hooks. Run `bellboard setup`"),
  );

  await sandbox.bellboard(['setup', '--yes']);
  sandbox.configure({alerts: {events: {riskyCommand: true}}});
  const {folder} = JSON.parse(sandbox.read(path.join(DATA, 'installed.json')));
  fs.truncateSync(path.join(folder, 'bundles/hook-claude.cjs'), 100);
  expect(await faultsOf(sandbox)).toEqual([
    expect.stringContaining('lacks the hooks for PreToolUse. Run `bellboard setup`'),
    expect.stringContaining('recorded nothing. Run `bellboard setup`'),
  ]);

  await sandbox.bellboard(['setup', '--yes']);
  expect(await faultsOf(sandbox)).toEqual([]);
});

test('the report has the faults of settings and parts, and no secret, name or address', async () => {
  const sandbox = enterSandbox();
  sandbox.configure({
    approvals: {enabled: 'canary-value'},
    phone: {enabled: true, topic: 'canary-topic', server: 'https://canary.example/x', imessage: '+15550100'},
    hosts: {'canary-box': {command: ['ssh', 'me@canary-two']}},
  });
  reportHealth(
    'phone',
    false,
    'canary.example refused https://canary.example/x/canary-topic, for +15550100.',
  );
  const {stdout} = await sandbox.bellboard(['doctor', '--report']);
  expect(stdout).toMatch(/\[fault\] Settings: .*"approvals.enabled" is not valid/);
  expect(stdout).toMatch(/\[fault\] Phone: Last report: … refused/);
  expect(stdout).toContain('phone.enabled: true');
  expect(stdout).not.toMatch(/canary|5550100/);
  expect(stdout).not.toContain(sandbox.home);
});
