import * as z from 'zod/mini';
import {WINDOWS} from '../model/limit-samples.ts';
import {processRefSchema} from '../../system/process/index.ts';
import {statePath} from '../../store/paths.ts';
import {defineRecord} from '../../store/records.ts';

const summarySchema = z.object({
  /** The local day of the scan. */
  today: z.object({fromMs: z.number(), usd: z.nullable(z.number()), isPartial: z.boolean()}),
  /** By conversation. One that used a model without a price is left out. */
  sessionUsd: z.record(z.string(), z.number()),
  /** By `modelWithWindow`: the context at which it is compacted. */
  compactsAt: z.record(z.string(), z.number()),
  /** The percentage points that each window has gained since the sample at `readAtMs`. */
  estimates: z.array(
    z.object({account: z.string(), window: z.enum(WINDOWS), readAtMs: z.number(), points: z.number()}),
  ),
});

export type ScanSummary = z.infer<typeof summarySchema>;

/** The last scan's results for the board, which never opens the ledger. */
export const scanSummaries = defineRecord('usage/summary', summarySchema);

/** How far a long scan has come. Valid only while `scanner` is alive. */
export const scanProgress = defineRecord(
  'usage/progress',
  z.object({scanner: processRefSchema, share: z.number()}),
);

/** The lock that a running scan holds. */
export const scanLockFile = (): string => statePath('usage', 'scan.lock');
