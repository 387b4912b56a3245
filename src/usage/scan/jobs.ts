import * as z from 'zod/mini';
import {METERS} from '../../agents/meters.ts';
import {messageOf} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../core/time.ts';
import {expiryOf} from '../model/limit-samples.ts';
import {accountKey} from '../limits/accounts.ts';
import {withLock} from '../../store/lock.ts';
import {log} from '../../store/log.ts';
import {defineRecords} from '../../store/records.ts';
import type {LimitEstimate} from '../limits/estimates.ts';
import {updatePrices} from '../prices.ts';
import {backoffMs} from '../../core/backoff.ts';

const REFRESH_MS = 5 * MINUTE_MS;
const LONGEST_PAUSE_MS = 6 * HOUR_MS;
/** Even weights that fit their readings well are not trusted further than this. */
const LEAST_ERROR = 0.1;

/** By chore: when it was last tried, and how many times in a row it has failed. */
const attempts = defineRecords('usage/attempts', z.object({atMs: z.number(), failures: z.number()}));

/** Updates the prices when the user chose that, and a day has passed. True if it did. */
export async function updatePricesDaily({usage}: Settings): Promise<boolean> {
  return usage.dailyPrices && attempt('prices', DAY_MS, HOUR_MS, () => updatePrices(usage.pricesUrl));
}

/** Has the agent fetch its limits for each of these folders whose estimate may be a point off. True if any did. */
export async function refreshLimits(
  workingHomes: Set<string | null>,
  outlooks: LimitEstimate[],
): Promise<boolean> {
  const refreshes = METERS.flatMap((meter) =>
    meter.homes().map(async (home) => {
      const own = outlooks.filter((outlook) => outlook.home === home);
      const isInDoubt = own.length === 0 || own.some(mayBeOff);
      // Without a subscription there is nothing to fetch.
      if (!workingHomes.has(home) || !isInDoubt || !meter.readAccount?.(home)) return false;
      return attempt(`limits-${accountKey(home)}`, REFRESH_MS, 2 * REFRESH_MS, async () => {
        const startedAtMs = Date.now();
        await meter.refreshAccount?.(home);
        if (!meter.readAccount?.(home)?.arrivals.some(({readAtMs}) => readAtMs > startedAtMs - REFRESH_MS))
          throw new Error(`${meter.agent} fetched no new limits for ${home}.`);
      });
    }),
  );
  return (await Promise.all(refreshes)).includes(true);
}

function mayBeOff({window, reading, fit, points}: LimitEstimate): boolean {
  if (points === undefined || expiryOf(reading, window) <= Date.now()) return true;
  return points * Math.max(LEAST_ERROR, fit?.error ?? 0) >= 1;
}

/** Does a chore if it is due. Each failure doubles the pause, and a try counts as failed until it has succeeded. */
async function attempt(
  key: string,
  everyMs: number,
  retryMs: number,
  chore: () => Promise<unknown>,
): Promise<boolean> {
  const atMs = Date.now();
  const isOurs = withLock(`${attempts.fileOf(key)}.lock`, () => {
    const last = attempts.read(key) ?? {atMs: 0, failures: 0};
    const pauseMs = last.failures > 0 ? backoffMs(last.failures, retryMs, LONGEST_PAUSE_MS) : everyMs;
    if (Math.abs(atMs - last.atMs) < pauseMs) return false;
    attempts.write(key, {atMs, failures: last.failures + 1});
    return true;
  });
  if (!isOurs) return false;
  try {
    await chore();
    attempts.write(key, {atMs, failures: 0});
    return true;
  } catch (error) {
    log('fault', messageOf(error));
    return false;
  }
}
