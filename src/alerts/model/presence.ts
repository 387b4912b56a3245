import type {ProbeResult} from '../../core/alert.ts';
import type {Presence} from '../../core/board.ts';
import {MINUTE_MS} from '../../core/time.ts';

/** Where the user is, at one moment. */
export interface UserPresence {
  /** Why the user counts as away, in words; null when they do not. */
  away: string | null;
  locked: boolean;
  /** The last key or mouse movement; null when nothing could tell. */
  inputAtMs: number | null;
  atBoard: boolean;
  /** By the id of each session that the probes covered: whether its very tab or pane has the focus. */
  watching: Map<string, boolean>;
}

/** Joins the probes with the user's own word. A focused window in front of an empty chair is not being looked at. */
export function locate(
  probed: ProbeResult,
  sessionIds: string[],
  {nowMs, awayByHand, awayAfterMinutes}: {nowMs: number; awayByHand: boolean; awayAfterMinutes: number},
): UserPresence {
  const {idleMs, locked} = probed;
  let away = null;
  if (awayByHand) away = 'you said that you are away';
  else if (locked) away = 'the screen is locked';
  else if (probed.detached) away = 'no terminal is attached';
  else if (idleMs !== null && idleMs >= awayAfterMinutes * MINUTE_MS) away = 'you have been idle';
  const watching = new Map(sessionIds.map((id) => [id, probed.watched.has(id)]));
  return {
    away,
    locked,
    inputAtMs: idleMs === null ? null : nowMs - idleMs,
    atBoard: probed.atBoard,
    watching,
  };
}

/** The user's presence as one session sees it, or as what concerns no session does, with the reason. */
export function presenceFor(where: UserPresence, sessionId?: string): {presence: Presence; why: string} {
  if (where.away) return {presence: 'away', why: where.away};
  if (sessionId && where.watching.get(sessionId)) return {presence: 'here', why: 'you are looking at it'};
  if (where.atBoard) return {presence: 'here', why: 'you are looking at the board'};
  return {presence: 'nearby', why: 'you are not looking at it'};
}

/** The one word for the board's header. */
export function overallPresence(where: UserPresence): Presence {
  const [watchedId] = [...where.watching].find(([, isWatched]) => isWatched) ?? [];
  return presenceFor(where, watchedId).presence;
}
