import type {ConversationItem} from '../../../core/conversation.ts';
import type {UsageRecorder} from '../usage/recorder.ts';
import type {Dialog, EventContent, ModelRef, OpenCodeEvent} from '../model/events.ts';

export interface Listener {
  onEvents: (events: OpenCodeEvent[]) => void;
  /** Events may have been missed. */
  onReconnect: () => void;
  usage: UsageRecorder;
}

/** The same calls for OpenCode 1 and 2. A promise rejects when OpenCode refuses. */
export interface Client {
  majorVersion: 1 | 2;
  /** The folder in which the terminal was started. */
  cwd(): string;
  /** Gives a function that stops listening. */
  listen(listener: Listener): () => void;
  /** Null on the start screen, and undefined on a page that is neither that nor a session. */
  findShownSession(): string | null | undefined;
  showSession(sessionId: string): void;
  findContextWindow(model: ModelRef): number | undefined;
  listRunningSessions(): Promise<string[]>;
  /** The session as it is now, for one whose events were missed. */
  loadSession(
    sessionId: string,
  ): Promise<{described: EventContent; lastStep: EventContent[]; dialogs: Dialog[]}>;
  /** The items of each of the last `count` messages, the newest message first. An undone message has none. */
  readMessages(sessionId: string, count: number, cwd: string): Promise<ConversationItem[][]>;
  answerPermission(
    sessionId: string,
    id: string,
    decision: 'once' | 'always' | 'reject',
    message?: string,
  ): Promise<unknown>;
  answerQuestions(
    sessionId: string,
    dialog: Dialog & {kind: 'question'},
    replies: string[][],
  ): Promise<unknown>;
  /** Closes a question or a form without an answer. */
  dismiss(sessionId: string, id: string): Promise<unknown>;
  prompt(sessionId: string, text: string): Promise<unknown>;
  interrupt(sessionId: string): Promise<unknown>;
}
