import type {Reply} from '../core/reply.ts';
import type {Session} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {createCopier} from '../store/memo.ts';
import {loadModifiedAt, type ReadContext} from '../store/reader.ts';
import {decideReplyStatus} from './model/reply-status.ts';
import {inbox, receipts, sentReplies} from './replies.ts';
import {whyRepliesAreOff} from './settings.ts';

const WHY_NOT_RUNNING = {
  running: null,
  starting: 'The agent is still starting.',
  suspended: 'The agent is suspended. Run `fg` in its terminal first.',
};

export const NO_REPLIES: Reply[] = [];

const copyWith = createCopier();

const refuseAll = (reason: string | null) => reason && {whyNoReply: reason, whyNoStop: reason};

/** Gives each session the replies that were sent to it from this machine, and says so when replies are off. */
export function addReplies(
  sessions: Session[],
  {reader, settings, nowMs, statesOnly}: ReadContext,
): Session[] {
  if (statesOnly) return sessions;
  const bySession = new Map<string, Reply[]>();
  const sent = [...sentReplies.readAll(reader)].sort(([, a], [, b]) => a.sentAtMs - b.sentAtMs);
  const waitingIds = sent.length > 0 ? inbox.keys(reader) : [];
  for (const [id, {sessionId, kind, sentAtMs}] of sent) {
    const receipt = receipts.read(id, reader);
    const pid = receipt?.status === 'queued' && receipt.pid;
    const {status, reason, changesAtMs} = decideReplyStatus({
      sentAtMs,
      isWaiting: waitingIds.includes(id),
      receipt,
      isDelivererGone: !!pid && reader.liveness({pid, start: null, domain: null}) === 'dead',
      nowMs,
    });
    if (changesAtMs) reader.wakeAt(changesAtMs);
    const reply: Reply = {id, kind, status, reason: reason && cleanLine(reason)};
    if (receipt && status === 'refused') reply.refusedAtMs = reader.read(receipts.fileOf(id), loadModifiedAt);
    bySession.set(sessionId, [...(bySession.get(sessionId) ?? []), reply]);
  }
  const whyOff = whyRepliesAreOff(settings);
  return sessions.map((session) =>
    copyWith(session, {
      ...refuseAll(whyOff ?? WHY_NOT_RUNNING[session.process]),
      replies: bySession.get(session.id) ?? NO_REPLIES,
    }),
  );
}
