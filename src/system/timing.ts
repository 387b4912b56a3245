import {SECOND_MS} from '../core/time.ts';

/**
 * Runs `work` at once when `ask` is called, and then pauses for as many milliseconds as `work` returned.
 * All calls during a pause share one run at its end.
 */
export function throttle(work: () => number): {ask(): void; cancel(): void} {
  let timer: NodeJS.Timeout | undefined;
  let isAsked = false;

  function ask(): void {
    isAsked = timer !== undefined;
    if (isAsked) return;
    const pauseMs = work();
    if (pauseMs > 0) timer = setTimeout(wake, pauseMs);
  }

  function wake(): void {
    timer = undefined;
    if (isAsked) ask();
  }

  function cancel(): void {
    clearTimeout(timer);
    timer = undefined;
  }

  return {ask, cancel};
}

/** Blocks this thread, for synchronous code that waits a few milliseconds for another process. */
export function pauseSync(durationMs: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
}

/** Settles as `work` does, or rejects when that takes too long. The work itself goes on. */
export function withDeadline<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it did not answer in time')), timeoutMs);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Polls a condition. False when the time runs out first. */
export async function waitUntil(
  condition: () => boolean | Promise<boolean>,
  timeoutMs = 8 * SECOND_MS,
  pauseMs = 20,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  return true;
}
