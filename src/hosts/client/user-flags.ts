import {localId} from '../model/localize.ts';
import type {ClientMessage} from '../model/protocol.ts';
import type {SharedSession} from '../model/shared-session.ts';
import {digest} from '../../core/text.ts';
import {muteFlags, seenFlags} from '../../store/user-flags.ts';

/** One user flag on both machines. Undefined where the flag is not set. */
interface Pair<T> {
  ours: T | undefined;
  theirs: T | undefined;
}

interface Pairs {
  /** The expiry by the host's clock; null for none. */
  mute: Pair<number | null>;
  seen: Pair<boolean>;
}

/** The side that changed wins. On a new connection, whatever the host has not confirmed is sent again. */
function chooseAction<T>(
  now: Pair<T>,
  last: Pair<T> | undefined,
  isNewConnection: boolean,
): 'send' | 'adopt' | undefined {
  const isEqual = now.ours === now.theirs;
  // A local change is sent even if both sides agree now, because an earlier, opposite message may still be in transit.
  if (now.ours !== last?.ours) return isEqual && !last ? undefined : 'send';
  if (isEqual) return undefined;
  if (now.theirs !== last?.theirs) return 'adopt';
  return isNewConnection ? 'send' : undefined;
}

/** Returns a function that keeps the mute and seen flags of a host's sessions equal on both machines. */
export function createFlagSync(hostName: string, send: (message: ClientMessage) => void) {
  let known = new Map<string, Pairs>();

  function syncMute({id: session, mute}: SharedSession, offsetMs: number, isNewConnection: boolean) {
    const id = localId(hostName, session);
    const untilMs = muteFlags.read(id)?.untilMs;
    const hasExpired = (untilMs ?? Infinity) <= Date.now();
    const ours = hasExpired ? undefined : untilMs && untilMs - offsetMs;
    const theirs = mute?.untilMs;
    const action = chooseAction({ours, theirs}, known.get(session)?.mute, isNewConnection);
    if (action === 'send')
      send(ours === undefined ? {type: 'unmute', session} : {type: 'mute', session, untilMs: ours});
    if (action !== 'adopt') return {ours, theirs};
    if (theirs === undefined) muteFlags.remove(id);
    else muteFlags.write(id, {untilMs: theirs && theirs + offsetMs});
    return {ours: theirs, theirs};
  }

  function syncSeen({id: session, episode, unseen}: SharedSession, isNewConnection: boolean): Pairs['seen'] {
    const id = localId(hostName, session);
    const flag = seenFlags.read(id);
    const pair = {ours: flag?.episode === digest(episode) ? flag.seen : undefined, theirs: !unseen};
    // Without a local flag, the row shows the host's flag.
    if (pair.ours === undefined) return pair;
    const action = chooseAction(pair, known.get(session)?.seen, isNewConnection);
    if (action === 'send') send({type: 'seen', session, episode, seen: pair.ours});
    if (action !== 'adopt') return pair;
    seenFlags.remove(id);
    return {...pair, ours: undefined};
  }

  return (sessions: SharedSession[], offsetMs: number, {isNewConnection = false} = {}): void => {
    known = new Map(
      sessions.map((session) => [
        session.id,
        {mute: syncMute(session, offsetMs, isNewConnection), seen: syncSeen(session, isNewConnection)},
      ]),
    );
  };
}
