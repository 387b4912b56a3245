import * as z from 'zod/mini';
import type {ReadContext} from '../store/reader.ts';
import type {SourceResult} from '../agents/agent.ts';
import type {AgentSession} from '../core/session.ts';
import {defineRecords} from '../store/records.ts';
import type {Cleanup} from '../store/stored-text.ts';

/** By session: when it was first found suspended. The system does not say when a process stopped. */
const suspensions = defineRecords(
  'live/suspended',
  z.lazy(() => z.object({sinceMs: z.number()})),
);

const WHY_NOT = 'The agent is suspended. Run `fg` in its terminal first.';

/**
 * Every agent's sessions, with those whose process is stopped shown as `suspended`. Such a row keeps its episode, so
 * nothing is announced again, or becomes unseen, when the agent goes on.
 */
export function applySuspensions(
  results: SourceResult[],
  {reader, nowMs}: ReadContext,
): Pick<SourceResult, 'sessions' | 'cleanups'> {
  const stale = suspensions.readAll(reader);
  const cleanups: Cleanup[] = [];
  const sessions = results.flatMap(({sessions: own, processes}) =>
    own.map((session) => {
      if (!processes.get(session.id)?.some((ref) => reader.isSuspended(ref))) return session;
      const known = stale.get(session.id);
      stale.delete(session.id);
      if (!known) cleanups.push(() => suspensions.write(session.id, {sinceMs: nowMs}));
      return asSuspended(session, known?.sinceMs ?? nowMs);
    }),
  );
  for (const id of stale.keys()) cleanups.push(() => suspensions.remove(id));
  return {sessions, cleanups};
}

function asSuspended(session: AgentSession, sinceMs: number): AgentSession {
  return {
    ...session,
    state: 'unknown',
    process: 'suspended',
    sinceMs,
    evidence: 'its process is stopped, as by Ctrl-Z',
    detail: 'Run `fg` in its terminal to continue.',
    tool: null,
    waitingFor: null,
    limited: false,
    continuesAtMs: null,
    turn: null,
    requests: session.requests.map((request) => ({...request, status: 'terminal-only', whyNot: WHY_NOT})),
  };
}
