import {messageOf} from '../core/errors.ts';
import {MINUTE_MS} from '../core/time.ts';
import {log} from './log.ts';

const lastFaults = new Map<string, {text: string; atMs: number}>();

/** Logs a part's fault. One that repeats with every board is logged once in a while, lest it flush the log. */
export function logFault(part: string, error: unknown): void {
  const text = `${part}: ${messageOf(error)}`;
  const last = lastFaults.get(part);
  if (last?.text === text && performance.now() - last.atMs < 10 * MINUTE_MS) return;
  lastFaults.set(part, {text, atMs: performance.now()});
  log('fault', text);
}

/** Runs one part's work, so that its fault is logged and stops nothing else. */
export function attempt<T>(part: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    logFault(part, error);
    return undefined;
  }
}
