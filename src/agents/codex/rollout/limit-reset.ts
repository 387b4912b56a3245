import {MINUTE_MS, SECOND_MS} from '../../../core/time.ts';
import type {RolloutLine} from './line.ts';

/** This machine's clock may be ahead of the API's. */
const MARGIN_MS = 30 * SECOND_MS;

/** "Try again at 2:36 PM." on the same day, and otherwise "Try again at Jan 4th, 2027 10:09 PM.", both in local time. */
const TRY_AGAIN = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;

/** When the last of the used-up windows resets, or 0 if none is used up. */
export function findWindowReset({primary, secondary}: NonNullable<RolloutLine['rate_limits']>): number {
  const times = [primary, secondary].map((window) =>
    window && window.used_percent >= 100 ? (window.resets_at ?? 0) * SECOND_MS : 0,
  );
  return Math.max(...times);
}

/**
 * From when a turn that a usage limit ended at `endedAtMs` can go on, or undefined if Codex did not say. The window's
 * time is preferred, because the message has no seconds and no time zone.
 */
export function findRetryTime(message: string, endedAtMs: number, windowResetMs = 0): number | undefined {
  const [, day, year, clock] = TRY_AGAIN.exec(message) ?? [];
  const date = day ? `${day}${year}` : new Date(endedAtMs).toDateString();
  const statedMs = clock ? Date.parse(`${date} ${clock}`) + MINUTE_MS : 0;
  return [windowResetMs, statedMs].map((atMs) => atMs + MARGIN_MS).find((atMs) => atMs > endedAtMs);
}
