// @bundle conversation
import type {ConversationResult, ConversationTarget} from '../core/conversation.ts';

/**
 * Calls `onChange` at once with the last `turnCount` turns of a session on this machine, and again whenever they
 * change. Load this file with `import()`, so that the first paint does not pay for it.
 */
export function watchConversation(
  _target: ConversationTarget,
  _turnCount: number,
  onChange: (result: ConversationResult) => void,
): {stop(): void} {
  onChange({problem: 'This conversation cannot be read.'});
  return {stop() {}};
}
