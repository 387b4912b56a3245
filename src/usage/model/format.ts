import {cleanLine} from '../../core/text.ts';
import {DAY_MS, formatAge, formatClock, MINUTE_MS} from '../../core/time.ts';
import type {RateLimit} from '../../core/board.ts';

/** Such as $12.40 or $1204. A cost too small for a cent is not shown as none. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.005) return '<$0.01';
  return `$${usd.toFixed(usd < 1000 ? 2 : 0)}`;
}

/** Such as 950, 32.1k or 1.20M. */
export function formatTokens(count: number): string {
  const rounded = Number(count.toPrecision(3));
  if (rounded < 1000) return String(Math.round(count));
  const power = Math.min(4, Math.floor(Math.log10(rounded) / 3));
  return `${(rounded / 1000 ** power).toPrecision(3)}${' kMBT'[power]}`;
}

/** Such as 58% or ≈61%. Only a limit that is used up reads 100%. */
export function formatPercent({percent, estimated}: RateLimit): string {
  return `${estimated ? '≈' : ''}${percent < 100 ? Math.min(99, Math.round(percent)) : 100}%`;
}

/** Whether the limit is an actual sample, not an estimate, and old enough that its age should be shown. */
export function isOldSample({estimated, readAtMs}: RateLimit, nowMs: number): boolean {
  return !estimated && nowMs - readAtMs >= 15 * MINUTE_MS;
}

/** The time of a reset, with its weekday when it is a day or more away. */
export function formatReset(atMs: number, nowMs: number): string {
  const weekday = new Date(atMs).toDateString().slice(0, 4);
  return `${atMs - nowMs < DAY_MS ? '' : weekday}${formatClock(atMs)}`;
}

/** The name of the account's folder, such as `claude-work`. */
export function formatAccount({account}: {account: string}): string {
  return cleanLine(account.replace(/^.*[\\/]\.?/s, ''), 40);
}

/** One line such as `5h 58% ↻14:20 · 7d ≈31%`. Accounts are named when there are several. */
export function formatLimits(limits: RateLimit[], nowMs: number): string {
  const isNamed = limits.some(({account}) => account !== limits[0]?.account);
  const parts = limits.map((limit, index) => {
    const {account, window, percent, readAtMs, resetsAtMs} = limit;
    const words = [
      isNamed && account !== limits[index - 1]?.account && formatAccount(limit),
      `${window} ${formatPercent(limit)}`,
      resetsAtMs !== null && (window === '5h' || percent >= 90) && `↻${formatReset(resetsAtMs, nowMs)}`,
      isOldSample(limit, nowMs) && `(${formatAge(nowMs - readAtMs)} ago)`,
    ];
    return words.filter(Boolean).join(' ');
  });
  return parts.join(' · ');
}
