import type {Board} from '../core/board.ts';
import type {Reply} from '../core/reply.ts';
import type {Session} from '../core/session.ts';

/** The unsent text of a reply, and the conversation that it was written for. */
export interface Draft {
  sessionId: string;
  conversationId: string | null;
  /** The session's name, which is still needed after the session has ended. */
  name: string;
  text: string;
  /** Why the last attempt to send it failed. */
  problem: string | null;
}

/** A reply or a stop that this board sent. A stop's text is empty. */
export type SentReply = Reply & Omit<Draft, 'problem'>;

/** A session's draft. A resumed session has a new id, so its draft is found by its conversation. */
export function findDraft(
  {drafts, board}: {drafts: Draft[]; board: Board},
  session: Session,
): Draft | undefined {
  const isFromEarlierRun = ({sessionId, conversationId}: Draft) =>
    conversationId === session.conversationId && !board.sessions.some(({id}) => id === sessionId);
  return drafts.find(({sessionId}) => sessionId === session.id) ?? drafts.find(isFromEarlierRun);
}
