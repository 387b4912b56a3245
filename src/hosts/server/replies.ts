import {MOVED_ON, NEW_TURN, NOT_TAKEN, UNCONFIRMED} from '../../approvals/model/reply-status.ts';
import {receipts, refuseReply, sendReply} from '../../approvals/replies.ts';
import type {Board} from '../../core/board.ts';
import type {Reply} from '../../core/reply.ts';
import {isLocal} from '../../core/session.ts';
import type {ClientMessage, ServerMessage} from '../model/protocol.ts';

type ReplyMessage = Extract<ClientMessage, {type: 'reply'}>;

const ENDED = 'The session has ended, so it was not sent.';

/** The last word on a reply whose session has left the board, since no row will show its receipt. */
function settleOrphan(id: string): Pick<Reply, 'status' | 'reason'> {
  refuseReply(id, ENDED);
  const receipt = receipts.read(id);
  return receipt && receipt.status !== 'queued' ? receipt : {status: 'refused', reason: UNCONFIRMED};
}

/** Passes the client's replies and stops to this machine's sessions, and reports what becomes of each. */
export function createReplyServer(send: (message: ServerMessage) => void, whyNoReplies: string | undefined) {
  const receivedIds = new Set<string>();
  /** By this machine's reply id: the replies that are neither delivered nor refused yet. */
  const pending = new Map<string, {id: string; sessionId: string; status: 'sending' | 'queued'}>();

  function refuse(id: string, reason: string): void {
    send({type: 'receipt', atMs: Date.now(), id, status: 'refused', reason});
  }

  function receive(board: Board, message: ReplyMessage): void {
    const {id, content} = message;
    if (receivedIds.has(id)) throw new Error('a reply with its "id" was sent before.');
    receivedIds.add(id);
    const session = board.sessions.filter(isLocal).find((each) => each.id === message.session);
    if (whyNoReplies) return refuse(id, whyNoReplies);
    if (Date.now() > (message.expiresAtMs ?? Infinity)) return refuse(id, NOT_TAKEN);
    if (!session) return refuse(id, ENDED);
    if (session.conversationId !== message.conversationId) return refuse(id, MOVED_ON);
    if (content.kind === 'text' && (content.episode ?? session.episode) !== session.episode)
      return refuse(id, NEW_TURN);
    try {
      pending.set(sendReply(session, content, 'stream'), {id, sessionId: session.id, status: 'sending'});
    } catch (error) {
      refuse(id, 'The reply could not be saved, so it was not sent.');
      throw error;
    }
  }

  /** Call this with every new board. */
  function reportReceipts({sessions}: Board): void {
    for (const [localId, entry] of pending) {
      const session = sessions.find(({id}) => id === entry.sessionId);
      const reply = session ? session.replies.find(({id}) => id === localId) : settleOrphan(localId);
      if (!reply || reply.status === 'sending' || reply.status === entry.status) continue;
      if (reply.status === 'queued') entry.status = 'queued';
      else pending.delete(localId);
      send({type: 'receipt', atMs: Date.now(), id: entry.id, status: reply.status, reason: reply.reason});
    }
  }

  return {receive, reportReceipts};
}
