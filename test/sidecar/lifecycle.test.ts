import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {bestEffort} from '../../src/core/errors.ts';
import {stopSidecar} from '../../src/store/sidecar/lifecycle.ts';
import {renameWithRetry} from '../../src/system/windows/rename.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {ROOT} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {appendCommand, freeze, isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';

function begin() {
  const sandbox = enterSandbox({sidecar: true});
  const sidecar = sidecarOf(sandbox);
  const alerts = recordAlerts(sandbox);
  const ledger = path.join(sandbox.state, 'alerts/ledger.json');

  function editPidfile(fields) {
    const stored = JSON.parse(sandbox.read(sidecar.pidfile));
    const draft = sandbox.write(`${sidecar.pidfile}.edit`, {
      ...stored,
      value: {...stored.value, ...fields},
    });
    renameWithRetry(draft, sidecar.pidfile);
  }

  const waitForRecord = () =>
    waitFor(() => fs.existsSync(ledger) && sandbox.read(ledger).includes('"confirmed"'));
  return {sandbox, sidecar, alerts, claude: fakeClaude(sandbox), editPidfile, waitForRecord};
}

describe('the sidecar', () => {
  test('is one, of many that start at once', async () => {
    const {sandbox, sidecar, alerts, claude} = begin();
    claude.setStatus('waiting', {waitingFor: 'permission prompt'});
    const starts = Array.from({length: process.platform === 'win32' ? 10 : 50}, () => {
      const child = sandbox.run(process.execPath, [path.join(ROOT, 'dist/sidecar.cjs')]);
      // At the usual priority, so many starts would hold up the other test files for seconds. This one may have ended.
      bestEffort(() => os.setPriority(child.pid, os.constants.priority.PRIORITY_BELOW_NORMAL));
      return child;
    });
    const running = () => starts.filter(({exitCode}) => exitCode === null).map(({pid}) => pid);
    await waitFor(() => running().length <= 1, running);
    await alerts.waitFor('proj needs permission');
    expect(await alerts.titles()).toEqual(['proj needs permission']);
    expect(running()).toEqual([sidecar.pid()]);
  });

  // It reads `/proc`.
  test.runIf(process.platform === 'linux')(
    "outlives its hook, and has none of the agent's secrets",
    async () => {
      const {sandbox, sidecar, alerts} = begin();
      const env = {ANTHROPIC_API_KEY: 'made-up', TMUX_PANE: '%1', TZ: 'Asia/Tokyo'};
      const {waiting} = await fakeClaude(sandbox, {project: 'api', env}).ask();
      const pid = await sidecar.waitForPid();
      const [, parent, , session] = fs
        .readFileSync(`/proc/${pid}/stat`, 'utf8')
        .split(') ')[1]
        .split(' ')
        .map(Number);
      expect(parent).not.toBe(waiting.pid);
      expect(session).not.toBe(
        Number(fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[3]),
      );
      const environment = fs.readFileSync(`/proc/${pid}/environ`, 'utf8');
      expect(environment).toContain('TZ=Asia/Tokyo');
      expect(environment).not.toMatch(/ANTHROPIC|TMUX_PANE|CLAUDE_PID/);

      waiting.kill('SIGKILL');
      await alerts.waitFor('api needs permission');
      expect(await alerts.titles()).toEqual(['api needs permission']);
      expect(sidecar.pid()).toBe(pid);
    },
  );

  test('comes back after kill -9, and sends the alert that it died sending', async () => {
    const {sandbox, sidecar, alerts, claude} = begin();
    const once = path.join(sandbox.root, 'killed');
    const append = appendCommand(alerts.file);
    const readPid = `[regex]::Match([IO.File]::ReadAllText('${sidecar.pidfile}'), 'pid.:([0-9]+)').Groups[1].Value`;
    const kill = `[Diagnostics.Process]::GetProcessById(${readPid}).Kill()`;
    recordAlerts(sandbox, {
      command:
        process.platform === 'win32'
          ? `if ([IO.File]::Exists('${once}')) { ${append} } else { [IO.File]::WriteAllText('${once}', ''); ${kill} }`
          : `if mkdir '${once}'; then kill -9 $PPID; else ${append}; fi`,
    });
    await claude.fail();
    const pid = await sidecar.waitForPid();
    await waitFor(() => !isAlive(pid));
    expect(await alerts.titles()).toEqual(['proj stopped with an error']);
  });

  test('is brought back by a waiting hook, and repeats nothing that it had recorded', async () => {
    const {sidecar, claude, alerts, waitForRecord} = begin();
    await claude.ask();
    await waitForRecord();
    const pid = sidecar.pid();
    process.kill(pid, 'SIGKILL');
    await sidecar.waitForPid(pid);
    expect(await alerts.titles()).toEqual(['proj needs permission']);
  });

  test('makes way for a newer build, and for no older one', async () => {
    const {sidecar, claude, alerts, editPidfile, waitForRecord} = begin();
    await claude.ask();
    await waitForRecord();
    const pid = sidecar.pid();
    editPidfile({builtAtMs: Date.now()});
    await alerts.titles();
    expect(sidecar.pid()).toBe(pid);

    editPidfile({builtAtMs: 1});
    await claude.hook('Notification', {notification_type: 'permission_prompt'});
    await waitFor(() => !isAlive(pid));
    expect(await alerts.titles()).toEqual(['proj needs permission']);
  });

  test('goes on when its state folder is deleted', async () => {
    const {sandbox, sidecar, claude, alerts, waitForRecord} = begin();
    claude.setStatus('waiting', {waitingFor: 'permission prompt'});
    await claude.hook('SessionStart', {source: 'startup'});
    await waitForRecord();
    const pid = sidecar.pid();
    fs.renameSync(sandbox.state, `${sandbox.state}.gone`);
    fs.rmSync(`${sandbox.state}.gone`, {recursive: true, maxRetries: 10});
    expect(await sidecar.waitForPid()).toBe(pid);
    expect(await alerts.titles()).toEqual(['proj needs permission']);
  });

  // Windows has no SIGSTOP.
  test.skipIf(process.platform === 'win32')('alerts on waking for what it slept through', async () => {
    const {sidecar, alerts, claude} = begin();
    await alerts.titles();
    const pid = sidecar.pid();
    await freeze(pid);
    await claude.fail();
    process.kill(pid, 'SIGCONT');
    await alerts.waitFor('proj stopped with an error');
    expect(await alerts.titles()).toEqual(['proj stopped with an error']);
  });

  test('leaves when it is asked to', async () => {
    const {sidecar, alerts} = begin();
    await alerts.titles();
    const pid = sidecar.pid();
    expect(await stopSidecar()).toBe(true);
    expect([isAlive(pid), sidecar.pid()]).toEqual([false, undefined]);
  });
});
