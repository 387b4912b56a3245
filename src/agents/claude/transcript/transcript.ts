import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import type {Reader} from '../../../store/reader.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import {addToBranches, type Branch} from './branches.ts';
import {isLimit, isTaskNotice} from '../hook/payload.ts';
import {callKey, summarizeCall, writesFile} from './tools.ts';
import {type ContentBlock, type TranscriptLine, readLineLink, parseLine} from './line.ts';

/** No reply makes this many tool calls at once. */
const CALLS_KEPT = 64;

/** A timer that came due during a turn starts its own turn within this time of that turn's end. */
const QUEUED_TIMER_MS = 1000;

export interface ToolCall {
  id: string;
  key: string;
  tool: string;
  summary: string;
  /** When it was started, declined or finished: from then on, no dialog asks about it. */
  settledAtMs: number | null;
  isFinished: boolean;
  /** The timer whose turn made the call. */
  timerId: string | null;
}

/** What the end of a transcript says. A time of 0 means that no such line was seen. */
export interface Transcript {
  promptAtMs: number;
  userPromptAtMs: number;
  /** The start of the prompt that the last turn works on. It is empty if that is no prompt of the user's. */
  prompt: string;
  replyAtMs: number;
  /** When an API error last ended a turn. */
  failedAtMs: number;
  /** Esc, or a manual compaction: either leaves the session at its prompt with nothing to report. */
  resetAtMs: number;
  /** When the user last typed `/compact` while Claude Code was busy. */
  compactQueuedAtMs: number;
  /** When Claude Code last took a prompt or a command from its queue. The line can precede earlier ones in the file. */
  dequeuedAtMs: number;
  /** How the last turn ended, unless it went on after that. */
  ending: {atMs: number; text: string; failed: boolean; limited: boolean; hasAgents: boolean} | null;
  /** When Claude Code last returned to its prompt, which is after the Stop hooks have run. */
  returnedAtMs: number;
  /** The timer that started the last turn, or that started the task whose end started that turn. */
  timerId: string | null;
  /** When the usage limit that last stopped a turn resets. */
  limitResetsAtMs: number | null;
  /** Claude Code has said that it will go on by itself after that limit. */
  waitsOutLimit: boolean;
  calls: ToolCall[];
  /** The last background task that was started since the user's prompt. */
  task: string | null;
  filesWritten: string[];
  model: string | null;
  permissionMode: {atMs: number; mode: string} | null;
  contextTokens: number | null;
  aiTitle: string | null;
  customTitle: string | null;
  /** Claude Code repeats this line as the file grows, as it does the titles. */
  pullRequest: {number: number; url: string} | null;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  promptAtMs: 0,
  userPromptAtMs: 0,
  prompt: '',
  replyAtMs: 0,
  failedAtMs: 0,
  resetAtMs: 0,
  compactQueuedAtMs: 0,
  dequeuedAtMs: 0,
  ending: null,
  returnedAtMs: 0,
  timerId: null,
  limitResetsAtMs: null,
  waitsOutLimit: false,
  calls: [],
  task: null,
  filesWritten: [],
  model: null,
  permissionMode: null,
  contextTokens: null,
  aiTitle: null,
  customTitle: null,
  pullRequest: null,
};

export function addLine(before: Transcript, line: TranscriptLine): Transcript {
  const atMs = Date.parse(line.timestamp ?? line.call?.at ?? '') || 0;
  const {permissionMode: mode} = line;
  // A `permission-mode` line has no time of its own.
  const known = mode
    ? {...before, permissionMode: {atMs: atMs || Math.max(before.promptAtMs, before.replyAtMs), mode}}
    : before;
  const content = line.message?.content ?? [];
  const blocks = typeof content === 'string' ? [{type: 'text', text: content}] : content;
  switch (line.type) {
    case 'user':
      // The prompt of a timer, or of another session, is hidden from the user but starts a turn.
      if (line.isMeta && line.turnOrigin)
        return {
          ...known,
          promptAtMs: atMs,
          prompt: '',
          ending: null,
          timerId: findStartingTimer(known, line, atMs),
        };
      return line.isMeta || line.isCompactSummary
        ? known
        : blocks.reduce((t, b) => addInput(t, b, atMs), known);
    case 'assistant':
      return addReply(known, line, blocks, atMs);
    case 'call-started':
    case 'declined-call':
    case 'attachment':
      return settle(known, line.toolUseId ?? line.call?.id ?? line.attachment?.toolUseID, atMs, false);
    case 'system':
      return addNotice(known, line, atMs);
    case 'queue-operation':
      if (line.operation === 'dequeue') return {...known, dequeuedAtMs: atMs};
      return line.content?.startsWith('/compact') ? {...known, compactQueuedAtMs: atMs} : known;
    case 'ai-title':
      return {...known, aiTitle: cleanLine(line.aiTitle ?? '')};
    case 'custom-title':
      return {...known, customTitle: cleanLine(line.customTitle ?? '')};
    case 'pr-link':
      return line.prNumber ? {...known, pullRequest: {number: line.prNumber, url: line.prUrl ?? ''}} : known;
    default:
      return known;
  }
}

