import {type UnnumberedSession, isLocal} from '../core/session.ts';
import {createCopier} from '../store/memo.ts';
import type {ReadContext} from '../store/reader.ts';
import {concealRequest, type AgentRequest} from '../core/request.ts';
import {decideStatus} from '../approvals/model/status.ts';
import {readAnswerTimes} from '../approvals/answers.ts';
import {EVERYTHING, muteFlags, chosenLocations, seenFlags} from '../store/user-flags.ts';

const copyWith = createCopier();

/** Applies what the user did and chose: seen and mute flags, picked terminals, answers on their way, and privacy. */
export function applyUserFlags(
  sessions: UnnumberedSession[],
  {reader, nowMs, settings}: ReadContext,
): {sessions: UnnumberedSession[]; muted: boolean} {
  const seen = seenFlags.readAll(reader);
  const mutes = muteFlags.readAll(reader);
  const chosen = chosenLocations.readAll(reader);
  const answerTimes = readAnswerTimes(reader);

  function isMuted(key: string): boolean {
    const untilMs = mutes.get(key)?.untilMs;
    if (typeof untilMs !== 'number') return untilMs === null;
    if (untilMs > nowMs) reader.wakeAt(untilMs);
    return untilMs > nowMs;
  }

  function applyToRequest(request: AgentRequest, session: UnnumberedSession): AgentRequest {
    const {changesAtMs, ...status} = decideStatus(request, {
      answeredAtMs: answerTimes.get(request.id),
      isRemote: !isLocal(session),
      approvalsEnabled: settings.approvals.enabled,
      nowMs,
    });
    if (changesAtMs !== undefined) reader.wakeAt(changesAtMs);
    return settings.privacy === 'strict' ? concealRequest({...request, ...status}) : {...request, ...status};
  }

  function applyToSession(session: UnnumberedSession): UnnumberedSession {
    const seenFlag = seen.get(session.id);
    const {requests} = session;
    return copyWith(settings.privacy === 'strict' ? concealSession(session) : session, {
      unseen: seenFlag?.episode === session.episode ? !seenFlag.seen : session.unseen,
      muted: session.muted || isMuted(session.id),
      location:
        session.location ??
        session.locationChoices.find(({pid}) => pid === chosen.get(session.id)?.pid) ??
        null,
      requests: requests.length > 0 ? requests.map((request) => applyToRequest(request, session)) : requests,
    });
  }

  return {sessions: sessions.map(applyToSession), muted: isMuted(EVERYTHING)};
}

/** Titles are made from the conversation too. */
function concealSession(session: UnnumberedSession): UnnumberedSession {
  const {waitingFor, events} = session;
  return {
    ...session,
    detail: '',
    title: null,
    name: null,
    waitingFor: waitingFor === null ? null : 'a background task',
    events: events.map((event) => ({...event, text: ''})),
  };
}
