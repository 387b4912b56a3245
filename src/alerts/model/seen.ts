import type {Session} from '../../core/session.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import type {UserPresence} from './presence.ts';

/** Whoever touched a key this shortly before a result was still there to see it. */
const ATTENTION_MS = 30 * SECOND_MS;
const WATCH_MS = 15 * MINUTE_MS;

/** The unseen rows whose own terminal has the focus, with a person in front of it. */
export function newlySeen(sessions: Session[], where: UserPresence): Session[] {
  if (where.away) return [];
  return sessions.filter(
    ({id, unseen, sinceMs}) =>
      unseen && where.watching.get(id) && (where.inputAtMs ?? Infinity) >= sinceMs - ATTENTION_MS,
  );
}

/** How often to look whether the user has gone to an unseen row: ever more rarely as it ages, and then no more. */
export function seenProbeInterval(sessions: Session[], nowMs: number): number {
  const ages = sessions
    .filter(({unseen, location: place, host}) => unseen && place && !host)
    .map(({sinceMs}) => nowMs - sinceMs);
  const ageMs = Math.min(...ages);
  return ageMs > WATCH_MS ? Infinity : Math.max(2 * SECOND_MS, ageMs / 8);
}
