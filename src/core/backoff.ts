import {SECOND_MS} from './time.ts';

export const LONGEST_BACKOFF_MS = 30 * SECOND_MS;

/** How long to wait after that many failures in a row: one second after the first, doubling up to 30 seconds. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_BACKOFF_MS, SECOND_MS * 2 ** (failures - 1));
}
