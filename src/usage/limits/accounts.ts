import * as z from 'zod/mini';
import {digest} from '../../core/text.ts';
import {HOUR_MS} from '../../core/time.ts';
import {
  type IncomingSample,
  limitSampleSchema,
  shareReset,
  supersedes,
  WINDOWS,
} from '../model/limit-samples.ts';
import {withLock} from '../../store/lock.ts';
import {defineRecords} from '../../store/records.ts';

/** Enough for a few windows' worth of learning, and few enough that old weights fade. */
const KEPT_READINGS = 240;

const accountSchema = z.object({
  agent: z.string(),
  home: z.string(),
  plan: z.nullable(z.string()),
  windows: z.partialRecord(z.enum(WINDOWS), limitSampleSchema),
});

/** The key of the account that is signed in to one of an agent's folders. */
export const accountKey = (home: string): string => digest(home);

/** The freshest reading of each window. */
export const accounts = defineRecords('usage/accounts', accountSchema);

/** The readings at which each window changed, the oldest first. */
export const pastSamples = defineRecords(
  'usage/readings',
  z.partialRecord(z.enum(WINDOWS), z.array(limitSampleSchema)),
);

/** Takes in the arrivals that are fresher than what is known. Another `plan` than the known one starts again. */
export function recordLimitSamples(
  agent: string,
  home: string,
  plan: string | null,
  arrivals: IncomingSample[],
): void {
  const key = accountKey(home);
  withLock(`${accounts.fileOf(key)}.lock`, () => {
    const known = accounts.read(key);
    const isNewPlan = Boolean(plan && known?.plan && plan !== known.plan);
    const windows = isNewPlan ? {} : {...known?.windows};
    const past = isNewPlan ? {} : (pastSamples.read(key) ?? {});
    let hasMoved = isNewPlan;
    let isChanged = isNewPlan || (plan !== null && plan !== known?.plan);

    for (const arrival of arrivals) {
      const {window, readAtMs, resetsAtMs} = arrival;
      const last = windows[window];
      // After the clock is set back, a reading from its future would beat every real one.
      const isBelieved = last && last.readAtMs < Date.now() + HOUR_MS;
      if (!supersedes(arrival, isBelieved ? last : undefined)) continue;
      const reading = {percent: Math.min(100, Math.max(0, arrival.percent)), readAtMs, resetsAtMs};
      if (!last || last.percent !== reading.percent || !shareReset(last, reading)) {
        hasMoved = true;
        past[window] = [...(past[window] ?? []), reading].slice(-KEPT_READINGS);
      }
      windows[window] = reading;
      isChanged = true;
    }
    if (!isChanged) return;
    if (hasMoved) pastSamples.write(key, past);
    accounts.write(key, {agent, home, plan: plan ?? known?.plan ?? null, windows});
  });
}
