/** Blocks this thread, for synchronous code that waits a few milliseconds for another process. */
export function pauseSync(durationMs: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
}
