import {onTestFinished, vi} from 'vitest';

/** Holds this process's clock, so that what is fresh stays so however slow the machine. Gives a way to move it on. */
export function holdClock(atMs = Date.now()) {
  vi.setSystemTime(atMs);
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}
