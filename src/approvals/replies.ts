// How a reply or a stop travels. `sendReply` writes it to the session's inbox, one deliverer takes it from there, and
// that deliverer writes a receipt. Only the file in the inbox holds the text.
import fs from 'node:fs';
import * as z from 'zod/mini';
import {bestEffort} from '../core/errors.ts';
import {MAX_REPLY_LENGTH, type ReplyContent} from '../core/reply.ts';
import type {Session} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {log} from '../store/log.ts';
import {statePath} from '../store/paths.ts';
import {directReader, loadModifiedAt, type Reader} from '../store/reader.ts';
import {defineRecords} from '../store/records.ts';
import {hasExpired, MOVED_ON, NOT_TAKEN, RECEIPT_WITHIN_MS} from './model/reply-status.ts';
import {renameWithRetry} from '../system/windows/rename.ts';

/** A reply that no deliverer has taken yet. */
export interface WaitingReply {
  id: string;
  sessionId: string;
  conversationId: string;
  sentAtMs: number;
  content: ReplyContent;
}

/** By reply id. Of the processes that try to remove a file from here, the one that succeeds has taken the reply. */
export const inbox = defineRecords<WaitingReply>(
  'replies/inbox',
  z.lazy(() =>
    z.object({
      id: z.string(),
      sessionId: z.string(),
      conversationId: z.string(),
      sentAtMs: z.number(),
      content: z.union([
        z.object({kind: z.literal('text'), text: z.string(), episode: z.optional(z.string())}),
        z.object({kind: z.literal('stop')}),
      ]),
    }),
  ),
);

/** By reply id. It stays after the reply was taken, so that the row can show what became of it. */
export const sentReplies = defineRecords(
  'replies/sent',
  z.lazy(() => z.object({sessionId: z.string(), kind: z.enum(['text', 'stop']), sentAtMs: z.number()})),
);

/** By reply id. `pid` is the deliverer's. */
export const receipts = defineRecords(
  'replies/receipts',
  z.lazy(() =>
    z.object({
      status: z.enum(['queued', 'delivered', 'refused']),
      reason: z.nullable(z.string()),
      pid: z.number(),
    }),
  ),
);

/**
 * By the agent's pid: a deliverer runs inside that process, and lives as long as the process `pid` does. It cannot
 * watch files, so it waits for a line on the named pipe at `listenerPipe`. `repliedAtMs` is when a reply last
 * started a turn.
 */
export const listeners = defineRecords(
  'replies/listeners',
  z.lazy(() => z.object({pid: z.number(), repliedAtMs: z.nullable(z.number())})),
);

export const listenerPipe = (agentPid: number | string) =>
  statePath('replies', 'listeners', `${agentPid}.pipe`);

/** Whether a prompt that this session gets now may be a reply, and so was not typed in its terminal. */
export function mayHaveJustReplied(sessionId: string): boolean {
  return [...sentReplies.readAll()].some(([id, sent]) => {
    if (sent.sessionId !== sessionId || sent.kind !== 'text') return false;
    const changedAtMs = directReader.read(receipts.fileOf(id), loadModifiedAt) ?? sent.sentAtMs;
    return receipts.read(id)?.status === 'queued' || Date.now() - changedAtMs < RECEIPT_WITHIN_MS;
  });
}

type Recipient = Pick<Session, 'id' | 'pid' | 'label' | 'conversationId' | 'whyNoReply' | 'whyNoStop'>;

/**
 * The one way to send a reply or a stop, for every surface. `from` names the surface in the log, such as "board".
 * Gives the id under which `Session.replies` lists it, also when it is refused at once. Throws when it cannot be stored.
 */
export function sendReply(session: Recipient, content: ReplyContent, from: string): string {
  const {id: sessionId, conversationId} = session;
  const sentAtMs = Date.now();
  const id = `${sentAtMs}-${crypto.randomUUID()}`;
  const refusal = findRefusal(session, content);
  sentReplies.write(id, {sessionId, kind: content.kind, sentAtMs});
  if (refusal || !conversationId) {
    writeReceipt(id, 'refused', refusal ?? 'The session has no conversation yet.');
  } else {
    putInInbox({id, sessionId, conversationId, sentAtMs, content}, session.pid);
    log('answer', `${content.kind === 'stop' ? 'stop' : 'reply'}, from ${from}`, session.label);
  }
  return id;
}

/** Only for `sendReply` and for `doctor`'s probe. */
export function putInInbox(reply: WaitingReply, agentPid: number | null): void {
  inbox.createExclusive(reply.id, reply);
  if (agentPid) wakeListener(agentPid);
}

/** Never blocks. Without a listener, the pipe is missing or cannot be opened. */
function wakeListener(agentPid: number): void {
  const flag = fs.constants.O_WRONLY | fs.constants.O_NONBLOCK;
  bestEffort(() => {
    const fd = fs.openSync(listenerPipe(agentPid), flag);
    bestEffort(() => fs.writeSync(fd, '\n'));
    fs.closeSync(fd);
  });
}

function findRefusal(session: Recipient, content: ReplyContent): string | null {
  if (content.kind === 'stop') return session.whyNoStop;
  if (content.text.trim() === '') return 'The reply is empty.';
  if (content.text.length <= MAX_REPLY_LENGTH) return session.whyNoReply;
  return `The reply has ${content.text.length} characters. Shorten it to ${MAX_REPLY_LENGTH}.`;
}

/** The replies that wait for a deliverer, the oldest first. With a live reader, a new one starts another pass. */
export function listWaitingReplies(reader?: Reader): WaitingReply[] {
  return [...inbox.readAll(reader).values()].sort((a, b) => a.sentAtMs - b.sentAtMs);
}

/**
 * Takes a reply and removes its text from the disk. Only on `true` may the caller deliver it, and it must then call
 * `writeReceipt`. `conversationId` is the one that the session has now. A reply for another, or a late one, is refused.
 */
export function takeReply(reply: WaitingReply, conversationId: string | null): boolean {
  if (!removeFromInbox(reply.id)) return false;
  // The clock is read after the removal, so a reply that a board has shown as not sent is never delivered.
  if (hasExpired(reply.sentAtMs, Date.now())) writeReceipt(reply.id, 'refused', NOT_TAKEN);
  else if (reply.conversationId !== conversationId) writeReceipt(reply.id, 'refused', MOVED_ON);
  else return true;
  return false;
}

/** Takes a reply in order not to deliver it. Does nothing if a deliverer was first. */
export function refuseReply(id: string, reason: string): void {
  if (removeFromInbox(id)) writeReceipt(id, 'refused', reason);
}

/** On Windows, two removals of one name can both succeed. So each taker first gives the file a name of its own. */
function removeFromInbox(id: string): boolean {
  const file = inbox.fileOf(id);
  const taken = `${file}.taken.${process.pid}.draft`;
  try {
    renameWithRetry(file, taken);
    fs.unlinkSync(taken);
    return true;
  } catch {
    return false;
  }
}

/** Says what became of a reply that this process took. `queued` must be followed by `delivered` or `refused`. */
export function writeReceipt(
  id: string,
  status: 'queued' | 'delivered' | 'refused',
  reason?: string | null,
): void {
  receipts.write(id, {status, reason: reason ? cleanLine(reason) : null, pid: process.pid});
}
