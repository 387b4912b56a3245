import {UserError} from '../../core/errors.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS} from '../../core/time.ts';

const UNITS: Record<string, number> = {s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS};
const PART = /(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z]) ?/g;

/** The end of a mute that starts now and lasts "45m", "1h30m", "20" (minutes) or "today". */
export function parseMuteEnd(duration: string, nowMs: number): number {
  const text = duration.trim().toLowerCase().replace(/^\d+$/, '$&m');
  if (text === 'today') return new Date(nowMs).setHours(24, 0, 0, 0);
  const parts = [...text.matchAll(PART)].map(
    ([, count, unit = '']) => Number(count) * (UNITS[unit.charAt(0)] ?? 0),
  );
  const totalMs = parts.reduce((sum, partMs) => sum + partMs, 0);
  if (text.replace(PART, '') === '' && totalMs > 0 && totalMs <= 365 * DAY_MS)
    return nowMs + Math.ceil(totalMs);
  throw new UserError(
    `"${cleanLine(duration)}" is no duration of up to a year. Use one such as 30m, 2h, 1h30m or today, or none to mute until \`bellboard unmute\`. Name a session with --session.`,
  );
}
