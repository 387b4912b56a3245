import fs from 'node:fs';
import path from 'node:path';
import {UserError} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {DAY_MS, SECOND_MS} from '../../core/time.ts';
import {type DailyUsage, sumUsd} from '../model/daily-usage.ts';
import {lastDays, type Period, startOfDay} from '../model/period.ts';
import type {LimitEstimate} from '../model/limit-model.ts';
import type {UsageResult} from '../model/report.ts';
import {readLimits} from '../limits/accounts.ts';
import {tryLock} from '../../store/lock.ts';
import {statePath} from '../../store/paths.ts';
import {scanLockFile, scanProgress, scanSummaries, type ScanSummary} from './records.ts';
import {listFolder, removeFile} from '../../system/files.ts';
import {processRef} from '../../system/process/index.ts';
import {describeDamage} from '../ledger/day-files.ts';
import {type DayOutline, outlineDay} from '../ledger/day-cache.ts';
import {Ledger} from '../ledger/ledger.ts';
import {estimateLimits, readAgentAccounts} from '../limits/estimates.ts';
import {readPrices} from '../prices.ts';
import {updateRepositories} from '../repositories.ts';
import {scanTranscripts} from './scan.ts';
import type {UsageParser} from '../parser.ts';
import {WIDE_SUFFIX} from '../model/models.ts';
import {reportedContexts} from '../contexts.ts';
import {compactions} from './findings.ts';

const PROGRESS_MS = 250;
/** How long another scanner may hold the lock without getting any further. */
const STALL_TIMEOUT_MS = 30 * SECOND_MS;
/** A status line that still runs writes its record again. */
const CONTEXT_KEPT_MS = 2 * DAY_MS;

type OnProgress = (share: number) => void;

/** Scans the transcripts and writes the board's summary. If another scan is running, it waits for that one first. */
export async function updateUsage(
  parsers: UsageParser[],
  settings: Settings,
  period: Period = lastDays(1, Date.now()),
  onProgress: OnProgress = () => {},
): Promise<UsageResult> {
  const lockFile = scanLockFile();
  const release = await waitForLock(lockFile, onProgress);
  try {
    removeTempFiles();
    const nowMs = Date.now();
    const ledger = new Ledger(nowMs);
    const reportProgress = createProgressReporter(lockFile, onProgress);
    const {liveSinceMs, problems} = scanTranscripts(parsers, ledger, nowMs, reportProgress);
    readAgentAccounts(parsers);
    removeOldContexts(nowMs);

    const prices = readPrices(parsers, settings);
    const liveDays = ledger.outline({fromMs: liveSinceMs, untilMs: Infinity}, prices);
    const today = ledger.sum(lastDays(1, nowMs), prices);
    const estimates = estimateLimits(ledger, prices, nowMs);
    const summary = writeSummary(parsers, liveDays, today, estimates, nowMs);
    const dailyUsage = ledger.sum(period, prices);
    const limits = readLimits(nowMs, summary.estimates);
    const repositories = updateRepositories(
      [...liveDays, outlineDay(dailyUsage)].flatMap(({folders}) => folders),
      outlineDay(today).folders,
    );
    return {dailyUsage, repositories, estimates, limits, problems: [...problems, ...describeDamage()]};
  } finally {
    scanProgress.remove();
    release();
  }
}

async function waitForLock(file: string, onProgress: OnProgress): Promise<() => void> {
  let share: number | undefined;
  for (let waitedMs = 0; waitedMs < STALL_TIMEOUT_MS; waitedMs += PROGRESS_MS / 5) {
    const release = tryLock(file);
    if (release) return release;
    const theirs = scanProgress.read()?.share;
    if (theirs !== undefined && theirs !== share) {
      onProgress((share = theirs));
      waitedMs = 0;
    }
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS / 5));
  }
  throw new UserError(
    `Another scan holds ${file} and is not moving. Resume or end the process named in that file.`,
  );
}

/** Tells boards and other scanners how far a scan has come, once it has lasted long enough to be noticed. */
function createProgressReporter(lockFile: string, onProgress: OnProgress): OnProgress {
  // `performance` would load a module that costs a twentieth of a short scan.
  const uptimeMs = () => process.uptime() * SECOND_MS;
  let reportedAtMs = uptimeMs();
  return (share) => {
    if (uptimeMs() - reportedAtMs < PROGRESS_MS) return;
    reportedAtMs = uptimeMs();
    // A scanner in another pid namespace can tell only by the lock's age that this process is alive.
    fs.utimesSync(lockFile, new Date(), new Date());
    scanProgress.write({scanner: processRef(), share});
    onProgress(share);
  };
}

/**
 * A scanner that is killed while writing leaves a temporary file. Only the owner of the scan's lock writes in
 * these folders.
 */
function removeTempFiles(): void {
  for (const folder of ['days', 'cursors', 'day-cache'].map((name) => statePath('usage', name))) {
    for (const name of listFolder(folder)) if (name.endsWith('.draft')) removeFile(path.join(folder, name));
  }
}

/** Writes the summary for the board. `liveDays` must cover every conversation that may still be open. */
function writeSummary(
  parsers: UsageParser[],
  liveDays: DayOutline[],
  today: DailyUsage[],
  estimates: LimitEstimate[],
  nowMs: number,
): ScanSummary {
  const fromMs = startOfDay(nowMs);
  const summary: ScanSummary = {
    today: {fromMs, usd: sumUsd(today), isPartial: today.some(({cost}) => cost === undefined)},
    sessionUsd: sumBySession(liveDays),
    compactsAt: findCompactionPoints(parsers, liveDays),
    estimates: estimates.flatMap(({configDir, window, sample: {readAtMs}, points}) =>
      points ? [{account: configDir, window, readAtMs, points}] : [],
    ),
  };
  scanSummaries.writeIfChanged(summary);
  return summary;
}

/** Leaves out the conversations that used a model without a price. */
function sumBySession(days: DayOutline[]): Record<string, number> {
  const totals = Object.create(null) as Record<string, number>;
  const unpriced: string[] = [];
  for (const {sessions, usd} of days) {
    sessions.forEach((session, index) => {
      if (usd[index] === null) unpriced.push(session);
      totals[session] = (totals[session] ?? 0) + (usd[index] ?? 0);
    });
  }
  for (const session of unpriced) delete totals[session];
  return totals;
}

function findCompactionPoints(parsers: UsageParser[], days: DayOutline[]): Record<string, number> {
  const seen = compactions.read() ?? {};
  const points: Record<string, number> = {};
  for (const base of new Set(days.flatMap(({models}) => models))) {
    for (const model of [base, base + WIDE_SUFFIX]) {
      const tokens =
        seen[model]?.tokens ?? parsers.map((parser) => parser.usualCompaction?.(model)).find(Boolean);
      if (tokens) points[model] = tokens;
    }
  }
  return points;
}

/** Removes the status line's records of conversations that have long been idle. */
function removeOldContexts(nowMs: number): void {
  for (const key of reportedContexts.keys()) {
    const writtenAtMs = fs.statSync(reportedContexts.fileOf(key), {throwIfNoEntry: false})?.mtimeMs ?? nowMs;
    if (writtenAtMs < nowMs - CONTEXT_KEPT_MS) reportedContexts.remove(key);
  }
}
