import {UserError} from '../../core/errors.ts';

/** Whole local days: from the midnight that starts the first until the one that ends the last. */
export interface Period {
  fromMs: number;
  untilMs: number;
}

/** The local midnight that starts the day, or a later or earlier one. Days are not all 24 hours long. */
export function startOfDay(atMs: number, daysLater = 0): number {
  const date = new Date(atMs);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

/** The local date, such as 2027-01-31. */
export function formatDay(atMs: number): string {
  const date = new Date(atMs);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, '0')).join('-');
}

/** That many days, up to the end of the day of `atMs`. */
export function lastDays(count: number, atMs: number): Period {
  return {fromMs: startOfDay(atMs, 1 - count), untilMs: startOfDay(atMs, 1)};
}

const DEFAULT_DAYS = 30;

/** The days that `--days`, `--from`, `--to` and `--all` ask for. The whole history starts at 0. */
export function parsePeriodFlags(
  {days, from, to, all}: Record<string, string | boolean | undefined>,
  nowMs: number,
): Period {
  if ([days, from, all].filter((flag) => flag !== undefined).length > 1)
    throw new UserError('Give only one of --days, --from and --all.');
  const lastMs = to === undefined ? nowMs : parseDay(String(to), '--to');
  const period = lastDays(days === undefined ? DEFAULT_DAYS : parseCount(String(days)), lastMs);
  if (all) return {...period, fromMs: 0};
  if (from === undefined) return period;
  const fromMs = parseDay(String(from), '--from');
  if (fromMs > startOfDay(lastMs))
    throw new UserError(`--from is ${from}, after the last day, ${formatDay(lastMs)}. Give an earlier day.`);
  return {...period, fromMs};
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new UserError(`--days is "${text}". Give a whole number from 1 to 99999, or use --all.`);
}

function parseDay(text: string, flag: string): number {
  const atMs = Date.parse(`${text}T00:00`);
  if (formatDay(atMs) !== text) throw new UserError(`${flag} is "${text}". Give a date, such as 2027-01-31.`);
  return atMs;
}
