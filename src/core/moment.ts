import {formatClock} from './time.ts';

/** The local time of day, with the date too when that is not today: "14:20", or "Jan 03 14:20". */
export function formatMoment(atMs: number, nowMs: number): string {
  const day = new Date(atMs).toDateString();
  return day === new Date(nowMs).toDateString()
    ? formatClock(atMs)
    : `${day.slice(4, 10)} ${formatClock(atMs)}`;
}
