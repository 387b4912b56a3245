import * as z from 'zod/mini';
import type {SessionSummary} from './model/segment.ts';
import {PROCESS_STATES, STATES} from '../core/session.ts';
import {defineRecords} from '../store/records.ts';
import {CLAIM, runningSidecar, shouldReplace} from '../store/sidecar.ts';

const briefs = defineRecords(
  'live/briefs',
  z.lazy(() =>
    z.object({
      sidecarPid: z.number(),
      sessions: z.array(
        z.object({
          state: z.enum(STATES),
          process: z.enum(PROCESS_STATES),
          unseen: z.boolean(),
          continuesAtMs: z.nullable(z.number()),
          label: z.string(),
          host: z.nullable(z.string()),
          unreachable: z.boolean(),
          conversationId: z.nullable(z.string()),
        }),
      ),
    }),
  ),
);

/** For the sidecar: keeps the sessions' states on file, so that a status bar need not work them out every few seconds. */
export function writeStatusCache(all: SessionSummary[]): void {
  const record = {
    sidecarPid: process.pid,
    sessions: all.map(
      ({state, process, unseen, continuesAtMs, label, host, unreachable, conversationId}) => ({
        state,
        process,
        unseen,
        continuesAtMs,
        label,
        host,
        unreachable,
        conversationId,
      }),
    ),
  };
  if (JSON.stringify(record) === JSON.stringify(briefs.read(CLAIM))) return;
  // Should the write fail, no record is better than an old one.
  briefs.remove(CLAIM);
  briefs.write(CLAIM, record);
}

/** The sessions as the running sidecar sees them, or undefined when there is none to trust. */
export function readStatusCache(): SessionSummary[] | undefined {
  const [sidecar, record] = [runningSidecar(), briefs.peek(CLAIM)];
  return !shouldReplace(sidecar) && record?.sidecarPid === sidecar?.process.pid
    ? record?.sessions
    : undefined;
}
