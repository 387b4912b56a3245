import * as z from 'zod/mini';
import {processRefSchema} from '../system/process/index.ts';
import {defineRecords, defineRecord} from './records.ts';

/**
 * By pid: each open board or popup. `focused` is true only when its terminal has reported focus.
 * `isHidden` is true while it is suspended or has lent its terminal to another program.
 */
export const openBoards = defineRecords(
  'boards',
  z.object({
    process: processRefSchema,
    focused: z.boolean(),
    isHidden: z.optional(z.boolean()),
    env: z.record(z.string(), z.string()),
  }),
);

/** The user's presence as the sidecar last found it, for the board's header. It is valid while that sidecar runs. */
export const presenceReports = defineRecord(
  'live/presence',
  z.object({sidecar: processRefSchema, presence: z.enum(['here', 'nearby', 'away'])}),
);
