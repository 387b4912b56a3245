import {SECOND_MS} from '../../../core/time.ts';
import type {IncomingSample, WindowName} from '../../../usage/model/limit-samples.ts';
import {readCount} from '../../../usage/parser.ts';

interface RateWindow {
  used_percent?: unknown;
  window_minutes?: unknown;
  resets_at?: unknown;
  resets_in_seconds?: unknown;
}

/** The `rate_limits` of a `token_count`. The oldest rollouts have flat keys, such as `primary_used_percent`. */
export interface RateLimits extends Record<string, unknown> {
  primary?: RateWindow | null;
  secondary?: RateWindow | null;
}

/** The account's own windows. A `primary` may be the weekly one, so they are told apart by their length. */
export function parseLimitSamples(limits: RateLimits, readAtMs: number): IncomingSample[] {
  // Other ids are the separate limits of single models.
  if ((limits.limit_id ?? 'codex') !== 'codex') return [];
  return (['primary', 'secondary'] as const).flatMap((slot) => {
    const given: RateWindow = limits[slot] ?? {
      used_percent: limits[`${slot}_used_percent`],
      window_minutes: limits[`${slot}_window_minutes`],
    };
    const window = findWindow(readCount(given.window_minutes));
    if (!window || typeof given.used_percent !== 'number') return [];
    const inMs = readCount(given.resets_in_seconds) * SECOND_MS;
    const resetsAtMs = readCount(given.resets_at) * SECOND_MS || (inMs > 0 ? readAtMs + inMs : null);
    return [{window, percent: given.used_percent, readAtMs, resetsAtMs, hasReliableTime: true}];
  });
}

function findWindow(minutes: number): WindowName | undefined {
  // Some versions are a minute short.
  if (Math.abs(minutes - 300) <= 1) return '5h';
  return Math.abs(minutes - 10_080) <= 1 ? '7d' : undefined;
}
