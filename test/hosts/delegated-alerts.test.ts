import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {areAlertsDelegated, endDelegation, delegateAlerts} from '../../src/hosts/delegated-alerts.ts';
import {directReader} from '../../src/store/reader.ts';
import {enterSandbox} from '../support/scratch.ts';

test('a delegation expires after 30 seconds, when the clock is set back, and with its stream', () => {
  enterSandbox();
  const nowMs = Date.now();
  vi.setSystemTime(nowMs);
  onTestFinished(() => void vi.useRealTimers());
  expect(areAlertsDelegated()).toBe(false);

  delegateAlerts();
  const wakeAt = vi.fn();
  expect(areAlertsDelegated({...directReader, wakeAt})).toBe(true);
  expect(wakeAt).toHaveBeenCalledWith(nowMs + 30_000);
  expect(areAlertsDelegated({...directReader, liveness: () => 'dead'})).toBe(false);
  for (const shiftMs of [30_000, -3_600_000]) {
    vi.setSystemTime(nowMs + shiftMs);
    expect(areAlertsDelegated()).toBe(false);
  }
});

test("ending a delegation leaves another client's, and clears away one that a container left behind", () => {
  const sandbox = enterSandbox();
  const stream = {pid: 7, start: null, domain: 'pid:[1]'};
  for (const [name, untilMs] of Object.entries({lapsed: 1, held: Date.now() + 30_000}))
    sandbox.write(`${sandbox.state}/live/leases/${name}.json`, {version: 1, value: {stream, untilMs}});
  delegateAlerts();
  endDelegation();
  expect(fs.readdirSync(`${sandbox.state}/live/leases`)).toEqual(['held.json']);
});
