import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import type {IncomingSample} from '../model/limit-samples.ts';
import {accountKey, accounts, recordLimitSamples} from '../limits/accounts.ts';
import {defineRecord} from '../../store/records.ts';

/** An older sample has expired, and is too old for fitting weights. */
const MAX_SAMPLE_AGE_MS = 30 * DAY_MS;
/** A compaction of a smaller context was not caused by its size. */
const MIN_COMPACTED_TOKENS = 20_000;

/** By `modelWithWindow`: its latest automatic compaction. */
export const compactions = defineRecord(
  'usage/compactions',
  z.record(z.string(), z.object({tokens: z.number(), atMs: z.number()})),
);

type SampleWithPlan = IncomingSample & {plan: string | null};

/** Collects a scan's limit samples and compactions. Files are read in any order, so `commit` applies them in time order. */
export class ScanFindings {
  readonly #nowMs: number;
  readonly #samples = new Map<string, {agent: string; samples: SampleWithPlan[]}>();
  readonly #compactions = compactions.read() ?? {};
  #hasNewCompaction = false;

  constructor(nowMs: number) {
    this.#nowMs = nowMs;
  }

  addLimitSample(agent: string, configDir: string, sample: IncomingSample, plan: string | null): void {
    if (!(sample.readAtMs > this.#nowMs - MAX_SAMPLE_AGE_MS)) return;
    if (!this.#samples.has(configDir)) this.#samples.set(configDir, {agent, samples: []});
    this.#samples.get(configDir)?.samples.push({...sample, plan});
  }

  addCompaction(model: string, tokens: number, atMs: number): void {
    if (tokens < MIN_COMPACTED_TOKENS || !(atMs > (this.#compactions[model]?.atMs ?? 0))) return;
    this.#compactions[model] = {tokens, atMs};
    this.#hasNewCompaction = true;
  }

  commit(): void {
    if (this.#hasNewCompaction) compactions.write(this.#compactions);
    for (const [configDir, {agent, samples}] of this.#samples) {
      samples.sort((a, b) => a.readAtMs - b.readAtMs);
      const plan = findCurrentPlan(configDir, samples);
      const lastOfOldPlan = samples.findLastIndex((sample) => sample.plan !== null && sample.plan !== plan);
      recordLimitSamples(agent, configDir, plan, samples.slice(lastOfOldPlan + 1));
    }
    this.#samples.clear();
  }
}

/** Only a sample newer than the stored ones can change the plan, since an old transcript may be read late. */
function findCurrentPlan(configDir: string, samples: SampleWithPlan[]): string | null {
  const known = accounts.read(accountKey(configDir));
  const knownAtMs = Math.max(0, ...Object.values(known?.windows ?? {}).map(({readAtMs}) => readAtMs));
  const latest = samples.findLast(({plan, readAtMs}) => plan !== null && readAtMs > knownAtMs);
  return latest?.plan ?? known?.plan ?? null;
}
