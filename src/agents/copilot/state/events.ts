// Follows the end of a session's `events.jsonl`.
import fs from 'node:fs';
import type {AgentRequest} from '../../../core/request.ts';
import {QUEUED_TURN_MS, type SessionEvent} from '../../../core/session.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import type {Reader} from '../../../store/reader.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import {REQUEST_DELAY_MS} from '../../shared/session.ts';
import {asList, asObject, asText, isTypedPrompt, parseLine, type SessionLine} from '../files.ts';
import {ASKING_TOOLS, summarizeCall} from '../requests/describe.ts';

/** Copilot's default: it starts to compact when the prompt takes this share of its limit. */
const COMPACTION_SHARE = 0.8;
const BACKGROUND_SHELL =
  /<command (?:started in background with shellId: ([\w-]+)|with shellId: ([\w-]+) is still running)/;

export interface Turn {
  id: string;
  startedAtMs: number;
  prompt: string;
  isPrompted: boolean;
  /** The text of the model's last reply, if that reply called no tool. */
  answer?: string;
  /** When the last model call ended, unless another has started. */
  pausedAtMs?: number;
  end?: {state: 'done' | 'error' | 'idle'; id: string; atMs: number; text: string; limited?: boolean};
  /** By call id: the tool calls that run. */
  calls: Map<string, {tool: string; summary: string; command: string}>;
  /** By id: the subagents and commands that this turn started, until the model hears that they have ended. */
  tasks: Map<string, string>;
  endedTaskIds: string[];
  /** By agent id: what each subagent of this turn does. One in the background stays as long as its task. */
  runningSubagents: Map<string, string>;
  writtenFiles: Set<string>;
}

interface OpenRequest {
  line: SessionLine;
  /** Set when it is first shown, so that it is compared with the files only once. */
  described?: AgentRequest;
}

export interface Activity {
  lastAtMs: number;
  hasSeenStart: boolean;
  turn?: Turn;
  /** By request id, or by call id for a question or a plan. */
  requests: Map<string, OpenRequest>;
  /** The request that began the current wait. `isShown` tells that one of the wait's requests has been a need. */
  need?: {id: string; atMs: number; isShown: boolean};
  compaction?: {id: string; atMs: number; hidesResult: boolean};
  /** By agent id: each subagent's type. */
  subagents: Map<string, string>;
  model?: string;
  mode?: string;
  context?: {tokens: number; share: number | null};
  promptedAtMs?: number;
  lastCommand?: {atMs: number; text: string};
  events: Partial<Record<SessionEvent['kind'], {atMs: number; text?: string}>>;
}

const fold: TailFold<Activity> = {
  start: () => ({lastAtMs: 0, hasSeenStart: false, requests: new Map(), subagents: new Map(), events: {}}),
  step(activity, bytes) {
    const line = parseLine(bytes);
    if (!line) return activity;
    activity.lastAtMs = line.atMs;
    applyToRequests(activity, line);
    if (line.type === 'subagent.started') addSubagent(activity, line);
    if (/^subagent\.(?:completed|failed)$/.test(line.type)) removeSubagent(activity, line);
    if (line.agentId) return activity;
    applyToSession(activity, line);
    applyToTurn(activity, line);
    return activity;
  },
  isEnough: ({hasSeenStart, promptedAtMs, context}) => hasSeenStart || !!(promptedAtMs && context),
};

export function readActivity(file: string, reader: Reader): Activity | undefined {
  return reader.read(file, loadActivity)?.state;
}

/**
 * Esc before any output, and `/rewind`, replace the file with a shorter one. It then ends with an earlier turn, which
 * the user has seen and which must not alert again.
 */
