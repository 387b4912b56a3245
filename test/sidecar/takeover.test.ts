import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {
  pidfile,
  HEARTBEAT_TIMEOUT_MS,
  sidecarHealth,
  stopSidecar,
  TAKEOVER_DELAY_MS,
} from '../../src/store/sidecar/lifecycle.ts';
import {build} from '../../src/store/bundles.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {ROOT} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {freeze, isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';
import {standIn} from '../device/desktop/support.ts';

function begin() {
  const sandbox = enterSandbox({sidecar: true});
  const sidecar = sidecarOf(sandbox);
  /** Dates the heartbeat back, so that it runs out in a second and a test need not wait for that. */
  function ageHeartbeat(ageMs = HEARTBEAT_TIMEOUT_MS - 1000) {
    const beatAt = new Date(Date.now() - ageMs);
    fs.utimesSync(sidecar.pidfile, beatAt, beatAt);
  }
  return {sandbox, sidecar, ageHeartbeat, alerts: recordAlerts(sandbox)};
}

test('the heartbeat and the takeover leave ten of the promised 45 seconds for starting Node', () => {
  expect(HEARTBEAT_TIMEOUT_MS + TAKEOVER_DELAY_MS).toBeLessThanOrEqual(35_000);
});

describe('a sidecar', () => {
  // Windows has no SIGSTOP.
  test.skipIf(process.platform === 'win32')(
    'that is frozen is replaced by a waiting hook, and on thawing neither sends nor cleans up',
    async () => {
      const {sandbox, sidecar, alerts, ageHeartbeat} = begin();
      const tmux = standIn(sandbox, 'tmux');
      const claude = fakeClaude(sandbox, {env: {TMUX: `${sandbox.root}/tmux.sock,1,0`, TMUX_PANE: '%0'}});
      await claude.prompt();
      await alerts.titles();
      const frozen = sidecar.pid();
      await freeze(frozen);
      await claude.ask();
      expect(sidecarHealth().status).toBe('running');

      ageHeartbeat();
      await waitFor(() => sidecarHealth().status === 'unresponsive');
      const successor = await sidecar.waitForPid(frozen);
      await alerts.waitFor('proj needs permission');
      await sidecar.waitForLog('stopped responding');

      const segmentCalls = () => tmux.calls().filter((call) => call.includes('@bellboard'));
      await waitFor(() => segmentCalls().at(-1)?.join(' ').includes('need you'));
      // The successor logs its alert only after the command has ended, and must write nothing after `logBefore` is read.
      await sidecar.waitForLog('needs permission: command');
      await freeze(successor);
      const callsBefore = segmentCalls().length;
      const logBefore = sidecar.log();
      process.kill(frozen, 'SIGCONT');
      await waitFor(() => !isAlive(frozen));
      expect(segmentCalls().slice(callsBefore)).toEqual([]);
      expect(sidecar.log()).toEqual(logBefore);
      process.kill(successor, 'SIGCONT');
      expect(await alerts.titles()).toEqual(['proj needs permission']);
      expect(sidecar.pid()).toBe(successor);
    },
  );

  // Windows has no SIGSTOP.
  test.skipIf(process.platform === 'win32')(
    'that thaws after its successor was uninstalled repeats no alert, and does not take the pidfile back',
    async () => {
      const {sandbox, sidecar, alerts, ageHeartbeat} = begin();
      await alerts.titles();
      const frozen = sidecar.pid();
      await freeze(frozen);
      ageHeartbeat(60_000);
      await fakeClaude(sandbox).fail();
      await alerts.waitFor('proj stopped with an error');
      expect(await stopSidecar()).toBe(true);
      const sent = alerts.all();

      process.kill(frozen, 'SIGCONT');
      await waitFor(() => !isAlive(frozen) || sidecar.pid());

      expect(sidecar.pid()).toBeUndefined();
      expect(alerts.all()).toEqual(sent);
    },
  );

  test('that died in another pid namespace is replaced by a stream', async () => {
    const {sandbox, sidecar, alerts, ageHeartbeat} = begin();
    const inContainer = {pid: 7, start: '1', domain: 'pid:[1]'};
    pidfile.write({process: inContainer, ...build, builtAtMs: Date.now(), dismissed: false});
    await fakeClaude(sandbox).fail();
    const stream = sandbox.bellboard(['stream'], {stdin: 'pipe'});
    await new Promise((resolve) => stream.stdout.once('data', resolve));
    expect(sidecar.pid()).toBe(7);

    ageHeartbeat();
    await alerts.waitFor('proj stopped with an error');
  });

  // Windows has no SIGSTOP.
  test.skipIf(process.platform === 'win32')(
    'that slept with the machine stays, and the one that was started on waking exits',
    async () => {
      const {sandbox, sidecar, alerts, ageHeartbeat} = begin();
      await alerts.titles();
      const pid = sidecar.pid();
      await freeze(pid);
      ageHeartbeat(8 * 3600_000);

      const second = sandbox.run(process.execPath, [path.join(ROOT, 'dist/sidecar.cjs')]);
      await waitFor(() => fs.existsSync(path.join(sandbox.state, 'sidecar/takeover.json')));
      process.kill(pid, 'SIGCONT');

      expect((await second).exitCode).toBe(0);
      expect(sidecarHealth()).toMatchObject({status: 'running', record: {process: {pid}}});
    },
  );

  // On Windows every signal kills at once, after which an alert may be repeated.
  test.skipIf(process.platform === 'win32')(
    'that is ended by a signal is started again by a waiting hook',
    async () => {
      const {sandbox, sidecar, alerts} = begin();
      await fakeClaude(sandbox).ask();
      await alerts.waitFor('proj needs permission');
      const pid = sidecar.pid();
      process.kill(pid, 'SIGTERM');
      await sidecar.waitForPid(pid);
      expect(await alerts.titles()).toEqual(['proj needs permission']);
    },
  );

  // Windows has no SIGSTOP.
  test.skipIf(process.platform === 'win32')(
    'that is frozen during uninstall exits when it thaws',
    async () => {
      const {sidecar, alerts, ageHeartbeat} = begin();
      await alerts.titles();
      const pid = sidecar.pid();
      await freeze(pid);
      ageHeartbeat(60_000);
      expect(await stopSidecar()).toBe(true);
      process.kill(pid, 'SIGCONT');
      await waitFor(() => !isAlive(pid));
    },
  );
});
