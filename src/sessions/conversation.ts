// @bundle conversation
import {AGENT_INFOS, CONVERSATION_READERS} from '../agents/registry.ts';
import type {ConversationResult, ConversationTarget} from '../core/conversation.ts';
import {watchHostConversation} from '../hosts/client/conversations.ts';
import {isSameJson} from '../core/json.ts';
import {readSettings} from '../settings/read.ts';
import {watchWith} from '../store/live-reader.ts';
import {type Reader, ReadFailure, tryRead} from '../store/reader.ts';

const RETRY_MS = 1000;

/**
 * Calls `onChange` at once with the last `turnCount` turns of a session, and again whenever they change. If a host
 * or the agent has to be asked, they come once it has answered. Load this file with `import()`, so that
 * the first paint does not pay for it.
 */
export function watchConversation(
  target: ConversationTarget,
  turnCount: number,
  onChange: (result: ConversationResult) => void,
): {stop(): void} {
  if (target.host !== null)
    return watchHostConversation(target.host, {sessionId: target.id, turnCount, onChange});
  const {configDir, conversationId} = target;
  const createReader = CONVERSATION_READERS[AGENT_INFOS.findIndex(({id}) => id === target.agent)];
  const stopping = new AbortController();
  const watch = {onChange: () => watcher.run(), signal: stopping.signal};
  const readConversation =
    configDir && conversationId
      ? createReader?.({...target, configDir, conversationId}, turnCount, watch)
      : undefined;

  function read(reader: Reader): ConversationResult | undefined {
    const {settings} = readSettings(reader);
    if (settings.privacy === 'strict') return {problem: 'Strict privacy hides the conversation.'};
    if (!readConversation) return {items: [], hasEarlier: false};
    const context = {reader, settings, nowMs: Date.now(), statesOnly: false};
    const result = tryRead(`The transcript of ${target.id}`, () => ({value: readConversation(context)}));
    if (result && !(result instanceof ReadFailure)) return result.value;
    if (result?.kind === 'transient') reader.wakeAt(context.nowMs + RETRY_MS);
    return {problem: 'The transcript could not be read. `bellboard log` says why.'};
  }

  let last: ConversationResult | undefined;
  const watcher = watchWith((reader) => {
    const result = read(reader);
    if (!result || isSameJson(result, last)) return;
    last = result;
    onChange(result);
  });
  return {
    stop() {
      stopping.abort();
      watcher.stop();
    },
  };
}