function loadActivity(file: string, previous: Tail<Activity> | undefined): Tail<Activity> {
  const readUpToMs = previous?.state.lastAtMs ?? 0;
  const tail = readTail(file, previous, fold);
  const {turn} = tail.state;
  if (!turn?.end || tail.state === previous?.state) return tail;
  const {atMs} = turn.end;
  // A process that did not see the old file goes by the new one's age. Some file systems give the last change instead.
  const {birthtimeMs, ctimeMs} = fs.statSync(file);
  const isFileNewer = birthtimeMs !== ctimeMs && birthtimeMs > atMs + SECOND_MS;
  if (atMs <= readUpToMs || isFileNewer) turn.end = {...turn.end, state: 'idle', text: ''};
  return tail;
}

function applyToRequests(activity: Activity, line: SessionLine): void {
  const {type, data, id, atMs, agentId} = line;
  const {requests, need} = activity;
  const key = asText(type.startsWith('permission.') ? data.requestId : data.toolCallId);
  const asks = type === 'tool.execution_start' && ASKING_TOOLS.has(asText(data.toolName));
  if (asks || (type === 'permission.requested' && !data.resolvedByHook)) {
    if (requests.size === 0) activity.need = {id, atMs, isShown: false};
    requests.set(key, {line});
    return;
  }
  for (const [openKey, {line: open}] of requests) {
    const callId = asObject(open.data.permissionRequest).toolCallId ?? openKey;
    const isClosed =
      (type === 'permission.completed' && key === openKey) ||
      (type === 'tool.execution_complete' && key === callId) ||
      (/^(?:session\.error|subagent\.(?:completed|failed))$/.test(type) && agentId === open.agentId) ||
      (/^(?:abort|session\.(?:resume|shutdown))$/.test(type) && (!agentId || agentId === open.agentId));
    if (!isClosed) continue;
    requests.delete(openKey);
    if (need && atMs - open.atMs >= REQUEST_DELAY_MS) need.isShown = true;
  }
}

function addSubagent({subagents, turn}: Activity, {agentId = '', data}: SessionLine): void {
  subagents.set(agentId, cleanLine(asText(data.agentName), 80));
  const description = cleanLine(asText(data.agentDescription));
  turn?.runningSubagents.set(agentId, description || 'a subagent');
  if (data.executionMode === 'background') turn?.tasks.set(agentId, description);
}

function removeSubagent({turn}: Activity, {agentId = '', data}: SessionLine): void {
  // The model never hears of a subagent that the user stopped.
  if (data.cancelled) turn?.tasks.delete(agentId);
  if (!turn?.tasks.has(agentId)) turn?.runningSubagents.delete(agentId);
}

function applyToSession(activity: Activity, {type, data, id, atMs}: SessionLine): void {
  const usage = asObject(data.usage);
  activity.model = asText(data.selectedModel ?? data.newModel ?? usage.model) || activity.model;
  if (type === 'user.message' || type === 'session.mode_changed')
    activity.mode = asText(data.agentMode ?? data.newMode);
  if (type === 'session.usage_record') setContext(activity, usage.inputTokens, usage.maxPromptTokens);
  if (type === 'session.start') activity.hasSeenStart = true;
  if (type === 'session.resume') activity.turn = undefined;
  if (/^(?:abort|session\.(?:resume|error|compaction_complete))$/.test(type)) activity.compaction = undefined;
  if (type === 'session.compaction_start') {
    const {turn} = activity;
    // Whoever types `/compact` has seen how the last turn ended, unless the command was queued behind that turn.
    const isQueued = !!turn?.end && turn.end.state !== 'idle' && atMs - turn.end.atMs < QUEUED_TURN_MS;
    const hidesResult = data.trigger === 'manual' && !isQueued;
    activity.compaction = {id, atMs, hidesResult};
    activity.events.compactStart = {atMs};
    if (hidesResult && turn?.end) turn.end = {state: 'idle', id, atMs, text: ''};
  }
  if (type === 'session.compaction_complete' && data.success) {
    activity.events.compactEnd = {atMs};
    setContext(activity, data.postCompactionTokens, data.tokenLimit);
  }
}

