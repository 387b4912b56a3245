import {expect, onTestFinished, test, vi} from 'vitest';
import {alertsClaimed, renewLease} from '../../src/store/lease.ts';
import {directReader} from '../../src/store/reader.ts';
import {enterSandbox} from '../support/scratch.ts';

test('a lease lapses after 30 seconds, when the clock is set back, and with its stream', () => {
  enterSandbox();
  const nowMs = Date.now();
  vi.setSystemTime(nowMs);
  onTestFinished(() => void vi.useRealTimers());
  expect(alertsClaimed()).toBe(false);

  renewLease();
  const wakeAt = vi.fn();
  expect(alertsClaimed({...directReader, wakeAt})).toBe(true);
  expect(wakeAt).toHaveBeenCalledWith(nowMs + 30_000);
  expect(alertsClaimed({...directReader, liveness: () => 'dead'})).toBe(false);
  for (const shiftMs of [30_000, -3_600_000]) {
    vi.setSystemTime(nowMs + shiftMs);
    expect(alertsClaimed()).toBe(false);
  }
});
