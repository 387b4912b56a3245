import {waitUntil} from '../system/timing.ts';
import {MOVED_ON, TAKE_WITHIN_MS} from './model/reply-status.ts';
import {inbox, putInInbox, receipts} from './replies.ts';

/**
 * Whether a session's deliverer takes a reply and writes its receipt. The probe is an empty reply to a conversation
 * that does not exist, so it is refused, and never reaches the agent.
 */
export async function probeDeliverer(sessionId: string, agentPid: number): Promise<boolean> {
  const sentAtMs = Date.now();
  const id = `${sentAtMs}-${crypto.randomUUID()}`;
  putInInbox({id, sessionId, conversationId: 'probe', sentAtMs, content: {kind: 'text', text: ''}}, agentPid);
  await waitUntil(() => receipts.read(id) !== undefined, TAKE_WITHIN_MS);
  const reason = receipts.read(id)?.reason;
  inbox.remove(id);
  receipts.remove(id);
  return reason === MOVED_ON;
}
