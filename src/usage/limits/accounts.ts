import * as z from 'zod/mini';
import {digest} from '../../core/text.ts';
import {HOUR_MS} from '../../core/time.ts';
import {
  expiresAtMs,
  haveSameReset,
  type IncomingSample,
  limitSampleSchema,
  supersedes,
  WINDOWS,
} from '../model/limit-samples.ts';
import {withLock} from '../../store/lock.ts';
import {defineRecords} from '../../store/records.ts';
import type {RateLimit} from '../../core/board.ts';
import {directReader, type Reader} from '../../store/reader.ts';
import type {ScanSummary} from '../scan/records.ts';

/** Enough samples to cover a few windows, and few enough that the weights follow changes. */
const KEPT_SAMPLES = 240;

const accountSchema = z.object({
  agent: z.string(),
  home: z.string(),
  plan: z.nullable(z.string()),
  windows: z.partialRecord(z.enum(WINDOWS), limitSampleSchema),
});

/** Each config folder of an agent has one account signed in. */
export const accountKey = (configDir: string): string => digest(configDir);

/** By `accountKey`: the latest sample of each window. `home` is the stored name of the config folder. */
export const accounts = defineRecords('usage/accounts', accountSchema);

/** The samples at which each window's figure changed, the oldest first. The folder keeps its released name. */
export const pastSamples = defineRecords(
  'usage/readings',
  z.partialRecord(z.enum(WINDOWS), z.array(limitSampleSchema)),
);

/** Stores the samples that supersede the known ones. A change of `plan` discards all earlier samples. */
export function recordLimitSamples(
  agent: string,
  configDir: string,
  plan: string | null,
  samples: IncomingSample[],
): void {
  const key = accountKey(configDir);
  withLock(`${accounts.fileOf(key)}.lock`, () => {
    const known = accounts.read(key);
    const isNewPlan = Boolean(plan && known?.plan && plan !== known.plan);
    const windows = isNewPlan ? {} : {...known?.windows};
    const past = isNewPlan ? {} : (pastSamples.read(key) ?? {});
    let hasNewSample = isNewPlan;
    let isChanged = isNewPlan || (plan !== null && plan !== known?.plan);

    for (const incoming of samples) {
      const {window, readAtMs, resetsAtMs} = incoming;
      const last = windows[window];
      // After the clock is set back, a sample dated in the future would supersede every new one.
      const isPlausible = last && last.readAtMs < Date.now() + HOUR_MS;
      if (!supersedes(incoming, isPlausible ? last : undefined)) continue;
      const sample = {percent: Math.min(100, Math.max(0, incoming.percent)), readAtMs, resetsAtMs};
      if (!last || last.percent !== sample.percent || !haveSameReset(last, sample)) {
        hasNewSample = true;
        past[window] = [...(past[window] ?? []), sample].slice(-KEPT_SAMPLES);
      }
      windows[window] = sample;
      isChanged = true;
    }
    if (!isChanged) return;
    if (hasNewSample) pastSamples.write(key, past);
    accounts.write(key, {agent, home: configDir, plan: plan ?? known?.plan ?? null, windows});
  });
}

/** Every account's limits that have not reset since their last sample, with the estimated use since then added. */
export function readLimits(
  nowMs: number,
  estimates: ScanSummary['estimates'],
  reader: Reader = directReader,
): RateLimit[] {
  const all = [...accounts.readAll(reader).values()].sort((a, b) => (a.home < b.home ? -1 : 1));
  return all.flatMap(({agent, home: configDir, windows}) =>
    WINDOWS.flatMap((window) => {
      const sample = windows[window];
      if (!sample || expiresAtMs(sample, window) <= nowMs) return [];
      reader.wakeAt(expiresAtMs(sample, window));
      const own = estimates.filter(({account}) => account === configDir);
      const points =
        own.find((each) => each.window === window && each.readAtMs === sample.readAtMs)?.points ?? 0;
      // Only a sample can say that a limit is used up.
      const percent = Math.min(99, Math.round(sample.percent + points));
      const estimated = points >= 0.5 && percent > sample.percent;
      return [{agent, account: configDir, window, ...sample, estimated, ...(estimated && {percent})}];
    }),
  );
}
