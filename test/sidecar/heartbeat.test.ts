import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {takePidfile} from '../../src/sidecar/pidfile.ts';
import {startSidecarHeartbeat} from '../../src/sidecar/heartbeat.ts';
import {runningSidecar} from '../../src/store/sidecar/lifecycle.ts';
import {enterSandbox} from '../support/scratch.ts';

function begin() {
  const sandbox = enterSandbox();
  vi.useFakeTimers({now: Date.now()});
  takePidfile();
  const life = {sandbox, hasWork: true, hasEnded: false};
  const heartbeat = startSidecarHeartbeat(() => life.hasWork);
  void heartbeat.ended.then(() => (life.hasEnded = true));
  onTestFinished(() => {
    heartbeat.stop();
    vi.useRealTimers();
  });
  return life;
}

test('it stays, with a fresh pidfile, while there is work, and leaves a minute after', async () => {
  const life = begin();
  await vi.advanceTimersByTimeAsync(3600_000);
  expect(runningSidecar()?.process.pid).toBe(process.pid);
  life.hasWork = false;
  await vi.advanceTimersByTimeAsync(45_000);
  expect(life.hasEnded).toBe(false);
  await vi.advanceTimersByTimeAsync(15_000);
  expect(life.hasEnded).toBe(true);
});

test('with nothing to watch, it leaves a deleted state folder deleted', async () => {
  const life = begin();
  life.hasWork = false;
  fs.rmSync(life.sandbox.state, {recursive: true});
  await vi.advanceTimersByTimeAsync(16_000);
  expect([life.hasEnded, fs.existsSync(life.sandbox.state)]).toEqual([true, false]);
});
