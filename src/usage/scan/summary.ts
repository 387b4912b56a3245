import fs from 'node:fs';
import {METERS} from '../../agents/meters.ts';
import {DAY_MS} from '../../core/time.ts';
import {lastDays} from '../model/days.ts';
import {type DailyUsage, costOfDailyUsage, groupDailyUsage} from '../model/daily-usage.ts';
import {WIDE} from '../model/models.ts';
import {contexts} from '../contexts.ts';
import {type ScanSummary, scanSummaries} from './records.ts';
import type {LimitEstimate} from '../limits/estimates.ts';
import {compactions} from './findings.ts';

/** A status line that still runs writes its record again. */
const CONTEXT_KEPT_MS = 2 * DAY_MS;

/** Writes what the feed shows, from the cells of every conversation that may still be open. */
export function publishSummary(cells: DailyUsage[], outlooks: LimitEstimate[], nowMs: number): ScanSummary {
  const {fromMs} = lastDays(1, nowMs);
  const sessions = [...groupDailyUsage(cells, ({origin}) => origin.session)].filter(([, own]) =>
    own.every(({cost}) => cost !== undefined),
  );
  const today = cells.filter(({dayMs}) => dayMs === fromMs);
  const summary: ScanSummary = {
    today: {fromMs, usd: costOfDailyUsage(today), isPartial: today.some(({cost}) => cost === undefined)},
    sessionUsd: Object.fromEntries(sessions.map(([session, own]) => [session, costOfDailyUsage(own) ?? 0])),
    compactsAt: compactionPoints(cells),
    estimates: outlooks.flatMap(({home, window, reading: {readAtMs}, points}) =>
      points ? [{account: home, window, readAtMs, points}] : [],
    ),
  };
  // Every board redraws for a new file.
  scanSummaries.writeIfChanged(summary);
  return summary;
}

function compactionPoints(cells: DailyUsage[]): Record<string, number> {
  const seen = compactions.read() ?? {};
  const points: Record<string, number> = {};
  for (const base of new Set(cells.map(({origin}) => origin.model))) {
    for (const model of [base, base + WIDE]) {
      const tokens =
        seen[model]?.tokens ?? METERS.map((meter) => meter.usualCompaction?.(model)).find(Boolean);
      if (tokens) points[model] = tokens;
    }
  }
  return points;
}

/** Removes the status line's records of conversations that have long been still. */
export function forgetOldContexts(nowMs: number): void {
  for (const key of contexts.keys()) {
    const writtenAtMs = fs.statSync(contexts.fileOf(key), {throwIfNoEntry: false})?.mtimeMs ?? nowMs;
    if (writtenAtMs < nowMs - CONTEXT_KEPT_MS) contexts.remove(key);
  }
}
