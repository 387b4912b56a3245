import {UserError} from '../../core/errors.ts';
import {formatDay, lastDays, type Period, startOfDay} from './days.ts';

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
