// @bundle conversation
import type {ConversationResult, ConversationTarget} from '../core/conversation.ts';
import {watchHostConversation} from '../hosts/client/conversations.ts';

/**
 * Calls `onChange` at once with the last `turnCount` turns of a session, and again whenever they change. Those of
 * a session on a host come once the host has answered. Load this file with `import()`, so that the first paint does not pay for it.
 */
export function watchConversation(
  target: ConversationTarget,
  turnCount: number,
  onChange: (result: ConversationResult) => void,
): {stop(): void} {
  if (target.host !== null)
    return watchHostConversation(target.host, {sessionId: target.id, turnCount, onChange});
  onChange({problem: 'This conversation cannot be read.'});
  return {stop() {}};
}
