import {SECOND_MS} from '../../core/time.ts';

/**
 * Gives a function that spends an amount at a time, and says whether that was allowed: `perSecond` on average,
 * and up to `burst` at once.
 */
export function allowance(perSecond: number, burst: number): (amount: number, nowMs: number) => boolean {
  let left = burst;
  let lastMs = -Infinity;
  return (amount, nowMs) => {
    left = Math.min(burst, left + ((nowMs - lastMs) / SECOND_MS) * perSecond) - amount;
    lastMs = nowMs;
    return left >= 0;
  };
}
