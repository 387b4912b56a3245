export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Seconds for a minute, then minutes, hours and days, so that a quiet board seldom changes. */
export function formatAge(ageMs: number): string {
  const age = Math.max(0, ageMs);
  if (age < MINUTE_MS) return `${Math.floor(age / SECOND_MS)}s`;
  if (age < HOUR_MS) return `${Math.floor(age / MINUTE_MS)}m`;
  return age < 2 * DAY_MS ? `${Math.floor(age / HOUR_MS)}h` : `${Math.floor(age / DAY_MS)}d`;
}

/** The local time of day, such as 14:20. */
export function formatClock(atMs: number): string {
  const date = new Date(atMs);
  return [date.getHours(), date.getMinutes()].map((part) => String(part).padStart(2, '0')).join(':');
}

/** Whether a time was stamped before the clock was set back. The slack covers a file written while it was being read. */
export function isInFuture(atMs: number, nowMs: number): boolean {
  return atMs > nowMs + 1000;
}

/** The local time of day, with the date too when that is not today: "14:20", or "Jan 03 14:20". */
export function formatMoment(atMs: number, nowMs: number): string {
  const day = new Date(atMs).toDateString();
  const isToday = day === new Date(nowMs).toDateString();
  return isToday ? formatClock(atMs) : `${day.slice(4, 10)} ${formatClock(atMs)}`;
}
