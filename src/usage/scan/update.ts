import fs from 'node:fs';
import path from 'node:path';
import {UserError} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {SECOND_MS} from '../../core/time.ts';
import {type DailyUsage, sumDailyUsage} from '../model/daily-usage.ts';
import {lastDays, type Period, startOfDay} from '../model/period.ts';
import type {RateLimit} from '../../core/board.ts';
import {readLimits} from '../limits/accounts.ts';
import {tryLock} from '../../store/lock.ts';
import {statePath} from '../../store/paths.ts';
import {scanProgress} from './records.ts';
import {listFolder, removeFile} from '../../system/files.ts';
import {processRef} from '../../system/process/index.ts';
import {describeDamage} from '../ledger/day-files.ts';
import {Ledger} from '../ledger/ledger.ts';
import {estimateLimits, type LimitEstimate, readAgentAccounts} from '../limits/estimates.ts';
import {readPrices} from '../prices.ts';
import {scanTranscripts} from './scan.ts';
import {removeOldContexts, writeSummary} from './summary.ts';
import type {UsageParser} from '../parser.ts';

const PROGRESS_MS = 250;
/** How long another scanner may hold the lock without getting any further. */
const STALL_TIMEOUT_MS = 30 * SECOND_MS;

export interface UsageResult {
  /** The use within the requested period. */
  dailyUsage: DailyUsage[];
  estimates: LimitEstimate[];
  limits: RateLimit[];
  problems: string[];
}

/** Scans the transcripts and writes the board's summary. If another scan is running, it waits for that one first. */
export async function updateUsage(
  parsers: UsageParser[],
  settings: Settings,
  period: Period = lastDays(1, Date.now()),
  onProgress: (share: number) => void = () => {},
): Promise<UsageResult> {
  const lockFile = statePath('usage', 'scan.lock');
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
    const live = {fromMs: startOfDay(liveSinceMs), untilMs: Infinity};
    const liveUsage = sumDailyUsage(ledger.readGroups(live), live, prices);
    const estimates = estimateLimits(ledger, prices, nowMs);
    const summary = writeSummary(parsers, liveUsage, estimates, nowMs);
    const dailyUsage =
      period.fromMs < live.fromMs
        ? sumDailyUsage(ledger.readGroups(period), period, prices)
        : liveUsage.filter(({dayMs}) => dayMs >= period.fromMs && dayMs < period.untilMs);
    return {
      dailyUsage,
      estimates,
      limits: readLimits(nowMs, summary.estimates),
      problems: [...problems, ...describeDamage()],
    };
  } finally {
    scanProgress.remove();
    release();
  }
}

async function waitForLock(file: string, onProgress: (share: number) => void): Promise<() => void> {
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
function createProgressReporter(
  lockFile: string,
  onProgress: (share: number) => void,
): (share: number) => void {
  let reportedAtMs = performance.now();
  return (share) => {
    if (performance.now() - reportedAtMs < PROGRESS_MS) return;
    reportedAtMs = performance.now();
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
  for (const folder of [statePath('usage', 'days'), statePath('usage', 'cursors')]) {
    for (const name of listFolder(folder)) if (name.endsWith('.draft')) removeFile(path.join(folder, name));
  }
}
