import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {QUEUED_TURN_MS} from '../../../core/session.ts';
import {cleanLine, firstLine, summarizeMessage} from '../../../core/text.ts';
import type {Reader} from '../../../store/reader.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import {
  describe,
  QUESTION_TOOLS,
  digestSubject,
  describePermissions,
  PERMISSIONS_TOOL,
} from '../requests/describe.ts';
import {findRetryTime, findWindowReset} from './limit-reset.ts';
import {
  describeActivity,
  parseArguments,
  readItemText,
  type RolloutItem,
  type RolloutLine,
  parseRolloutLine,
} from './line.ts';
import {describePermissionMode} from './permission-mode.ts';
import type {Description} from '../../shared/payload.ts';

/** Codex compacts at this part of the context window. */
const COMPACTS_AT = 0.9;
const MAX_SETTLED = 100;

const apiErrorSchema = z.lazy(() => z.object({error: z.object({message: z.string()})}));

export interface TurnEnd {
  atMs: number;
  /** `idle` after an interrupt or a manual compaction. */
  state: 'done' | 'error' | 'idle';
  text: string;
  limited: boolean;
  /** After a usage limit: from when another turn can succeed. */
  retryAtMs?: number;
}

/** The last turn in a rollout. Approvals are never written there, only what follows them. */
export interface RolloutTurn {
  id: string;
  /** A `/review` starts under its reviewer's id, and ends under this one. */
  rootId?: string | null;
  /** Its first line was read, so nothing below is missing. */
  isWhole: boolean;
  startedAtMs: number;
  end?: TurnEnd;
  isPlanning?: boolean;
  /** Approvals go to Codex's own reviewer, not to a person. */
  isReviewed?: boolean;
  hasCompacted?: boolean;
  /** The result of the turn behind which this one was queued. A `/compact` keeps it, since nobody has seen it. */
  queuedBehind?: Pick<RolloutTurn, 'isWhole' | 'startedAtMs' | 'written'> & {end: TurnEnd};
  /** The turn is only this `!command`, which the user ran without the model. */
  shellCommand?: string;
  /** The start of the user's last message in it. */
  prompt?: string;
  activity?: {tool: string; detail: string};
  /** The plan that it proposed. */
  plan?: string;
  /** What its `/review` concluded. */
  review?: string | null;
  /** The calls that have run or were refused, by id and by subject. */
  settled: {name: string; atMs: number}[];
  /** When the usage windows that are used up reset. */
  windowResetMs?: number;
  outputAtMs: number;
  /** Every call that was made before this time has its result. */
  stepEndedAtMs: number;
  /** The calls of tools that ask a person. */
  questions: {
    callId: string;
    kind: 'question' | 'later' | 'approval';
    atMs: number;
    description: Description;
  }[];
  written: Set<string>;
}

export interface Rollout {
  turn?: RolloutTurn;
  model?: string;
  permissionMode?: string;
  /** Plan mode is on now, which may be for the next turn. */
  isInPlanMode?: boolean;
  context?: {tokens: number; share: number | null};
  promptedAtMs?: number;
  failedCommand?: {atMs: number; text: string};
}

function step(rollout: Rollout, bytes: Buffer): Rollout {
  const line = parseRolloutLine(bytes);
  if (!line) return rollout;
  const {turn_id: id, atMs, info, model} = line;
  const isWhole = line.type === 'task_started';
  // A command that outlives its turn is written later, under that turn's id.
  if (id && (isWhole || !rollout.turn)) rollout.turn = newTurn(id, atMs, isWhole, rollout.turn);
  if (model) rollout.model = cleanLine(model, 80);
  const settings = line.thread_settings ?? line;
  rollout.permissionMode = describePermissionMode(settings) ?? rollout.permissionMode;
  const mode = settings.collaboration_mode?.mode ?? line.collaboration_mode_kind;
  if (mode) rollout.isInPlanMode = mode === 'plan';
  if (info) {
    const {last_token_usage: usage, model_context_window: windowTokens} = info;
    const share = windowTokens ? Math.min(1, usage.total_tokens / (windowTokens * COMPACTS_AT)) : null;
    rollout.context = {tokens: usage.total_tokens, share};
  }
  if (line.item?.type === 'UserMessage') rollout.promptedAtMs = atMs;
  if (line.item?.exit_code && line.item.source !== 'user_shell')
    rollout.failedCommand = {atMs, text: cleanLine(line.item.command?.at(-1) ?? '')};
  const {turn} = rollout;
  if (turn && (!id || id === turn.id || id === turn.rootId)) advance(turn, line);
  return rollout;
}

function newTurn(id: string, atMs: number, isWhole: boolean, last: RolloutTurn | undefined): RolloutTurn {
  const times = {startedAtMs: atMs, outputAtMs: 0, stepEndedAtMs: 0};
  const queuedBehind = last && keepResultIfQueued(last, atMs);
  return {id, isWhole, ...times, queuedBehind, settled: [], questions: [], written: new Set()};
}

