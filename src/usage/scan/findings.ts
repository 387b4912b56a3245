import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import type {IncomingSample} from '../model/limit-samples.ts';
import {accountKey, accounts, recordLimitSamples} from '../limits/accounts.ts';
import {defineRecord} from '../../store/records.ts';

/** Older readings neither hold nor teach anything. */
const MAX_SAMPLE_AGE_MS = 30 * DAY_MS;
/** A smaller context is not compacted for its size. */
const MIN_COMPACTED_TOKENS = 20_000;

/** By `sizedModel`: its latest automatic compaction. */
export const compactions = defineRecord(
  'usage/compactions',
  z.record(z.string(), z.object({tokens: z.number(), atMs: z.number()})),
);

type SampleWithPlan = IncomingSample & {plan: string | null};

/** Collects what transcripts tell besides steps. Files are read in any order, so it is applied in order of time. */
export class ScanFindings {
  readonly #nowMs: number;
  readonly #readings = new Map<string, {agent: string; samples: SampleWithPlan[]}>();
  readonly #compactions = compactions.read() ?? {};
  #hasNewCompaction = false;

  constructor(nowMs: number) {
    this.#nowMs = nowMs;
  }

  addLimitSample(agent: string, configDir: string, incoming: IncomingSample, plan: string | null): void {
    if (!(incoming.readAtMs > this.#nowMs - MAX_SAMPLE_AGE_MS)) return;
    if (!this.#readings.has(configDir)) this.#readings.set(configDir, {agent, samples: []});
    this.#readings.get(configDir)?.samples.push({...incoming, plan});
  }

  addCompaction(model: string, tokens: number, atMs: number): void {
    if (tokens < MIN_COMPACTED_TOKENS || !(atMs > (this.#compactions[model]?.atMs ?? 0))) return;
    this.#compactions[model] = {tokens, atMs};
    this.#hasNewCompaction = true;
  }

  commit(): void {
    if (this.#hasNewCompaction) compactions.write(this.#compactions);
    for (const [configDir, {agent, samples}] of this.#readings) {
      samples.sort((a, b) => a.readAtMs - b.readAtMs);
      const plan = currentPlan(configDir, samples);
      const lastOfOldPlan = samples.findLastIndex(
        (incoming) => incoming.plan !== null && incoming.plan !== plan,
      );
      recordLimitSamples(agent, configDir, plan, samples.slice(lastOfOldPlan + 1));
    }
    this.#readings.clear();
  }
}

/** An old transcript that is read late must not bring its plan back. */
function currentPlan(configDir: string, samples: SampleWithPlan[]): string | null {
  const known = accounts.read(accountKey(configDir));
  const knownAtMs = Math.max(0, ...Object.values(known?.windows ?? {}).map(({readAtMs}) => readAtMs));
  const latest = samples.findLast(({plan, readAtMs}) => plan !== null && readAtMs > knownAtMs);
  return latest?.plan ?? known?.plan ?? null;
}
