import {DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS} from './time.ts';

const UNITS: Record<string, number> = {s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS};
const PART = /(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z]) ?/g;

/** The milliseconds in a duration such as "45m" or "1h30m". Undefined when the text is no duration. */
export function parseDuration(duration: string): number | undefined {
  const text = duration.trim().toLowerCase();
  if (text === '' || text.replace(PART, '') !== '') return undefined;
  const parts = [...text.matchAll(PART)].map(
    ([, count, unit = '']) => Number(count) * (UNITS[unit.charAt(0)] ?? 0),
  );
  return Math.ceil(parts.reduce((sum, partMs) => sum + partMs, 0));
}
