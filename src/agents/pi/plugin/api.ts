// The part of Pi's extension API that we use. Its own declarations are in `@earendil-works/pi-coding-agent`.

/** The dialogs that an extension can open. */
export type DialogKind = 'confirm' | 'select' | 'input' | 'editor' | 'custom';
export type Ui = Record<DialogKind, (...args: unknown[]) => Promise<unknown>> & {
  /** Pi removes the listener when the session ends. */
  onTerminalInput?(listener: () => void): void;
};

/** What Pi passes to every handler. Once its session has shut down, even reading a property of it throws. */
export interface Context {
  /** Missing before Pi 0.78. Only in `tui` does a person attend. */
  mode?: 'tui' | 'print' | 'json' | 'rpc';
  cwd: string;
  ui: Ui;
  model?: {id: string; provider: string};
  sessionManager: {
    getSessionId(): string;
    /** Undefined under `--no-session`. */
    getSessionFile(): string | undefined;
    getSessionName(): string | undefined;
    getEntries(): unknown[];
    getLeafEntry(): {type: string} | undefined;
  };
  getContextUsage(): {tokens: number | null; contextWindow: number} | undefined;
  abort(): void;
  compact(options: {customInstructions?: string; onError(error: Error): void}): void;
}

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  args: unknown;
}

export interface Message {
  role: string;
  content?: unknown;
  stopReason?: string;
  errorMessage?: string;
}

export interface Events {
  project_trust: {cwd: string};
  session_start: object;
  session_shutdown: {reason: 'quit' | 'reload' | 'new' | 'resume' | 'fork'};
  session_info_changed: object;
  session_tree: object;
  session_before_compact: object;
  session_compact: object;
  session_compact_failed: object;
  model_select: object;
  input: {text: string; source: 'interactive' | 'rpc' | 'extension'};
  agent_start: object;
  agent_settled: {aborted?: boolean};
  turn_end: object;
  message_start: {message: Message};
  message_end: {message: Message};
  tool_execution_start: ToolCall;
  tool_execution_end: {toolCallId: string; isError: boolean; result?: {content?: unknown}};
  ui_prompt_start: {kind: DialogKind; title?: string};
  ui_prompt_end: object;
}

interface Compaction {
  reserveTokens?: number;
  modelOverrides?: Record<string, {reserveTokens?: number}>;
}

export interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => unknown,
  ): void;
  sendUserMessage(text: string, options: {deliverAs: 'followUp'}): void;
  getSettings?(): {compaction?: Compaction};
}
