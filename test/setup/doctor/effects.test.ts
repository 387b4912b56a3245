import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {checkConfigDir} from '../../../src/agents/claude/setup/checks.ts';
import {HOOKS_OFF} from '../../../src/agents/shared/hooks-off.ts';
import {HOUR_MS, MINUTE_MS} from '../../../src/core/time.ts';
import {startHooksOffWatch} from '../../../src/agents/shared/hooks-off.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {anotherBuild, CLAUDE_SETTINGS, CODEX_HOOKS, doctorProblems} from '../../support/install.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {freeze, recordAlerts, sidecarOf} from '../../support/sidecar.ts';

async function setUp(options = {}) {
  const sandbox = enterSandbox(options);
  sandbox.write(CLAUDE_SETTINGS, {});
  recordAlerts(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  return sandbox;
}

function useFakeClock() {
  vi.useFakeTimers({toFake: ['Date']});
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

// These tests need SIGSTOP and Linux users.
describe.runIf(process.platform === 'linux')('doctor', () => {
  test('starts a sidecar, and finds it frozen at once, while its heartbeat is still recent', async () => {
    const sandbox = await setUp({sidecar: true});
    expect(await doctorProblems(sandbox)).toBe('');
    const pid = sidecarOf(sandbox).pid();
    await freeze(pid);
    expect(await doctorProblems(sandbox)).toContain(`fault Sidecar: Process ${pid} does not respond`);
    process.kill(pid, 'SIGCONT');
    expect(await doctorProblems(sandbox)).toBe('');
  });

  test('finds a sidecar that ended in a container', async () => {
    const sandbox = await setUp({sidecar: true});
    const process = {pid: 7, start: '1', domain: 'pid:[1]'};
    const claim = {version: 1, value: {process, version: '0.1.0', builtAtMs: 1, dismissed: false}};
    fs.utimesSync(sandbox.write(sidecarOf(sandbox).pidfile, claim), 0, 0);
    expect(await doctorProblems(sandbox)).toContain('fault Sidecar: Process 7 does not respond');
  });

  test.runIf(process.getuid?.() === 0)(
    'finds what a run as root left, also under sudo, and its repair works',
    async () => {
      const sandbox = await setUp();
      // The user may not be able to read the checkout.
      const cli = anotherBuild(sandbox, 0);
      await sandbox.run('chown', ['-hR', '65534', sandbox.root]);
      const asUser = {bellboard: (args) => sandbox.run(process.execPath, [cli, ...args], {uid: 65_534})};
      expect(await doctorProblems(asUser)).not.toContain('fault');

      const file = sandbox.write(path.join(sandbox.state, 'alerts/old.json'), '{}', 0o600);
      const expected = `fault Storage: A run as root left ${path.dirname(file)}`;
      expect(await doctorProblems(sandbox)).toContain(expected);
      const problems = await doctorProblems(asUser);
      expect(problems).toContain(expected);
      await sandbox.run('sh', ['-c', /`sudo (chown .*?)`/.exec(problems)[1]]);
      expect(await doctorProblems(asUser)).not.toContain('fault');
    },
  );

  test('finds a Claude Code session from which no hook has reported', async () => {
    const sandbox = await setUp();
    const claude = fakeClaude(sandbox, {file: {startedAt: Date.now() + 100}});
    const faults = () => checkConfigDir(claude.home).filter(({level}) => level === 'fault');
    expect(faults()).toEqual([]);
    useFakeClock()(MINUTE_MS);
    expect(faults()).toMatchObject([{text: expect.stringContaining(`process id ${claude.pid}`)}]);
    await claude.hook('SessionStart', {source: 'startup'});
    expect(faults()).toEqual([]);
  });

  test('finds a key that makes Codex ignore its hooks file', async () => {
    const sandbox = enterSandbox();
    sandbox.write(CODEX_HOOKS, {$schema: 'hooks.schema.json'});
    await sandbox.bellboard(['setup', '--yes']);
    expect(await doctorProblems(sandbox)).toMatch(/fault Codex hooks: .* has the key "\$schema"/);
  });
});

test('the sidecar stays for three days after the last session that could not have started it', () => {
  const advance = useFakeClock();
  const service: any = startHooksOffWatch({notify() {}});
  service.update({notes: []});
  expect(service.isBusy()).toBe(false);
  service.update({notes: [{id: HOOKS_OFF}]});
  advance(100 * HOUR_MS);
  service.update({notes: []});
  advance(71 * HOUR_MS);
  expect(service.isBusy()).toBe(true);
  advance(2 * HOUR_MS);
  expect(service.isBusy()).toBe(false);
});
