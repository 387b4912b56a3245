import * as z from 'zod/mini';
import {sharedSessionSchema, warningsSchema} from './model/shared-session.ts';
import {processRefSchema} from '../system/process/index.ts';
import {defineRecords} from '../store/records.ts';

const snapshotSchema = z.lazy(() =>
  z.object({
    /** The snapshot is current only while this process lives. */
    sidecar: processRefSchema,
    /** Why the host is not connected, or null if it is. */
    fault: z.nullable(z.string()),
    /** When the snapshot was written, or when the connection was lost. */
    atMs: z.number(),
    /** This machine's clock minus the host's. */
    offsetMs: z.number(),
    sessions: z.array(sharedSessionSchema),
    unattended: z.number(),
    warnings: warningsSchema,
  }),
);

export type HostSnapshot = z.infer<typeof snapshotSchema>;

/** By host name: the last state that the sidecar received. */
export const hostSnapshots = defineRecords('live/hosts', snapshotSchema);
