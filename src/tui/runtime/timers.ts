import type {Timer} from '../update/transition.ts';

/** Returns a function that makes the running timers match a list: it starts new ones and stops those not listed. */
export function createTimers(onElapsed: (id: string) => void): (timers: Timer[]) => void {
  const running = new Map<string, NodeJS.Timeout>();

  function start({id, ms}: Timer): void {
    const finish = () => running.get(id) === handle && running.delete(id) && onElapsed(id);
    // Node reads input between a timer and an immediate. So even on a busy machine, a key that was typed during the
    // wait is handled before the wait ends.
    const handle = setTimeout(() => setImmediate(finish), ms);
    running.set(id, handle);
  }

  return (timers) => {
    for (const [id, handle] of running) {
      if (timers.some((timer) => timer.id === id)) continue;
      clearTimeout(handle);
      running.delete(id);
    }
    for (const timer of timers) if (!running.has(timer.id)) start(timer);
  };
}
