import {cleanLine, gistOf} from '../../core/text.ts';
import type {Reader} from '../../store/reader.ts';
import {readTail, type Tail, type TailFold} from '../../system/tail.ts';
import {isLimit, isTaskNotice} from './payload.ts';
import {callKey, summarize, writesFile} from './tools.ts';
import {type Block, type Line, parseLine} from './transcript-line.ts';

/** More than one reply ever asks for at once. */
const CALLS_KEPT = 64;

export interface Call {
  id: string;
  key: string;
  tool: string;
  summary: string;
  /** When it was started, declined or finished: from then on, no dialog asks about it. */
  settledAtMs: number | null;
  isFinished: boolean;
}

/** What the end of a transcript says. A time of 0 means that no such line was seen. */
export interface Transcript {
  promptAtMs: number;
  userPromptAtMs: number;
  replyAtMs: number;
  /** Esc, or a manual compaction: either leaves the session at its prompt with nothing to report. */
  resetAtMs: number;
  /** How the last turn ended, unless it went on after that. */
  ending: {atMs: number; text: string; failed: boolean; limited: boolean; hasAgents: boolean} | null;
  calls: Call[];
  /** The last background task that was started since the user's prompt. */
  task: string | null;
  filesWritten: string[];
  model: string | null;
  contextTokens: number | null;
  aiTitle: string | null;
  customTitle: string | null;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  promptAtMs: 0,
  userPromptAtMs: 0,
  replyAtMs: 0,
  resetAtMs: 0,
  ending: null,
  calls: [],
  task: null,
  filesWritten: [],
  model: null,
  contextTokens: null,
  aiTitle: null,
  customTitle: null,
};

/** The transcript after one more line. */
export function addLine(known: Transcript, line: Line): Transcript {
  const atMs = Date.parse(line.timestamp ?? line.call?.at ?? '') || 0;
  const content = line.message?.content ?? [];
  const blocks = typeof content === 'string' ? [{type: 'text', text: content}] : content;
  switch (line.type) {
    case 'user':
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
    case 'ai-title':
      return {...known, aiTitle: cleanLine(line.aiTitle ?? '')};
    case 'custom-title':
      return {...known, customTitle: cleanLine(line.customTitle ?? '')};
    default:
      return known;
  }
}

function addInput(
  known: Transcript,
  {type, text = '', tool_use_id: id, is_error}: Block,
  atMs: number,
): Transcript {
  if (type === 'tool_result') {
    const call = known.calls.find((each) => each.id === id);
    const isNewFile =
      call && !is_error && writesFile(call.tool) && !known.filesWritten.includes(call.summary);
    return settle(
      isNewFile ? {...known, filesWritten: [...known.filesWritten, call.summary]} : known,
      id,
      atMs,
      true,
    );
  }
  if (text.startsWith('[Request interrupted by user')) return {...known, resetAtMs: atMs, ending: null};
  // Commands such as /model are answered by Claude Code itself, and start no turn.
  if (type !== 'text' || /^<(?:command-name|local-command)/.test(text)) return known;
  const prompted = {...known, promptAtMs: atMs, ending: null};
  return isTaskNotice(text) ? prompted : {...prompted, userPromptAtMs: atMs, task: null, filesWritten: []};
}

function addReply(known: Transcript, line: Line, blocks: Block[], atMs: number): Transcript {
  const text = gistOf(blocks.findLast(({type}) => type === 'text')?.text ?? '');
  const ending = {atMs, text, failed: false, limited: false, hasAgents: false};
  if (line.isApiErrorMessage)
    return {...known, ending: {...ending, failed: true, limited: isLimit(line.error)}};
  const {model, usage, stop_reason: reason} = line.message ?? {};
  // Claude Code's own filler, with no usage.
  if (!model || model === '<synthetic>') return known;

  let {calls, task} = known;
  for (const {type, id = '', name = '', input = {}} of blocks) {
    if (type !== 'tool_use') continue;
    const summary = summarize(name, input, line.cwd ?? '');
    const call = {
      id,
      key: callKey(name, input),
      tool: cleanLine(name),
      summary,
      settledAtMs: null,
      isFinished: false,
    };
    calls = [...calls.slice(1 - CALLS_KEPT), call];
    if (input.run_in_background === true || name === 'Agent') task = summary;
  }
  const prompt = [usage?.input_tokens, usage?.cache_creation_input_tokens, usage?.cache_read_input_tokens];
  return {
    ...known,
    replyAtMs: atMs,
    ending: reason === 'end_turn' || reason === 'stop_sequence' || reason === 'refusal' ? ending : null,
    calls,
    task,
    // Only the request says that the large context window was chosen.
    model: cleanLine(line.requestedModel?.endsWith('[1m]') ? `${model}[1m]` : model),
    contextTokens: prompt.reduce<number>((sum, tokens) => sum + (tokens ?? 0), 0) || known.contextTokens,
  };
}

function addNotice(known: Transcript, line: Line, atMs: number): Transcript {
  if (line.subtype === 'turn_duration' && known.ending) {
    return {...known, ending: {...known.ending, hasAgents: Boolean(line.pendingBackgroundAgentCount)}};
  }
  if (line.subtype !== 'compact_boundary') return known;
  const {trigger, postTokens = null} = line.compactMetadata ?? {};
  return {...known, contextTokens: postTokens, ...(trigger === 'manual' && {resetAtMs: atMs, ending: null})};
}

function settle(known: Transcript, id: string | undefined, atMs: number, isFinished: boolean): Transcript {
  const settled = (call: Call) => ({
    ...call,
    settledAtMs: call.settledAtMs ?? atMs,
    isFinished: call.isFinished || isFinished,
  });
  return {...known, calls: known.calls.map((call) => (call.id === id ? settled(call) : call))};
}

const fold: TailFold<Transcript> = {
  start: () => EMPTY_TRANSCRIPT,
  step(known, bytes) {
    const line = parseLine(bytes);
    return line ? addLine(known, line) : known;
  },
  isEnough: ({replyAtMs, ending, resetAtMs}) => replyAtMs > 0 || ending !== null || resetAtMs > 0,
};

const loadTail = (file: string, previous: Tail<Transcript> | undefined) => readTail(file, previous, fold);

/** What the transcript at `file` says now; nothing when it is not there yet. */
export function readTranscript(file: string, reader: Reader): Transcript {
  return reader.read(file, loadTail)?.state ?? EMPTY_TRANSCRIPT;
}
