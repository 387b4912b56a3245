import {createHook} from 'node:async_hooks';
import {SECOND_MS} from '../core/time.ts';

/** Longer than the feed's timer ever leaves the sidecar idle, and shorter than `TAKEOVER_DELAY_MS`. */
const PAUSE_MS = 3 * SECOND_MS;

/**
 * Calls `onResume` when this process runs again after it was frozen or the machine slept, before any other callback.
 *
 * A SIGCONT handler would be too late: Node first runs the timers that are overdue and the events that have queued up,
 * and any of them could send an alert. A container's freezer sends no signal at all.
 */
export function onResumeFromPause(onResume: () => void): void {
  let lastRanAtMs = Date.now();
  createHook({
    before() {
      const nowMs = Date.now();
      const wasPaused = Math.abs(nowMs - lastRanAtMs) > PAUSE_MS;
      lastRanAtMs = nowMs;
      if (wasPaused) onResume();
    },
  }).enable();
}
