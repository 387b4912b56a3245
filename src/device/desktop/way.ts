import * as z from 'zod/mini';
import type {Alert} from '../../core/alert.ts';
import {processRefSchema} from '../../system/process.ts';

export const receiptSchema = z.object({id: z.string(), waiter: z.optional(processRefSchema)});

/** What a way needs to replace or withdraw a banner: its id, and the process that waits for a click on it. */
export type Receipt = z.infer<typeof receiptSchema>;

/** One program that shows a banner or plays a sound. */
export interface Way {
  name: string;
  /** Rejects with the reason. `shown` is the receipt that it last gave for this alert's key. */
  deliver(alert: Alert, context: {shown?: Receipt; onClick(): void}): Promise<Receipt | void>;
  withdraw?(shown: Receipt): Promise<void>;
}
