import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import type {IncomingSample} from '../model/limit-samples.ts';
import {accountKey, accounts, recordLimitSamples} from '../limits/accounts.ts';
import {defineRecord} from '../../store/records.ts';

/** Older readings neither hold nor teach anything. */
const USEFUL_MS = 30 * DAY_MS;
/** A smaller context is not compacted for its size. */
const LEAST_COMPACTED_TOKENS = 20_000;

/** By `sizedModel`: its latest automatic compaction. */
export const compactions = defineRecord(
  'usage/compactions',
  z.record(z.string(), z.object({tokens: z.number(), atMs: z.number()})),
);

type PlanArrival = IncomingSample & {plan: string | null};

/** Collects what transcripts tell besides steps. Files are read in any order, so it is applied in order of time. */
export class ScanFindings {
  readonly #nowMs: number;
  readonly #readings = new Map<string, {agent: string; arrivals: PlanArrival[]}>();
  readonly #compactions = compactions.read() ?? {};
  #hasNewCompaction = false;

  constructor(nowMs: number) {
    this.#nowMs = nowMs;
  }

  addReading(agent: string, home: string, arrival: IncomingSample, plan: string | null): void {
    if (!(arrival.readAtMs > this.#nowMs - USEFUL_MS)) return;
    if (!this.#readings.has(home)) this.#readings.set(home, {agent, arrivals: []});
    this.#readings.get(home)?.arrivals.push({...arrival, plan});
  }

  addCompaction(model: string, tokens: number, atMs: number): void {
    if (tokens < LEAST_COMPACTED_TOKENS || !(atMs > (this.#compactions[model]?.atMs ?? 0))) return;
    this.#compactions[model] = {tokens, atMs};
    this.#hasNewCompaction = true;
  }

  commit(): void {
    if (this.#hasNewCompaction) compactions.write(this.#compactions);
    for (const [home, {agent, arrivals}] of this.#readings) {
      arrivals.sort((a, b) => a.readAtMs - b.readAtMs);
      const plan = currentPlan(home, arrivals);
      const lastOfOldPlan = arrivals.findLastIndex(
        (arrival) => arrival.plan !== null && arrival.plan !== plan,
      );
      recordLimitSamples(agent, home, plan, arrivals.slice(lastOfOldPlan + 1));
    }
    this.#readings.clear();
  }
}

/** An old transcript that is read late must not bring its plan back. */
function currentPlan(home: string, arrivals: PlanArrival[]): string | null {
  const known = accounts.read(accountKey(home));
  const knownAtMs = Math.max(0, ...Object.values(known?.windows ?? {}).map(({readAtMs}) => readAtMs));
  const latest = arrivals.findLast(({plan, readAtMs}) => plan !== null && readAtMs > knownAtMs);
  return latest?.plan ?? known?.plan ?? null;
}
