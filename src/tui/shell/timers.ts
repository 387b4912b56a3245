import type {Timer} from '../update/step.ts';

/**
 * Returns a function that makes the running timers match a list. It stops those that are no longer listed, and starts
 * new ones, once `ready` has resolved if it is given.
 */
export function createTimers(
  onElapsed: (id: string) => void,
): (timers: Timer[], ready?: Promise<void>) => void {
  const running = new Map<string, {handle?: NodeJS.Timeout}>();

  function start({id, ms}: Timer, ready: Promise<void> | undefined): void {
    const entry: {handle?: NodeJS.Timeout} = {};
    const finish = () => running.get(id) === entry && running.delete(id) && onElapsed(id);
    // Node reads input between a timer and an immediate. So even on a busy machine, a key that was typed during the
    // wait is handled before the wait ends.
    const begin = () => void (entry.handle = setTimeout(() => setImmediate(finish), ms));
    running.set(id, entry);
    if (ready) void ready.then(begin);
    else begin();
  }

  return (timers, ready) => {
    for (const [id, {handle}] of running) {
      if (timers.some((timer) => timer.id === id)) continue;
      clearTimeout(handle);
      running.delete(id);
    }
    for (const timer of timers) if (!running.has(timer.id)) start(timer, ready);
  };
}
