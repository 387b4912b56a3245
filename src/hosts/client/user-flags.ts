import {localId} from '../model/localize.ts';
import type {ClientMessage} from '../model/protocol.ts';
import type {SharedSession} from '../model/shared-session.ts';
import {digest} from '../../core/text.ts';
import {muteFlags, seenFlags} from '../../store/user-flags.ts';

/** One mark as each of the two machines has it. Undefined where there is none. */
interface Pair<T> {
  ours: T | undefined;
  theirs: T | undefined;
}

interface Pairs {
  /** The expiry by the host's clock; null for none. */
  mute: Pair<number | null>;
  seen: Pair<boolean>;
}

/** The side that changed wins. On a new link, what the host has not confirmed is sent again. */
function settle<T>(
  now: Pair<T>,
  last: Pair<T> | undefined,
  isNewLink: boolean,
): 'send' | 'adopt' | undefined {
  const isAlike = now.ours === now.theirs;
  // The host may seem to agree only because an order that this one takes back is still on its way.
  if (now.ours !== last?.ours) return isAlike && !last ? undefined : 'send';
  if (isAlike) return undefined;
  if (now.theirs !== last?.theirs) return 'adopt';
  return isNewLink ? 'send' : undefined;
}

/** Gives a function that keeps the mute and seen marks of a host's sessions alike on both machines. */
export function markKeeper(hostName: string, send: (order: ClientMessage) => void) {
  let known = new Map<string, Pairs>();

  function keepMute({id: session, mute}: SharedSession, offsetMs: number, isNewLink: boolean): Pairs['mute'] {
    const id = localId(hostName, session);
    const untilMs = muteFlags.read(id)?.untilMs;
    const hasExpired = (untilMs ?? Infinity) <= Date.now();
    const ours = hasExpired ? undefined : untilMs && untilMs - offsetMs;
    const theirs = mute?.untilMs;
    const step = settle({ours, theirs}, known.get(session)?.mute, isNewLink);
    if (step === 'send')
      send(ours === undefined ? {type: 'unmute', session} : {type: 'mute', session, untilMs: ours});
    if (step !== 'adopt') return {ours, theirs};
    if (theirs === undefined) muteFlags.remove(id);
    else muteFlags.write(id, {untilMs: theirs && theirs + offsetMs});
    return {ours: theirs, theirs};
  }

  function keepSeen({id: session, episode, unseen}: SharedSession, isNewLink: boolean): Pairs['seen'] {
    const id = localId(hostName, session);
    const mark = seenFlags.read(id);
    const pair = {ours: mark?.episode === digest(episode) ? mark.seen : undefined, theirs: !unseen};
    // Without a mark here, the row shows the host's own flag.
    if (pair.ours === undefined) return pair;
    const step = settle(pair, known.get(session)?.seen, isNewLink);
    if (step === 'send') send({type: 'seen', session, episode, seen: pair.ours});
    if (step !== 'adopt') return pair;
    seenFlags.remove(id);
    return {...pair, ours: undefined};
  }

  return (sessions: SharedSession[], offsetMs: number, {isNewLink = false} = {}): void => {
    known = new Map(
      sessions.map((session) => [
        session.id,
        {mute: keepMute(session, offsetMs, isNewLink), seen: keepSeen(session, isNewLink)},
      ]),
    );
  };
}
