import * as z from 'zod/mini';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../core/time.ts';

export const WINDOWS = ['5h', '7d'] as const;
export type WindowName = (typeof WINDOWS)[number];

const WINDOW_MS = {'5h': 5 * HOUR_MS, '7d': 7 * DAY_MS};
/** Reports of one reset differ by rounding, or by the time that a relative one took to arrive. */
const RESET_SLACK_MS = 10 * MINUTE_MS;

export const limitSampleSchema = z.object({
  percent: z.number(),
  readAtMs: z.number(),
  resetsAtMs: z.nullable(z.number()),
});

/** What the provider said of one window, and when. */
export type LimitSample = z.infer<typeof limitSampleSchema>;

/** A reading as it arrives. Without `hasReliableTime` it may be older than it says, like the one that an idle session repeats. */
export interface IncomingSample extends LimitSample {
  window: WindowName;
  hasReliableTime: boolean;
}

/** When the reading stops meaning anything. */
export function expiresAtMs({readAtMs, resetsAtMs}: LimitSample, window: WindowName): number {
  return resetsAtMs ?? readAtMs + WINDOW_MS[window];
}

/** Whether both readings count towards the same reset. */
export function haveSameReset(a: LimitSample, b: LimitSample): boolean {
  return (
    a.resetsAtMs !== null && b.resetsAtMs !== null && Math.abs(a.resetsAtMs - b.resetsAtMs) < RESET_SLACK_MS
  );
}

/** Whether the sample is fresher than the known reading. */
export function supersedes(sample: IncomingSample, known: LimitSample | undefined): boolean {
  if (expiresAtMs(sample, sample.window) <= sample.readAtMs) return false;
  if (!known) return true;
  const isLater = sample.readAtMs > known.readAtMs;
  const isSurelyLater = isLater && sample.hasReliableTime;
  if (!haveSameReset(sample, known)) {
    // Another reset: the next window, or another account signed in to the same folder.
    return isSurelyLater || (isLater && expiresAtMs(sample, sample.window) > (known.resetsAtMs ?? 0));
  }
  if (sample.percent > known.percent) return isLater || !isEarlyReset(known, sample);
  // Use only grows within a window, so a slightly lower figure is from a request that started earlier.
  return isSurelyLater && (sample.percent === known.percent || isEarlyReset(sample, known));
}

/** Providers sometimes clear the counter before its time. */
function isEarlyReset(after: LimitSample, before: LimitSample): boolean {
  return after.percent < before.percent / 2 - 1;
}
