import {needsYou, type Session} from '../../core/session.ts';

export interface WaitResult {
  outcome: 'finished' | 'needs-you' | 'ended' | 'timed-out';
  session: Session | undefined;
}

/**
 * What ends a wait for one session; undefined to keep waiting. `first` is the session as the wait found it.
 * While `mayStartTurn` is true, a prompt may be on its way to the agent, so the result of the turn before does not count.
 */
export function checkSession(
  first: Session,
  sessions: Session[],
  mayStartTurn: boolean,
): WaitResult | undefined {
  const session = findAgain(first, sessions);
  if (!session) return {outcome: 'ended', session: first};
  if (hasOpenRequest(session)) return {outcome: 'needs-you', session};
  // An agent that has just started is idle for a moment before it takes the prompt from its command line.
  if (mayStartTurn && (session.episode === first.episode || session.state === 'idle')) return undefined;
  return toTurnResult(session);
}

/** What ends a wait for any session; undefined to keep waiting. `previous` holds the sessions of the last check. */
export function checkAnySession(previous: Session[], sessions: Session[]): WaitResult | undefined {
  const needy = sessions.find((each) => (each.state === 'error' ? needsYou(each) : hasOpenRequest(each)));
  if (needy) return {outcome: 'needs-you', session: needy};
  for (const session of sessions) {
    const before = findAgain(session, previous);
    // `/clear` and a new session are idle too, but they end no turn.
    const isNew = session.state === 'idle' ? before && isBusy(before) : before?.episode !== session.episode;
    const result = isNew && toTurnResult(session);
    if (result) return result;
  }
  const ended = previous.find((session) => isBusy(session) && !findAgain(session, sessions));
  return ended && {outcome: 'ended', session: ended};
}

/** An agent that is starting can get another id once it reports, so its process counts too. */
function findAgain({id, pid, host, process: phase}: Session, sessions: Session[]): Session | undefined {
  const isSameProcess = (other: Session) => phase === 'starting' && other.pid === pid && other.host === host;
  return sessions.find((other) => other.id === id) ?? sessions.find(isSameProcess);
}

function hasOpenRequest({state, requests}: Session): boolean {
  const isAnswered = requests.length > 0 && requests.every(({status}) => status === 'sent');
  return (state === 'approval' || state === 'question') && !isAnswered;
}

function isBusy({state}: Session): boolean {
  return ['working', 'compacting', 'background', 'approval', 'question'].includes(state);
}

/** An error counts even when the user has seen it, because the script has not. */
function toTurnResult(session: Session): WaitResult | undefined {
  const {state, continuesAtMs} = session;
  if (state === 'error' && continuesAtMs === null) return {outcome: 'needs-you', session};
  return state === 'done' || state === 'idle' ? {outcome: 'finished', session} : undefined;
}
