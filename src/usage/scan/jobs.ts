import * as z from 'zod/mini';
import {messageOf} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../core/time.ts';
import {expiresAtMs} from '../model/limit-samples.ts';
import {accountKey} from '../limits/accounts.ts';
import {withLock} from '../../store/lock.ts';
import {log} from '../../store/log.ts';
import {defineRecords} from '../../store/records.ts';
import type {LimitEstimate} from '../model/limit-model.ts';
import {updatePrices} from '../prices.ts';
import {backoffMs} from '../../core/backoff.ts';
import type {UsageParser} from '../parser.ts';

const REFRESH_MS = 5 * MINUTE_MS;
const MAX_PAUSE_MS = 6 * HOUR_MS;
/** The smallest relative error to assume, however well the weights fit their samples. */
const MIN_ERROR = 0.1;

/** By job: when it was last tried, and how many times in a row it has failed. */
const attempts = defineRecords('usage/attempts', z.object({atMs: z.number(), failures: z.number()}));

/** Updates the prices once a day, if `usage.dailyPrices` is on. Returns whether it did. */
export async function updatePricesDaily(parsers: UsageParser[], {usage}: Settings): Promise<boolean> {
  if (!usage.dailyPrices) return false;
  return runIfDue('prices', DAY_MS, HOUR_MS, () => updatePrices(parsers, usage.pricesUrl));
}

/** Makes the agent fetch the limits of each working account whose estimate may be a point off. Returns whether any did. */
export async function refreshLimits(
  parsers: UsageParser[],
  workingConfigDirs: Set<string | null>,
  estimates: LimitEstimate[],
): Promise<boolean> {
  const refreshes = parsers.flatMap((parser) =>
    parser.listConfigDirs().map(async (configDir) => {
      const own = estimates.filter((estimate) => estimate.configDir === configDir);
      const isInDoubt = own.length === 0 || own.some(mayBeOff);
      // Without a subscription there is nothing to fetch.
      if (!workingConfigDirs.has(configDir) || !isInDoubt || !parser.readAccount?.(configDir)) return false;
      return runIfDue(`limits-${accountKey(configDir)}`, REFRESH_MS, 2 * REFRESH_MS, async () => {
        const startedAtMs = Date.now();
        await parser.refreshAccount?.(configDir);
        const samples = parser.readAccount?.(configDir)?.samples ?? [];
        if (!samples.some(({readAtMs}) => readAtMs > startedAtMs - REFRESH_MS))
          throw new Error(`${parser.agent} fetched no new limits for ${configDir}.`);
      });
    }),
  );
  return (await Promise.all(refreshes)).includes(true);
}

function mayBeOff({window, sample, limitModel, points}: LimitEstimate): boolean {
  if (points === undefined || expiresAtMs(sample, window) <= Date.now()) return true;
  return points * Math.max(MIN_ERROR, limitModel?.error ?? 0) >= 1;
}

/**
 * Runs `job` if it is due, and backs off after failures. An attempt is stored as failed until it succeeds, in
 * case of a crash.
 */
async function runIfDue(
  key: string,
  everyMs: number,
  retryMs: number,
  job: () => Promise<unknown>,
): Promise<boolean> {
  const atMs = Date.now();
  const isDue = withLock(`${attempts.fileOf(key)}.lock`, () => {
    const last = attempts.read(key) ?? {atMs: 0, failures: 0};
    const pauseMs = last.failures > 0 ? backoffMs(last.failures, retryMs, MAX_PAUSE_MS) : everyMs;
    if (Math.abs(atMs - last.atMs) < pauseMs) return false;
    attempts.write(key, {atMs, failures: last.failures + 1});
    return true;
  });
  if (!isDue) return false;
  try {
    await job();
    attempts.write(key, {atMs, failures: 0});
    return true;
  } catch (error) {
    log('fault', messageOf(error));
    return false;
  }
}
