import * as z from 'zod/mini';
import type {SessionSummary} from './model/segment.ts';
import {PROCESS_STATES, STATES} from '../core/session.ts';
import {defineRecord} from '../store/records.ts';
import {runningSidecar, shouldReplace} from '../store/sidecar/lifecycle.ts';
import {isSameJson} from '../core/json.ts';
import type {StartService} from '../core/service.ts';

// `briefs` and `claim` are the names under which earlier releases stored this record.
const statusCache = defineRecord(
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
  'claim',
);

/** For the sidecar: keeps the sessions' states on file, so that a status bar need not work them out every few seconds. */
function writeStatusCache(all: SessionSummary[]): void {
  const record = {
    sidecarPid: process.pid,
    sessions: all.map(
      ({state, process: processState, unseen, continuesAtMs, label, host, unreachable, conversationId}) => ({
        state,
        process: processState,
        unseen,
        continuesAtMs,
        label,
        host,
        unreachable,
        conversationId,
      }),
    ),
  };
  if (isSameJson(record, statusCache.read())) return;
  // Should the write fail, no record is better than an old one.
  statusCache.remove();
  statusCache.write(record);
}

/** The sessions as the running sidecar sees them, or undefined when there is none to trust. */
export function readStatusCache(): SessionSummary[] | undefined {
  const [sidecar, record] = [runningSidecar(), statusCache.peek()];
  return !shouldReplace(sidecar) && record?.sidecarPid === sidecar?.process.pid
    ? record?.sessions
    : undefined;
}

/** The service that keeps the cache up to date. */
export const startStatusCache: StartService = () => ({
  update: ({sessions}) => writeStatusCache(sessions),
  stop() {},
});