function keepResultIfQueued({isWhole, startedAtMs, written, end}: RolloutTurn, nextAtMs: number) {
  const isQueued = end && end.state !== 'idle' && nextAtMs - end.atMs < QUEUED_TURN_MS;
  return isQueued ? {isWhole, startedAtMs, written, end} : undefined;
}

function advance(turn: RolloutTurn, line: RolloutLine): void {
  const {atMs, item} = line;
  switch (line.type) {
    case 'task_started':
      turn.rootId = line.root_turn_id;
      turn.isPlanning = line.collaboration_mode_kind === 'plan';
      break;
    case 'turn_context':
      turn.isReviewed = (line.approvals_reviewer ?? 'user') !== 'user';
      turn.shellCommand = undefined;
      break;
    case 'function_call':
    case 'custom_tool_call':
      addCall(turn, line);
      break;
    case 'function_call_output':
    case 'custom_tool_call_output':
      turn.outputAtMs = atMs;
      turn.activity = undefined;
      settle(turn, line.call_id, atMs);
      break;
    case 'token_count':
      turn.stepEndedAtMs = turn.outputAtMs;
      if (line.rate_limits) turn.windowResetMs = findWindowReset(line.rate_limits);
      break;
    case 'item_completed':
      if (item) addItem(turn, item, atMs);
      break;
    case 'turn_aborted':
      turn.end = {atMs, state: 'idle', text: '', limited: false};
      break;
    case 'task_complete':
      turn.end = toTurnEnd(turn, line);
      if (turn.end.state === 'idle' && turn.queuedBehind)
        Object.assign(turn, turn.queuedBehind, {end: {...turn.queuedBehind.end, atMs}});
  }
}

function addCall(turn: RolloutTurn, line: RolloutLine): void {
  const {atMs, call_id: callId, name} = line;
  const kind = QUESTION_TOOLS.get(name ?? '');
  turn.activity = describeActivity(line);
  if (!name || !callId) return;
  if (kind) turn.questions.push({callId, kind, atMs, description: describe(name, parseArguments(line))});
  if (name === PERMISSIONS_TOOL) {
    const description = describePermissions(parseArguments(line));
    turn.questions.push({callId, kind: 'approval', atMs, description});
  }
}

function addItem(turn: RolloutTurn, item: RolloutItem, atMs: number): void {
  const command = item.command?.at(-1);
  settle(turn, command === undefined ? item.id : digestSubject(command), atMs);
  // A turn of the model starts with a `turn_context` line, which sets `isReviewed`.
  if (item.source === 'user_shell' && turn.isWhole && turn.isReviewed === undefined)
    turn.shellCommand = command;
  if (item.type === 'ContextCompaction') turn.hasCompacted = true;
  if (item.type === 'UserMessage' && !readItemText(item).startsWith('<'))
    turn.prompt = cleanLine(readItemText(item));
  if (item.type === 'Plan') turn.plan = item.text ?? '';
  if (item.review_output) turn.review = item.review_output.overall_explanation;
  if (item.status === 'completed') for (const file of Object.keys(item.changes ?? {})) turn.written.add(file);
}

function settle(turn: RolloutTurn, name: string | null | undefined, atMs: number): void {
  if (name) turn.settled = [...turn.settled.slice(1 - MAX_SETTLED), {name, atMs}];
}

function toTurnEnd(
  {hasCompacted, review, shellCommand, windowResetMs}: RolloutTurn,
  {atMs, error, last_agent_message: message}: RolloutLine,
): TurnEnd {
  if (error) {
    const limited = error.codex_error_info === 'usage_limit_exceeded';
    const text = limited ? limitText(error.message) : errorText(error.message);
    const retryAtMs = limited ? findRetryTime(error.message, atMs, windowResetMs) : undefined;
    return {atMs, state: 'error', text, limited, retryAtMs};
  }
  const text =
    shellCommand === undefined ? summarizeMessage(message ?? review ?? '') : cleanLine(`!${shellCommand}`);
  return {atMs, state: hasCompacted && !message ? 'idle' : 'done', text, limited: false};
}

/** Of some errors Codex passes on the API's whole body, whose first line is a brace. */
export function errorText(message: string): string {
  return firstLine(parseJson(message, apiErrorSchema)?.error.message ?? message);
}

/** Codex puts two URLs before the time of the reset, and a row has no room for them. */
function limitText(message: string): string {
  const reset = /try again (?:at|in) .*/i.exec(message)?.[0];
  return reset ? cleanLine(`Usage limit reached: ${reset}`) : firstLine(message);
}

function createLoader(isEnough: TailFold<Rollout>['isEnough']) {
  return (file: string, previous: Tail<Rollout> | undefined) =>
    readTail(file, previous, {start: () => ({}), step, isEnough});
}

const loadWholeTurn = createLoader(({turn}) => turn?.isWhole === true);
const loadLastLines = createLoader(({turn}) => turn?.isWhole === true || turn?.end !== undefined);

/** What a rollout's last turn says. With `statesOnly`, a turn that has ended is not read back to its start. */
export function readRollout(file: string | null, reader: Reader, statesOnly: boolean): Rollout {
  return (file && reader.read(file, statesOnly ? loadLastLines : loadWholeTurn)?.state) || {};
}
