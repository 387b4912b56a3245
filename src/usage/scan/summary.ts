import fs from 'node:fs';
import {DAY_MS} from '../../core/time.ts';
import {lastDays} from '../model/period.ts';
import {type DailyUsage, sumUsd, groupDailyUsage} from '../model/daily-usage.ts';
import {WIDE_SUFFIX} from '../model/models.ts';
import {reportedContexts} from '../contexts.ts';
import {type ScanSummary, scanSummaries} from './records.ts';
import type {LimitEstimate} from '../limits/estimates.ts';
import {compactions} from './findings.ts';
import type {UsageParser} from '../parser.ts';

/** A status line that still runs writes its record again. */
const CONTEXT_KEPT_MS = 2 * DAY_MS;

/** Writes the summary for the board. `dailyUsage` must cover every conversation that may still be open. */
export function writeSummary(
  parsers: UsageParser[],
  dailyUsage: DailyUsage[],
  estimates: LimitEstimate[],
  nowMs: number,
): ScanSummary {
  const {fromMs} = lastDays(1, nowMs);
  const sessions = [...groupDailyUsage(dailyUsage, ({origin}) => origin.session)].filter(([, own]) =>
    own.every(({cost}) => cost !== undefined),
  );
  const today = dailyUsage.filter(({dayMs}) => dayMs === fromMs);
  const summary: ScanSummary = {
    today: {fromMs, usd: sumUsd(today), isPartial: today.some(({cost}) => cost === undefined)},
    sessionUsd: Object.fromEntries(sessions.map(([session, own]) => [session, sumUsd(own) ?? 0])),
    compactsAt: findCompactionPoints(parsers, dailyUsage),
    estimates: estimates.flatMap(({configDir, window, sample: {readAtMs}, points}) =>
      points ? [{account: configDir, window, readAtMs, points}] : [],
    ),
  };
  scanSummaries.writeIfChanged(summary);
  return summary;
}

function findCompactionPoints(parsers: UsageParser[], dailyUsage: DailyUsage[]): Record<string, number> {
  const seen = compactions.read() ?? {};
  const points: Record<string, number> = {};
  for (const base of new Set(dailyUsage.map(({origin}) => origin.model))) {
    for (const model of [base, base + WIDE_SUFFIX]) {
      const tokens =
        seen[model]?.tokens ?? parsers.map((parser) => parser.usualCompaction?.(model)).find(Boolean);
      if (tokens) points[model] = tokens;
    }
  }
  return points;
}

/** Removes the status line's records of conversations that have long been idle. */
export function removeOldContexts(nowMs: number): void {
  for (const key of reportedContexts.keys()) {
    const writtenAtMs = fs.statSync(reportedContexts.fileOf(key), {throwIfNoEntry: false})?.mtimeMs ?? nowMs;
    if (writtenAtMs < nowMs - CONTEXT_KEPT_MS) reportedContexts.remove(key);
  }
}
