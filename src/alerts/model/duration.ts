import {parseDuration} from '../../core/duration.ts';
import {UserError} from '../../core/errors.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS} from '../../core/time.ts';

/** The end of a mute that starts now and lasts "45m", "1h30m", "20" (minutes) or "today". */
export function parseMuteEnd(duration: string, nowMs: number): number {
  const text = duration.trim().toLowerCase().replace(/^\d+$/, '$&m');
  if (text === 'today') return new Date(nowMs).setHours(24, 0, 0, 0);
  const totalMs = parseDuration(text) ?? 0;
  if (totalMs > 0 && totalMs <= 365 * DAY_MS) return nowMs + totalMs;
  throw new UserError(
    `"${cleanLine(duration)}" is not a duration of up to a year. Use one such as 30m, 2h, 1h30m or today. Without one, the mute lasts until \`bellboard unmute\`. Name a session with --session.`,
  );
}
