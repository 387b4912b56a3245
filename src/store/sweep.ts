// The one timer with which all of a process's live readers check what no file event tells. Waking an idle process
// costs more than the checks do.
import {FILE_EVENTS, isTrusted} from './trust.ts';

/** No event tells of a killed process, so this bounds how long its row outlives it. */
export const SWEEP_MS = 1500;
/** Every so many sweeps, files are compared too, in case an event was missed. */
const SWEEPS_PER_FILE_CHECK = 8;

type Sweep = (checksFiles: boolean) => void;

const listeners = new Set<Sweep>();
let timer: NodeJS.Timeout | undefined;

/** Calls `sweep` every `SWEEP_MS`, until the returned function is called. */
export function onSweep(sweep: Sweep): () => void {
  if (listeners.size === 0) timer = startTimer();
  listeners.add(sweep);
  return () => {
    if (listeners.delete(sweep) && listeners.size === 0) clearInterval(timer);
  };
}

function startTimer(): NodeJS.Timeout {
  let count = 0;
  return setInterval(() => {
    const checksFiles = ++count % SWEEPS_PER_FILE_CHECK === 0 || !isTrusted(FILE_EVENTS);
    for (const sweep of listeners) sweep(checksFiles);
  }, SWEEP_MS);
}
