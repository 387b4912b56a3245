import * as z from 'zod/mini';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../core/time.ts';

export const WINDOWS = ['5h', '7d'] as const;
export type WindowName = (typeof WINDOWS)[number];

const WINDOW_MS = {'5h': 5 * HOUR_MS, '7d': 7 * DAY_MS};
/** Two reports of one reset time can differ by rounding, or by the delay of a time given as "in N seconds". */
const RESET_SLACK_MS = 10 * MINUTE_MS;

export const limitSampleSchema = z.object({
  percent: z.number(),
  readAtMs: z.number(),
  resetsAtMs: z.nullable(z.number()),
});

/** How much of one limit was used at one time, as the provider reported it. */
export type LimitSample = z.infer<typeof limitSampleSchema>;

/** A new sample. Unless `hasReliableTime`, it may be older than `readAtMs`, as when an idle session repeats it. */
export interface IncomingSample extends LimitSample {
  window: WindowName;
  hasReliableTime: boolean;
}

export function expiresAtMs({readAtMs, resetsAtMs}: LimitSample, window: WindowName): number {
  return resetsAtMs ?? readAtMs + WINDOW_MS[window];
}

export function haveSameReset(a: LimitSample, b: LimitSample): boolean {
  if (a.resetsAtMs === null || b.resetsAtMs === null) return false;
  return Math.abs(a.resetsAtMs - b.resetsAtMs) < RESET_SLACK_MS;
}

/** Whether `sample` is more recent than `known`, judging by both its time and its figure. */
export function supersedes(sample: IncomingSample, known: LimitSample | undefined): boolean {
  if (expiresAtMs(sample, sample.window) <= sample.readAtMs) return false;
  if (!known) return true;
  const isLater = sample.readAtMs > known.readAtMs;
  const isSurelyLater = isLater && sample.hasReliableTime;
  if (!haveSameReset(sample, known)) {
    // This is the next window, or another account has signed in to the same config folder.
    return isSurelyLater || (isLater && expiresAtMs(sample, sample.window) > (known.resetsAtMs ?? 0));
  }
  if (sample.percent > known.percent) return isLater || !isEarlyReset(known, sample);
  // Use only grows within a window, so a slightly lower figure is from a call that started earlier.
  return isSurelyLater && (sample.percent === known.percent || isEarlyReset(sample, known));
}

/** Providers sometimes clear the counter before its time. */
function isEarlyReset(after: LimitSample, before: LimitSample): boolean {
  return after.percent < before.percent / 2 - 1;
}
