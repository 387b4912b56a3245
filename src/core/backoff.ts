import {SECOND_MS} from './time.ts';

export const LONGEST_BACKOFF_MS = 30 * SECOND_MS;

/** How long to wait after that many failures in a row: `firstMs` after the first, doubling up to `longestMs`. */
export function backoffMs(failures: number, firstMs = SECOND_MS, longestMs = LONGEST_BACKOFF_MS): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1));
}
