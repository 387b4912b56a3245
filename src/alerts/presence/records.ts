import * as z from 'zod/mini';
import {processRefSchema} from '../../system/process/process.ts';
import {defineRecords} from '../../store/records.ts';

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

/** The one key of the records below. */
export const CURRENT = 'current';

/** Since when the user is away by their own word. It lasts until `bellboard back`. */
export const awayFlag = defineRecords('marks/away', z.object({atMs: z.number()}));

/** What the sidecar last found, for the board's header. It holds only while that process lives. */
export const presenceReports = defineRecords(
  'live/presence',
  z.object({sidecar: processRefSchema, presence: z.enum(['here', 'nearby', 'away'])}),
);

/**
 * Whether each subagent's request may stay held, by request id. A held hook hides the agent's own dialog, so it lets
 * go on `false`, when no verdict comes within a second, and when the sidecar fails to renew `untilMs`.
 */
export const intercepts = defineRecords(
  'live/holds',
  z.object({untilMs: z.number(), verdicts: z.record(z.string(), z.boolean())}),
);
