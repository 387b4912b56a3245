import type {ProbeResult} from '../../core/alert.ts';
import type {Presence} from '../../core/board.ts';
import type {AgentRequest} from '../../core/request.ts';
import {isLocal, type Session} from '../../core/session.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';

/** Where the user is, at one moment. */
export interface UserPresence {
  /** Why the user counts as away, in words; null when they do not. */
  away: string | null;
  locked: boolean;
  /** The last key or mouse movement; null when nothing could tell. */
  inputAtMs: number | null;
  atBoard: boolean;
  /** By the id of each session that the probes covered: whether its own tab or pane has the focus. */
  watching: Map<string, boolean>;
}

/** Combines a probe's result with `bellboard away`. A focused window does not prove that the user is there. */
export function interpretProbe(
  probed: ProbeResult,
  sessionIds: string[],
  {nowMs, awayByHand, awayAfterMinutes}: {nowMs: number; awayByHand: boolean; awayAfterMinutes: number},
): UserPresence {
  const {idleMs, locked, atBoard} = probed;
  let away = null;
  if (awayByHand) away = 'you said that you are away';
  else if (locked) away = 'the screen is locked';
  else if (probed.detached) away = 'no terminal is attached';
  else if (idleMs !== null && idleMs >= awayAfterMinutes * MINUTE_MS) away = 'you have been idle';
  const watching = new Map(sessionIds.map((id) => [id, probed.watched.has(id)]));
  return {away, locked, inputAtMs: idleMs === null ? null : nowMs - idleMs, atBoard, watching};
}

/** The user's presence for one session, with the reason. Leave `sessionId` out for an alert about no session. */
export function presenceFor(user: UserPresence, sessionId?: string): {presence: Presence; why: string} {
  if (user.away) return {presence: 'away', why: user.away};
  if (sessionId && user.watching.get(sessionId)) return {presence: 'here', why: 'you are looking at it'};
  if (user.atBoard) return {presence: 'here', why: 'you are looking at the board'};
  return {presence: 'nearby', why: 'you are not looking at it'};
}

/** The one word for the board's header. */
export function overallPresence(user: UserPresence): Presence {
  const [watchedId] = [...user.watching].find(([, isWatched]) => isWatched) ?? [];
  return presenceFor(user, watchedId).presence;
}

/** A user who touched a key at most this long before a turn ended was still there to see it. */
const ATTENTION_MS = 30 * SECOND_MS;
const WATCH_MS = 15 * MINUTE_MS;

/** The unseen rows whose own terminal has the focus, with a person in front of it. */
export function newlySeen(sessions: Session[], user: UserPresence): Session[] {
  if (user.away) return [];
  return sessions.filter(
    ({id, unseen, sinceMs}) =>
      unseen && user.watching.get(id) && (user.inputAtMs ?? Infinity) >= sinceMs - ATTENTION_MS,
  );
}

/** How often to probe whether the user has visited an unseen session. Probes get rarer with age, and end at `WATCH_MS`. */
export function seenProbeInterval(sessions: Session[], nowMs: number): number {
  const ages = sessions
    .filter((session) => session.unseen && session.location && !session.host)
    .map(({sinceMs}) => nowMs - sinceMs);
  const ageMs = Math.min(...ages);
  return ageMs > WATCH_MS ? Infinity : Math.max(2 * SECOND_MS, ageMs / 8);
}

/** The requests that a hook on this machine may be intercepting, which hides the agent's own dialog. */
export function listInterceptable(sessions: Session[]): {session: Session; request: AgentRequest}[] {
  return sessions
    .filter(isLocal)
    .flatMap((session) => session.requests.map((request) => ({session, request})))
    .filter(({request}) => request.subagent !== null && request.status === 'open');
}

/** A request stays intercepted only while nobody is at its terminal, waiting for the dialog. */
export function mayKeepIntercepting(
  session: Session,
  request: AgentRequest,
  user: UserPresence,
  jumpedAtMs = 0,
): boolean {
  if (jumpedAtMs >= request.openedAtMs) return false;
  if (user.atBoard) return true;
  // Someone who forgot to say that they are back must still get their dialog.
  const typesThere = user.watching.get(session.id) && (user.inputAtMs ?? 0) > request.openedAtMs;
  return user.away !== null && !typesThere;
}
