import {isInFuture, MINUTE_MS} from '../core/time.ts';
import {loadModifiedAt, type ReadContext, type Reader} from '../store/reader.ts';
import type {Cleanup} from '../store/stored-text.ts';
import {removeFile} from '../system/files.ts';
import {NOT_TAKEN, NOT_TAKEN_AFTER_MS} from './model/reply-status.ts';
import {inbox, listenerPipe, listeners, receipts, refuseReply, sentReplies} from './replies.ts';
import {whyRepliesAreOff} from './settings.ts';

/** How long a row lists a reply that was delivered or refused. The board that reports a refusal may open much later. */
const KEPT_MS = 60 * MINUTE_MS;

const isDead = (pid: number, reader: Reader) => reader.liveness({pid, start: null, domain: null}) === 'dead';

/** Cleanups for the text of replies that nobody took, and for the records of old replies and of ended sessions. */
export function findReplyCleanups(context: ReadContext): Cleanup[] {
  const {reader} = context;
  const endedPids = listeners.keys(reader).filter((pid) => isDead(Number(pid), reader));
  return [
    ...findUntaken(context),
    ...findOld(context),
    ...endedPids.flatMap((pid) => [() => removeFile(listenerPipe(pid)), () => listeners.remove(pid)]),
  ];
}

/** Whether that long has passed since `sinceMs`. If not, the pass runs again then. */
function isOlderThan(ageMs: number, sinceMs: number, {reader, nowMs}: ReadContext): boolean {
  // The pass may have started before the file was written.
  if (nowMs >= sinceMs + ageMs || isInFuture(sinceMs, Date.now())) return true;
  reader.wakeAt(sinceMs + ageMs);
  return false;
}

function findUntaken(context: ReadContext): Cleanup[] {
  const whyOff = whyRepliesAreOff(context.settings);
  return inbox.keys(context.reader).flatMap((id) => {
    const reply = inbox.read(id, context.reader);
    if (!reply) return () => inbox.removeIfDamaged(id);
    const isDue = whyOff || isOlderThan(NOT_TAKEN_AFTER_MS, reply.sentAtMs, context);
    return isDue ? () => refuseReply(id, whyOff ?? NOT_TAKEN) : [];
  });
}

function findOld(context: ReadContext): Cleanup[] {
  const {reader} = context;
  return [...new Set([...sentReplies.keys(reader), ...receipts.keys(reader)])].flatMap((id) => {
    const receipt = receipts.read(id, reader);
    if (receipt?.status === 'queued' && !isDead(receipt.pid, reader)) return [];
    // A reply may have been queued for hours, so its age counts from the receipt.
    const file = receipt ? receipts.fileOf(id) : sentReplies.fileOf(id);
    if (!isOlderThan(KEPT_MS, reader.read(file, loadModifiedAt) ?? 0, context)) return [];
    return [() => sentReplies.remove(id), () => receipts.remove(id)];
  });
}
