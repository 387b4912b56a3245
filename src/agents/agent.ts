import type {Note} from '../core/board.ts';
import type {Check} from '../core/check.ts';
import type {ConversationResult, ConversationTarget} from '../core/conversation.ts';
import type {EndedRun, ResumeTarget} from '../core/closed-session.ts';
import type {AgentSession} from '../core/session.ts';
import type {Settings} from '../core/settings.ts';
import type {ReadContext} from '../store/reader.ts';
import type {ProcessRef} from '../system/process/index.ts';
import type {AgentInfo} from '../core/agent-info.ts';
import type {Cleanup} from '../store/stored-text.ts';
import type {StatusLineInput, UsageParser} from '../usage/parser.ts';

/** What each agent's `agent.ts` exports. */
export interface Agent {
  info: AgentInfo;
  source: Source;
  /** Finds the conversation text that must be removed from the agent's records. */
  findTextCleanups: (context: ReadContext) => Cleanup[];
  createConversationReader: CreateConversationReader;
  installer: Installer;
  resumer: Resumer;
  /** Imports the bundle of the agent's hook, which handles the event on standard input and exits. */
  loadHook: (() => Promise<unknown>) | undefined;
  usageParser: UsageParser | undefined;
  /** Parses the standard input of `statusline`, for an agent that runs a status line command. */
  parseStatusInput: ((text: string) => StatusLineInput) | undefined;
  startConnection: (() => AgentConnection) | undefined;
}

/** One run of our hook. */
export interface HookCall {
  /** The parsed standard input, not yet validated. */
  payload: unknown;
  /** When the hook's process started, which orders hooks better than when they finish. */
  atMs: number;
  env: NodeJS.ProcessEnv;
  settings: Settings;
}

/** Records a hook. Resolves to what the hook prints, which is a decision or nothing. */
export type Hook = (call: HookCall) => Promise<string | undefined>;

export interface SourceResult {
  sessions: AgentSession[];
  /** By session id: the processes that it runs in. While one of them is stopped, the row reads `suspended`. */
  processes: Map<string, ProcessRef[]>;
  /** The runs that have ended and still have files. They become the closed sessions. */
  ended?: EndedRun[];
  unattended: number;
  notes: Note[];
  /** Removals of our own files that are no longer needed. Only a long-lived reader runs them. */
  cleanups: (() => void)[];
}

/** Lists an agent's live sessions. It reads through `context.reader`, and writes nothing. */
export type Source = (context: ReadContext) => SourceResult;

/**
 * Gives a function that reads the last `turnCount` turns of a conversation. It is called again whenever a file that it
 * read through `context.reader` has changed, and it stores nothing. A reader that has to ask the agent gives undefined
 * until it has an answer, and calls `watch.onChange` to be called again. `watch.signal` aborts when nobody watches.
 */
export type CreateConversationReader = (
  target: ConversationTarget & {configDir: string; conversationId: string},
  turnCount: number,
  watch: {onChange: () => void; signal: AbortSignal},
) => (context: ReadContext) => ConversationResult | undefined;

/** A live connection from the sidecar to an agent. It stores what it hears under `live/<id>`, for the source to read. */
export interface AgentConnection {
  stop(): void | Promise<void>;
}

export interface HookEntry {
  event: string;
  matcher?: string;
  /** The handler's keys besides `type` and `command`, such as `async` and `timeout`. */
  options: Record<string, unknown>;
}

/** Our code that runs inside an agent. Each config folder gets its own copy. */
export interface AgentPlugin {
  /** Its file or folder. */
  path(configDir: string): string;
  /** Completes "The plugin that …" in the plans of `setup` and `uninstall`. */
  purpose: string;
  /** It is installed only while replies are on. */
  isOnlyForReplies?: true;
  stepAfterSetup: string;
  isInstalled(configDir: string): boolean;
  /** Whether `install` would change nothing. */
  isCurrent(configDir: string): boolean;
  install(configDir: string): void;
  /** Replaces an installed plugin's code with this build's. It keeps the folders that setup saw. */
  upgrade(configDir: string): void;
  remove(configDir: string): void;
  /** Tests the installed plugin in the live sessions. */
  check(configDir: string): Promise<Check[]>;
}

/** A text that `setup` adds to a list at the top level of one of the agent's JSON files, which may have comments. */
export interface ConfigListEntry {
  file: string;
  key: string;
  value: string;
  /** `setup` leaves this file alone, but `uninstall` removes the entry, which the agent may have copied there. */
  isOnlyRemoved?: boolean;
}

/** What `setup`, `uninstall` and `doctor` need to know about an agent. It may have hooks, a plugin, both or neither. */
export interface Installer {
  /** As in a session's `agent`, and the argument of our hook. */
  id: string;
  /** For people, such as "Claude Code". */
  name: string;
  /** The agent's folders that exist on this machine. */
  findConfigDirs(): string[];
  /** The JSON file whose `hooks` key takes our entries. */
  hooksFile?(configDir: string): string;
  hooks?(settings: Settings): HookEntry[];
  /** The agent can start a hook from `command` and `args`. We use that on Windows, where its shell is not known. */
  takesHookArguments?: true;
  /** What the user still has to do once the hooks are written. */
  stepAfterSetup?: string;
  /** What to tell the user when removing our hooks moves someone else's up the list. */
  warningWhenHooksMove?: string;
  /** The JSON file that has the `statusLine` key, for an agent with a status line. */
  statusLineFile?(configDir: string): string;
  /** Why the agent could not run our status line on this machine, if it could not. */
  whyNoStatusLine?(): string | undefined;
  plugin?: AgentPlugin;
  /** For an agent that loads only the plugins that its settings list. */
  listEntries?: (configDir: string) => ConfigListEntry[];
  /** Checks besides those of the hooks and the plugin. */
  check(configDir: string): Promise<Check[]>;
}

/** What `resume` and the usage view need to know about an agent's past conversations. */
export interface Resumer {
  info: AgentInfo;
  /**
   * The arguments and variables that reopen the conversation, or undefined when its transcript is gone. `flags` are the
   * stored launch flags. `notes` are sentences for the user about what differs from the last run.
   */
  buildCommand(
    target: ResumeTarget,
    flags: string[],
  ): {args: string[]; env: Record<string, string>; notes: string[]} | undefined;
  /** The title of each conversation, in the same order. */
  readTitles(configDir: string, conversationIds: string[]): (string | null)[];
}
