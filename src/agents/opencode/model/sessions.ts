// What the events have said about each of OpenCode's sessions. A subagent has a session of its own.
import {QUEUED_TURN_MS, type SessionEvent} from '../../../core/session.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import type {Dialog, ModelRef, OpenCodeEvent, Outcome, ToolCall} from './events.ts';
import {findCommand, listWrittenFiles} from './tools.ts';

interface Turn {
  startedAtMs: number;
  /** A turn without a step was only a compaction. */
  hasStep: boolean;
  prompt?: string;
  compactingSinceMs?: number;
  retry?: {error: string; retryAtMs: number};
  /** The calls that have not ended, by id. */
  calls: Map<string, ToolCall>;
}

export interface OpenCodeSession {
  id: string;
  createdAtMs?: number;
  parentId?: string;
  cwd?: string;
  title?: string;
  agent?: string;
  model?: ModelRef;
  contextTokens?: number;
  promptedAtMs?: number;
  /** A prompt that no turn has taken yet. One that is sent during a turn waits for the next step. */
  waitingPrompt?: string;
  /** Since the last prompt. */
  writtenFiles: Set<string>;
  lastMessage: string;
  turn?: Turn;
  /** How the last turn ended. */
  result?: {outcome: Outcome; atMs: number; error: string};
  dialogs: Map<string, Dialog & {openedAtMs: number}>;
  /** The commands that were started since the last prompt and still run, by id. */
  commands: Map<string, string>;
  commandEndedAtMs?: number;
  latestEvents: Partial<Record<SessionEvent['kind'], {atMs: number; text?: string}>>;
}

export type Sessions = Map<string, OpenCodeSession>;

/** Updates `sessions`. Applying an event twice does no harm. */
export function applyEvent(sessions: Sessions, event: OpenCodeEvent): void {
  const {sessionId: id, atMs} = event;
  const session: OpenCodeSession = sessions.get(id) ?? {
    id,
    writtenFiles: new Set(),
    lastMessage: '',
    dialogs: new Map(),
    commands: new Map(),
    latestEvents: {},
  };
  sessions.set(id, session);
  const startTurn = (): Turn => (session.turn ??= {startedAtMs: atMs, hasStep: false, calls: new Map()});
  const openDialog = (dialog: Dialog) => session.dialogs.get(dialog.id) ?? {...dialog, openedAtMs: atMs};
  const {turn} = session;

  switch (event.type) {
    case 'described':
      session.createdAtMs ??= event.createdAtMs;
      session.parentId = event.parentId ?? session.parentId;
      session.cwd = event.cwd ?? session.cwd;
      session.title = event.title ?? session.title;
      session.agent = event.agent ?? session.agent;
      session.model = event.model ?? session.model;
      return;
    case 'deleted':
      return void sessions.delete(id);
    case 'viewed':
      return;
    case 'prompted':
      if (atMs <= (session.promptedAtMs ?? 0)) return;
      session.promptedAtMs = atMs;
      session.waitingPrompt = event.text && cleanLine(event.text);
      session.writtenFiles.clear();
      session.commands.clear();
      // The parent's turn can end before OpenCode says that its background subagent has started.
      if (session.parentId) startTurn();
      return;
    case 'promptWritten':
      session.waitingPrompt ??= cleanLine(event.text);
      return;
    case 'promptTaken':
      return turn && takePrompt(session, turn);
    case 'undone':
      if (session.result && session.result.outcome !== 'interrupted')
        session.result = {outcome: 'interrupted', atMs, error: ''};
      return;
    case 'turnStarted':
      if (turn) return;
      session.lastMessage = '';
      return takePrompt(session, startTurn());
    case 'stepStarted':
      session.model = event.model;
      session.agent = event.agent;
      if (turn) session.turn = {...turn, hasStep: true, retry: undefined, compactingSinceMs: undefined};
      return;
    case 'tokensCounted': {
      const {input, output, reasoning, cache} = event.tokens;
      session.contextTokens = input + output + reasoning + cache.read + cache.write || session.contextTokens;
      return;
    }
    case 'said':
      if (turn && !turn.compactingSinceMs)
        session.lastMessage = summarizeMessage(event.text) || session.lastMessage;
      return;
    case 'callStarted':
      return void turn?.calls.set(event.callId, {tool: event.tool, input: event.input});
    case 'callEnded': {
      const call = turn?.calls.get(event.callId);
      if (!call) return;
      turn?.calls.delete(event.callId);
      const root = findRoot(sessions, session);
      if (event.isCompleted) for (const file of listWrittenFiles(call)) root.writtenFiles.add(file);
      const command = event.exitCode ? findCommand(call) : undefined;
      if (command) root.latestEvents.commandFailed = {atMs, text: cleanLine(command)};
      return;
    }
    case 'dialogOpened':
      return void session.dialogs.set(event.dialog.id, openDialog(event.dialog));
    case 'dialogClosed':
      return void session.dialogs.delete(event.dialogId);
    case 'dialogsListed':
      session.dialogs = new Map(event.dialogs.map((dialog) => [dialog.id, openDialog(dialog)]));
      return;
    case 'commandStarted':
      return void session.commands.set(event.commandId, cleanLine(event.command));
    case 'commandEnded':
      if (session.commands.delete(event.commandId)) session.commandEndedAtMs = atMs;
      return;
    case 'retrying':
      startTurn().retry = {error: cleanLine(event.error), retryAtMs: event.retryAtMs};
      return;
    case 'compactionStarted':
      if (!turn || turn.compactingSinceMs) return;
      turn.compactingSinceMs = atMs;
      session.latestEvents.compactStart = {atMs};
      return;
    case 'compactionEnded':
      session.contextTokens = undefined;
      session.latestEvents.compactEnd = {atMs};
      return;
    case 'turnEnded': {
      // An interrupt closes no dialog, although none can be answered any more.
      session.dialogs.clear();
      if (!turn && event.outcome !== 'error') return;
      const outcome = event.outcome === 'done' && !turn?.hasStep ? 'interrupted' : event.outcome;
      if (outcome === 'error' || !keepsError(session))
        session.result = {outcome, atMs, error: cleanLine(event.error ?? '')};
      session.turn = undefined;
    }
  }
}

/** Whether the running turn is only a `/compact` that was queued behind an error, which nobody has seen yet. */
export function keepsError({turn, result}: OpenCodeSession): boolean {
  if (!turn || turn.hasStep || turn.prompt !== undefined || result?.outcome !== 'error') return false;
  return turn.startedAtMs - result.atMs < QUEUED_TURN_MS;
}

function takePrompt(session: OpenCodeSession, turn: Turn): void {
  turn.prompt = session.waitingPrompt ?? turn.prompt;
  session.waitingPrompt = undefined;
}

/** The session of the person who started this one, through any number of subagents. */
export function findRoot(sessions: Sessions, session: OpenCodeSession): OpenCodeSession {
  const parent = sessions.get(session.parentId ?? '');
  return parent ? findRoot(sessions, parent) : session;
}

/** A session and all of its subagents. */
export function listFamily(sessions: Sessions, root: OpenCodeSession): OpenCodeSession[] {
  return [...sessions.values()].filter((session) => findRoot(sessions, session) === root);
}
