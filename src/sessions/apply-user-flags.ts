import {type UnnumberedSession, isLocal} from '../core/session.ts';
import type {ReadContext} from '../store/reader.ts';
import {concealRequest, type AgentRequest} from '../core/request.ts';
import {decideStatus} from '../approvals/model/status.ts';
import {readAnswerTimes} from '../approvals/answers.ts';
import {EVERYTHING, muteFlags, chosenLocations, seenFlags} from '../store/user-flags.ts';

/** Applies what the user did and chose: seen and mute marks, picked terminals, answers on their way, and privacy. */
export function applyUserFlags(
  sessions: UnnumberedSession[],
  look: ReadContext,
): {sessions: UnnumberedSession[]; muted: boolean} {
  const {reader, nowMs, settings} = look;
  const seen = seenFlags.readAll(reader);
  const mutes = muteFlags.readAll(reader);
  const picks = chosenLocations.readAll(reader);
  const answerTimes = readAnswerTimes(reader);

  function isMuted(key: string): boolean {
    const untilMs = mutes.get(key)?.untilMs;
    if (typeof untilMs !== 'number') return untilMs === null;
    if (untilMs > nowMs) reader.wakeAt(untilMs);
    return untilMs > nowMs;
  }

  function markRequest(request: AgentRequest, session: UnnumberedSession): AgentRequest {
    const {changesAtMs, ...status} = decideStatus(request, {
      answeredAtMs: answerTimes.get(request.id),
      isRemote: !isLocal(session),
      approvalsEnabled: settings.approvals.enabled,
      nowMs,
    });
    if (changesAtMs !== undefined) reader.wakeAt(changesAtMs);
    return settings.privacy === 'strict' ? concealRequest({...request, ...status}) : {...request, ...status};
  }

  function mark(session: UnnumberedSession): UnnumberedSession {
    const seenMark = seen.get(session.id);
    return {
      ...session,
      ...(settings.privacy === 'strict' && conceal(session)),
      unseen: seenMark?.episode === session.episode ? !seenMark.seen : session.unseen,
      muted: session.muted || isMuted(session.id),
      location:
        session.location ??
        session.locationChoices.find(({pid}) => pid === picks.get(session.id)?.pid) ??
        null,
      requests: session.requests.map((request) => markRequest(request, session)),
    };
  }

  return {sessions: sessions.map(mark), muted: isMuted(EVERYTHING)};
}

/** Titles are made from the conversation too. */
function conceal({waitingFor, events}: UnnumberedSession): Partial<UnnumberedSession> {
  return {
    detail: '',
    title: null,
    waitingFor: waitingFor === null ? null : 'a background task',
    events: events.map((event) => ({...event, text: ''})),
  };
}
