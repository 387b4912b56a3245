import {NEW_TURN, TAKE_WITHIN_MS, UNCONFIRMED} from '../../approvals/model/reply-status.ts';
import {listWaitingReplies, refuseReply, takeReply, writeReceipt} from '../../approvals/replies.ts';
import {digest} from '../../core/text.ts';
import {idPrefix, localConversationId, localId} from '../model/localize.ts';
import type {ClientMessage, ServerMessage} from '../model/protocol.ts';
import type {SharedSession} from '../model/shared-session.ts';

/** Forwards the replies and stops that are sent on this machine to one host, and stores the host's receipts. */
export class HostReplyForwarder {
  readonly #hostName: string;
  /** The replies that the host has been sent, and has not yet delivered or refused. */
  readonly #pendingIds = new Set<string>();

  constructor(hostName: string) {
    this.#hostName = hostName;
  }

  /** Sends each waiting reply once. `offsetMs` is this machine's clock minus the host's. */
  forward(sessions: SharedSession[], offsetMs: number, send: (message: ClientMessage) => void): void {
    for (const reply of this.#listWaiting()) {
      const {id, sessionId, sentAtMs} = reply;
      const session = sessions.find((each) => localId(this.#hostName, each.id) === sessionId);
      const isTaken = takeReply(reply, session ? localConversationId(this.#hostName, session) : null);
      if (!isTaken || !session?.conversationId) continue;
      let {content} = reply;
      if (content.kind === 'text' && content.episode !== undefined) {
        if (content.episode !== digest(session.episode)) {
          writeReceipt(id, 'refused', NEW_TURN);
          continue;
        }
        content = {...content, episode: session.episode};
      }
      this.#pendingIds.add(id);
      const expiresAtMs = sentAtMs + TAKE_WITHIN_MS - offsetMs;
      send({
        type: 'reply',
        id,
        session: session.id,
        conversationId: session.conversationId,
        content,
        expiresAtMs,
      });
    }
  }

  /** A host can write receipts only for the replies that it was sent. */
  settle({id, status, reason}: Extract<ServerMessage, {type: 'receipt'}>): void {
    if (!this.#pendingIds.has(id)) return;
    if (status !== 'queued') this.#pendingIds.delete(id);
    writeReceipt(id, status, status === 'refused' ? `On @${this.#hostName}: ${reason ?? 'Refused.'}` : null);
  }

  refuseWaiting(reason: string): void {
    for (const {id} of this.#listWaiting()) refuseReply(id, reason);
  }

  /** Gives up on every reply, since none is sent again after a reconnection. */
  discard(): void {
    const name = `@${this.#hostName}`;
    const reason = `The connection to ${name} was lost. ${UNCONFIRMED}`;
    for (const id of this.#pendingIds) writeReceipt(id, 'refused', reason);
    this.#pendingIds.clear();
    this.refuseWaiting(`${name} is unreachable, so it was not sent.`);
  }

  #listWaiting() {
    return listWaitingReplies().filter(({sessionId}) => sessionId.startsWith(idPrefix(this.#hostName)));
  }
}
