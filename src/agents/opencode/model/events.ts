// OpenCode 1 and 2 share no events. The plugin translates those of each into these, and derives all else from them.
import type {Question} from '../../../core/request.ts';

export type ToolInput = Record<string, unknown>;

export interface ToolCall {
  tool: string;
  input: ToolInput;
}

export interface ModelRef {
  providerID: string;
  id: string;
  variant?: string;
}

/** The five counts do not overlap. */
export interface OpenCodeTokens {
  input: number;
  output: number;
  reasoning: number;
  cache: {read: number; write: number};
}

export interface PermissionDialog {
  kind: 'permission';
  /** What is asked for, such as `edit` or `external_directory`. One tool call can ask for several things in turn. */
  action: string;
  resources: string[];
  /** What "always" would allow. */
  alwaysPatterns: string[];
  /** The whole command, which only version 1 gives. */
  command?: string;
  /** A unified diff, for an edit. */
  diff?: string;
}

/** One of OpenCode's dialogs that wait for a person. A `form` is any that we cannot fill in. */
export type Dialog = {id: string; callId?: string} & (
  | PermissionDialog
  | {kind: 'question'; questions: (Question & {key: string; takesText: boolean})[]}
  | {kind: 'form'; title: string}
);

/** It is set from an `/undo` until the next prompt, which deletes this message and all later ones. */
export interface Revert {
  messageID: string;
}

/** A message's id starts with `msg_` and 48 bits of its time, which wrap around every 795 days. */
const ID_TIME_RANGE = 2 ** 48;
const readIdTime = (id: string) => Number.parseInt(id.slice(4, 16), 16);

export function isUndone(messageId: string, revert: Revert | null | undefined): boolean {
  if (!revert) return false;
  const laterBy = (readIdTime(messageId) - readIdTime(revert.messageID) + ID_TIME_RANGE) % ID_TIME_RANGE;
  // The messages that a fork copied share one id, with their place after it.
  if (laterBy === 0) return messageId.localeCompare(revert.messageID, 'en', {numeric: true}) >= 0;
  return laterBy < ID_TIME_RANGE / 2;
}

export type Outcome = 'done' | 'interrupted' | 'error';

export type EventContent =
  /** A new session has no earlier events. */
  | {
      type: 'described';
      isNew?: boolean;
      createdAtMs?: number;
      parentId?: string;
      cwd?: string;
      title?: string;
      agent?: string;
      model?: ModelRef;
    }
  | {type: 'deleted'}
  /** Some terminal has shown the session since its turn ended. */
  | {type: 'viewed'}
  /** Version 1 gives a prompt's text later, in `promptWritten`. */
  | {type: 'prompted'; text?: string}
  | {type: 'promptWritten'; text: string}
  /** The running turn has taken the prompt that waited. */
  | {type: 'promptTaken'}
  /** The user took the last turn back with `/undo`. */
  | {type: 'undone'}
  | {type: 'turnStarted'}
  /** A step is one call of the model. */
  | {type: 'stepStarted'; model: ModelRef; agent: string}
  | {type: 'tokensCounted'; tokens: OpenCodeTokens}
  | {type: 'said'; text: string}
  | ({type: 'callStarted'; callId: string} & ToolCall)
  | {type: 'callEnded'; callId: string; isCompleted: boolean; exitCode?: unknown}
  | {type: 'dialogOpened'; dialog: Dialog}
  | {type: 'dialogClosed'; dialogId: string}
  /** These dialogs are open, and no others. */
  | {type: 'dialogsListed'; dialogs: Dialog[]}
  | {type: 'commandStarted'; commandId: string; command: string}
  | {type: 'commandEnded'; commandId: string}
  | {type: 'retrying'; error: string; retryAtMs: number}
  | {type: 'compactionStarted'}
  | {type: 'compactionEnded'}
  | {type: 'turnEnded'; outcome: Outcome; error?: string};

export type OpenCodeEvent = EventContent & {sessionId: string; atMs: number};