function setContext(activity: Activity, tokens: unknown, limit: unknown): void {
  if (typeof tokens !== 'number' || tokens <= 0) return;
  const hasLimit = typeof limit === 'number' && limit > 0;
  activity.context = {tokens, share: hasLimit ? Math.min(1, tokens / (limit * COMPACTION_SHARE)) : null};
}

const isScheduled = ({source}: SessionLine['data']) => asText(source).startsWith('schedule');

function createTurn({id, atMs, data}: SessionLine): Turn {
  return {
    id,
    startedAtMs: atMs,
    prompt: cleanLine(asText(data.content)),
    isPrompted: !isScheduled(data),
    calls: new Map(),
    tasks: new Map(),
    endedTaskIds: [],
    runningSubagents: new Map(),
    writtenFiles: new Set(),
  };
}

function applyToTurn(activity: Activity, line: SessionLine): void {
  const {type, data, id, atMs} = line;
  if (type === 'user.message') {
    if (isTypedPrompt(data)) activity.promptedAtMs = atMs;
    const startsTurn = isTypedPrompt(data) ? data.delivery !== 'steering' : isScheduled(data);
    if (startsTurn) activity.turn = createTurn(line);
  }
  // A turn can fail before its prompt is written, and a very long one can start before the part that is read.
  if (type === 'session.error' || type === 'assistant.turn_start') activity.turn ??= createTurn(line);
  const {turn} = activity;
  if (!turn) return;
  switch (type) {
    case 'assistant.turn_start':
      turn.answer = turn.pausedAtMs = turn.end = undefined;
      for (const taskId of turn.endedTaskIds.splice(0)) {
        turn.tasks.delete(taskId);
        turn.runningSubagents.delete(taskId);
      }
      break;
    case 'assistant.message':
      turn.answer = asList(data.toolRequests).length > 0 ? undefined : summarizeMessage(asText(data.content));
      break;
    case 'session.task_complete':
      if (data.outcome !== 'continue') turn.answer = summarizeMessage(asText(data.summary));
      break;
    // This ends one model call. It ends the turn only if the model has nothing more to do.
    case 'assistant.turn_end':
      turn.pausedAtMs = atMs;
      if (turn.answer !== undefined) turn.end ??= {state: 'done', id, atMs, text: turn.answer};
      break;
    case 'abort':
      turn.end = {state: 'idle', id, atMs, text: ''};
      break;
    case 'session.error': {
      const limited = data.errorType === 'quota' || data.errorType === 'rate_limit';
      turn.end = {state: 'error', id, atMs, text: cleanLine(asText(data.message)), limited};
      break;
    }
    // The end of a task wakes the model. Until that call starts, the earlier reply must not read as the result.
    case 'system.notification':
      turn.endedTaskIds.push(asText(asObject(data.kind).agentId ?? asObject(data.kind).shellId));
      break;
    case 'tool.execution_start':
    case 'tool.execution_complete':
      applyToolLine(activity, turn, line);
  }
}

function applyToolLine(activity: Activity, turn: Turn, {type, data, atMs}: SessionLine): void {
  const callId = asText(data.toolCallId);
  if (type === 'tool.execution_start') {
    const command = data.shellToolInfo ? asText(asObject(data.arguments).command) : '';
    turn.calls.set(callId, {...summarizeCall(asText(data.toolName), data.arguments), command});
    if (command) activity.lastCommand = {atMs, text: command};
    return;
  }
  const call = turn.calls.get(callId);
  turn.calls.delete(callId);
  for (const edit of asList(data.fileEdits)) turn.writtenFiles.add(asText(asObject(edit).path));
  if (!call?.command) return;
  if (asObject(data.shellExecution).exitCode) activity.events.commandFailed = {atMs, text: call.summary};
  const [, started, outlasted] = BACKGROUND_SHELL.exec(asText(asObject(data.result).content)) ?? [];
  const shellId = started ?? outlasted;
  if (shellId) turn.tasks.set(shellId, call.summary);
}
