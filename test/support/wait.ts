import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';

// Under Wine, programs start many times more slowly.
const TIMEOUT_MS = process.platform === 'win32' ? 120_000 : 30_000;
const MAX_PAUSE_MS = 150;

/** Polls until `probe` gives something truthy, and returns that. `describe` adds to the error when it never does. */
export async function waitFor(probe, describe: any = () => '', timeoutMs = TIMEOUT_MS) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const startMs = performance.now();
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${probe}\n${await describe()}`);
    // Many probes start a program, and would take the CPU from what they wait for.
    await pause(Math.min(20 + 2 * (performance.now() - startMs), MAX_PAUSE_MS));
  }
}

/** Makes a function that waits until a session's row is in a state and `also` holds for it, and returns the row. */
export function stateWaiter(row, describe) {
  return (state, also = (_row) => true) =>
    waitFor(
      async () => {
        const found = await row();
        return found?.state === state && also(found) && found;
      },
      async () => `Wanted ${state}: ${await describe()}`,
    );
}

/** Linux gives a new process its arguments and variables a moment after its name, and after `spawn` has returned. */
export function waitForStart(pid) {
  return waitFor(() => process.platform !== 'linux' || fs.readFileSync(`/proc/${pid}/environ`).length > 0);
}
