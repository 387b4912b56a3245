import * as z from 'zod/mini';
import {WINDOWS} from '../model/limit-samples.ts';
import {processRefSchema} from '../../system/process/index.ts';
import {defineRecord} from '../../store/records.ts';

const summarySchema = z.object({
  /** The local day of the scan. */
  today: z.object({fromMs: z.number(), usd: z.nullable(z.number()), isPartial: z.boolean()}),
  /** By conversation. One that used a model without a price is left out. */
  sessionUsd: z.record(z.string(), z.number()),
  /** By `sizedModel`: the context at which it is compacted. */
  compactsAt: z.record(z.string(), z.number()),
  /** The points that each window has gained since the reading of that time. */
  estimates: z.array(
    z.object({account: z.string(), window: z.enum(WINDOWS), readAtMs: z.number(), points: z.number()}),
  ),
});

export type ScanSummary = z.infer<typeof summarySchema>;

/** What the last scan found, small enough for the feed, which never opens the ledger. */
export const scanSummaries = defineRecord('usage/summary', summarySchema);

/** How far a long scan has come. It holds only while that process lives. */
export const scanProgress = defineRecord(
  'usage/progress',
  z.object({scanner: processRefSchema, share: z.number()}),
);
