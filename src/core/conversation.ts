import type {Session} from './session.ts';

/** A file that a tool call changed, with the number of lines that it added and removed. */
export interface FileChange {
  /** Relative to the session's folder, if the file is inside it. */
  path: string;
  added: number;
  removed: number;
}

/** One step of a conversation. All of its text is untrusted, and may hold control characters. */
export type ConversationItem =
  /** What the user typed. It starts a turn. */
  | {kind: 'prompt'; text: string}
  /** What the agent said, in Markdown. */
  | {kind: 'message'; text: string}
  | {
      kind: 'tool';
      tool: string;
      /** One line, such as the command or the path. */
      summary: string;
      /** `started` has no result yet: the call runs, or it waits for approval. */
      status: 'started' | 'done' | 'failed';
      changes: FileChange[];
    }
  /** Something that neither side said, such as an interrupt, a compaction or an API error. */
  | {kind: 'note'; text: string; isError: boolean};

/** The last turns of a conversation, the oldest item first. */
export interface Conversation {
  items: ConversationItem[];
  /** Asking for more turns would give more. */
  hasEarlier: boolean;
}

/** A conversation, or a sentence that says why it cannot be shown. */
export type ConversationResult = Conversation | {problem: string};

/**
 * Whose conversation to read. A `Session` fits, and so does a closed one. Start a new watch when `conversationId`
 * changes, as it does after `/clear`.
 */
export type ConversationTarget = Pick<Session, 'id' | 'host' | 'agent' | 'configDir' | 'conversationId'>;

/**
 * Marks the calls that will never get a result as failed, since an agent that crashes records no end for them.
 * Those are the calls of earlier turns, and all calls unless `mayRunCalls`.
 */
export function failAbandonedCalls(items: ConversationItem[], mayRunCalls: boolean): ConversationItem[] {
  // OpenCode lists a queued prompt while a call still runs, so only a prompt that the agent has started on ends a turn.
  const lastOutput = items.findLastIndex(({kind}) => kind === 'message' || kind === 'tool');
  const turnStart = items.findLastIndex(({kind}, index) => kind === 'prompt' && index < lastOutput);
  return items.map((item, index) =>
    item.kind === 'tool' && item.status === 'started' && (!mayRunCalls || index < turnStart)
      ? {...item, status: 'failed', changes: []}
      : item,
  );
}
