import type {AgentRequest} from '../../core/request.ts';
import {type Session, isLocal} from '../../core/session.ts';
import type {UserPresence} from './presence.ts';

/** The requests that a hook on this machine may be holding, with the agent's own dialog hidden behind it. */
export function holdable(sessions: Session[]): {session: Session; request: AgentRequest}[] {
  return sessions
    .filter(isLocal)
    .flatMap((session) => session.requests.map((request) => ({session, request})))
    .filter(({request}) => request.subagent !== null && request.status === 'open');
}

/** A request stays held only while nobody is at its terminal to miss the dialog. */
export function mayHold(
  session: Session,
  request: AgentRequest,
  where: UserPresence,
  jumpedAtMs = 0,
): boolean {
  if (jumpedAtMs >= request.openedAtMs) return false;
  if (where.atBoard) return true;
  // Someone who forgot to say that they are back must still get their dialog.
  const typesThere = where.watching.get(session.id) && (where.inputAtMs ?? 0) > request.openedAtMs;
  return where.away !== null && !typesThere;
}