/**
 * A timer that waited for the user's turn replaces that turn's result before anyone can see it or be alerted to it.
 * So its turn counts as the rest of the user's, and is announced when it ends.
 */
function findStartingTimer(known: Transcript, line: TranscriptLine, atMs: number): string | null {
  const {ending, returnedAtMs, timerId} = known;
  const wasQueued = ending !== null && atMs - Math.max(ending.atMs, returnedAtMs) < QUEUED_TIMER_MS;
  return wasQueued && timerId === null ? null : (line.scheduledTaskId ?? null);
}

function addInput(known: Transcript, block: ContentBlock, atMs: number): Transcript {
  const {type, text = '', tool_use_id: id, is_error} = block;
  if (type === 'tool_result') {
    const call = known.calls.find((each) => each.id === id);
    const isNewFile =
      call && !is_error && writesFile(call.tool) && !known.filesWritten.includes(call.summary);
    const updated = isNewFile ? {...known, filesWritten: [...known.filesWritten, call.summary]} : known;
    return settle(updated, id, atMs, true);
  }
  if (text.startsWith('[Request interrupted by user')) return {...known, resetAtMs: atMs, ending: null};
  // Commands such as /model are answered by Claude Code itself, and start no turn.
  if (type !== 'text' || /^<(?:command-name|local-command)/.test(text)) return known;
  // A prompt in tags is a task's notice, a skill or a `!command`.
  const prompted = {
    ...known,
    promptAtMs: atMs,
    prompt: text.startsWith('<') ? '' : cleanLine(text),
    ending: null,
  };
  if (!isTaskNotice(text))
    return {...prompted, userPromptAtMs: atMs, timerId: null, task: null, filesWritten: []};
  const callId = /<tool-use-id>([^<]*)/.exec(text)?.[1];
  return {...prompted, timerId: known.calls.find((call) => call.id === callId)?.timerId ?? null};
}

function addReply(known: Transcript, line: TranscriptLine, blocks: ContentBlock[], atMs: number): Transcript {
  const text = summarizeMessage(blocks.findLast(({type}) => type === 'text')?.text ?? '');
  const ending = {atMs, text, failed: false, limited: false, hasAgents: false};
  if (line.isApiErrorMessage) {
    const resetsAt = line.quotaLimits?.resetsAt;
    const limitResetsAtMs = resetsAt ? resetsAt * 1000 : null;
    return {
      ...known,
      failedAtMs: atMs,
      limitResetsAtMs,
      ending: {...ending, failed: true, limited: isLimit(line.error)},
    };
  }
  const {model, usage, stop_reason: reason} = line.message ?? {};
  // Claude Code's own filler, with no usage.
  if (!model || model === '<synthetic>') return known;

  let {calls, task} = known;
  for (const {type, id = '', name = '', input = {}} of blocks) {
    if (type !== 'tool_use') continue;
    const summary = summarizeCall(name, input, line.cwd ?? '');
    const call = {
      id,
      key: callKey(name, input),
      tool: cleanLine(name),
      summary,
      settledAtMs: null,
      isFinished: false,
      timerId: known.timerId,
    };
    calls = [...calls.slice(1 - CALLS_KEPT), call];
    if (input.run_in_background === true || name === 'Agent') task = summary;
  }
  const prompt = [usage?.input_tokens, usage?.cache_creation_input_tokens, usage?.cache_read_input_tokens];
  return {
    ...known,
    replyAtMs: atMs,
    waitsOutLimit: false,
    ending: reason === 'end_turn' || reason === 'stop_sequence' || reason === 'refusal' ? ending : null,
    calls,
    task,
    // Only the request says that the large context window was chosen.
    model: cleanLine(line.requestedModel?.endsWith('[1m]') ? `${model}[1m]` : model),
    contextTokens: prompt.reduce<number>((sum, tokens) => sum + (tokens ?? 0), 0) || known.contextTokens,
  };
}

