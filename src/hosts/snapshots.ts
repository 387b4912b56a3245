import * as z from 'zod/mini';
import {sharedSessionSchema, warningsSchema} from './model/shared-session.ts';
import {processRefSchema} from '../system/process/process.ts';
import {defineRecords} from '../store/records.ts';

const mirrorSchema = z.lazy(() =>
  z.object({
    /** It holds only while this process lives. */
    sidecar: processRefSchema,
    /** Why there is no link; null while there is one. */
    fault: z.nullable(z.string()),
    /** When it was written, or when the link was lost. */
    atMs: z.number(),
    /** Our clock less the host's. */
    offsetMs: z.number(),
    sessions: z.array(sharedSessionSchema),
    unattended: z.number(),
    warnings: warningsSchema,
  }),
);

export type HostSnapshot = z.infer<typeof mirrorSchema>;

/** By host: what the sidecar last heard from it. */
export const hostSnapshots = defineRecords('live/hosts', mirrorSchema);