function addNotice(known: Transcript, line: TranscriptLine, atMs: number): Transcript {
  if (line.subtype === 'turn_duration' && known.ending) {
    const hasAgents = Boolean(line.pendingBackgroundAgentCount);
    return {...known, returnedAtMs: atMs, ending: {...known.ending, hasAgents}};
  }
  if (line.subtype === 'informational' || line.subtype === 'local_command')
    return addLimitNotice(known, line);
  if (line.subtype !== 'compact_boundary') return known;
  const {trigger, postTokens = null} = line.compactMetadata ?? {};
  const isReset = trigger === 'manual' && !wasCompactionQueued(known);
  return {...known, contextTokens: postTokens, ...(isReset && {resetAtMs: atMs, ending: null})};
}

/** A `/compact` that waited for the last turn keeps that turn's result, which nobody has seen or been alerted to. */
export function wasCompactionQueued({compactQueuedAtMs, promptAtMs, ending}: Transcript): boolean {
  return compactQueuedAtMs > promptAtMs && compactQueuedAtMs < (ending?.atMs ?? 0);
}

/** Only the words on Claude Code's screen say whether it waits. They can come before or after the error's own line. */
function addLimitNotice(known: Transcript, {content = ''}: TranscriptLine): Transcript {
  const notice = content.replace('<local-command-stdout>', '');
  if (/^(?:Automatic continue|Usage limit (?:has )?reset)/.test(notice))
    return {...known, waitsOutLimit: false};
  return /^[^\n]*continu\w+ automatically/i.test(notice) ? {...known, waitsOutLimit: true} : known;
}

function settle(known: Transcript, id: string | undefined, atMs: number, isFinished: boolean): Transcript {
  const settled = (call: ToolCall) => ({
    ...call,
    settledAtMs: call.settledAtMs ?? atMs,
    isFinished: call.isFinished || isFinished,
  });
  return {...known, calls: known.calls.map((call) => (call.id === id ? settled(call) : call))};
}

/** A transcript read as one conversation, and sorted into branches in case two processes have written to it. */
export interface TranscriptFile {
  whole: Transcript;
  branches: Branch<Transcript>[];
}

const EMPTY_FILE: TranscriptFile = {
  whole: EMPTY_TRANSCRIPT,
  branches: [{sentAtMs: 0, recentIds: [], state: EMPTY_TRANSCRIPT}],
};

const fold: TailFold<TranscriptFile> = {
  start: () => EMPTY_FILE,
  step(known, bytes) {
    const line = parseLine(bytes);
    const link = readLineLink(bytes, line);
    if (!line && !link) return known;
    const add = (state: Transcript) => (line ? addLine(state, line) : state);
    return {whole: add(known.whole), branches: addToBranches(known.branches, link, add)};
  },
  isEnough: ({whole: {replyAtMs, ending, resetAtMs}}) => replyAtMs > 0 || ending !== null || resetAtMs > 0,
};

const loadTail = (file: string, previous: Tail<TranscriptFile> | undefined) => readTail(file, previous, fold);

/** Undefined when the file is not there yet, or says nothing so far. */
export function readTranscriptFile(file: string, reader: Reader): TranscriptFile | undefined {
  const state = reader.read(file, loadTail)?.state;
  return state?.whole === EMPTY_TRANSCRIPT ? undefined : state;
}

/** What the transcript at `file` says now; nothing when it is not there yet. */
export function readTranscript(file: string, reader: Reader): Transcript {
  return readTranscriptFile(file, reader)?.whole ?? EMPTY_TRANSCRIPT;
}
