import path from 'node:path';
import {HOUR_MS, MINUTE_MS} from '../../../core/time.ts';
import {baseModel, isRegional, WIDE_SUFFIX} from '../../../usage/model/models.ts';
import {
  type ApiCall,
  type CacheState,
  CALL_FLAGS,
  countContextTokens,
  EMPTY_CACHE_STATE,
  flagCacheMiss,
  hashCallId,
} from '../../../usage/model/api-call.ts';
import {
  type LineParser,
  type ParserOutput,
  readCount,
  readString,
  type UsageTranscript,
} from '../../../usage/parser.ts';
import {createDecoder, type UsageLine, type ReplyUsage} from './line.ts';

interface State {
  /** The folder where the conversation began. In later lines, `cwd` follows the agent's `cd`. */
  cwd: string;
  /** As `modelWithWindow` names it. */
  model: string;
  /** The cursors store the cache state under this name. */
  pace: CacheState;
}

const ANTHROPIC_ID = /^msg_(?:[a-z]+_)?01\w{22}$/;
const SHORTEST_RANDOM_ID = 16;

/** Counts each reply in one of Claude Code's transcripts. */
export function parseTranscript(transcript: UsageTranscript, output: ParserOutput): LineParser {
  const state = (transcript.state as State | undefined) ?? {cwd: '', model: '', pace: EMPTY_CACHE_STATE};
  const decode = createDecoder();

  function countReply(line: UsageLine, reply: UsageLine): void {
    const {id, model, usage, stop_reason} = reply.message ?? {};
    const atMs = Date.parse(readString(reply.timestamp ?? line.timestamp));
    if (!usage || typeof model !== 'string' || model === '<synthetic>') return;
    state.cwd ||= readString(line.cwd);
    const session =
      readString(line.requestSessionId ?? line.sessionId) || path.basename(transcript.file, '.jsonl');

    const call = toApiCall(usage, model, atMs);
    const identity = identify(readString(id ?? reply.uuid), session, call);
    call.key = hashCallId(identity);
    if (!stop_reason) call.flags |= CALL_FLAGS.unfinished;
    if (line === reply) {
      state.pace = flagCacheMiss(state.pace, call, call.cacheWrite1h > 0 ? HOUR_MS : 5 * MINUTE_MS);
      state.model =
        baseModel(model) + (readString(line.requestedModel).endsWith(WIDE_SUFFIX) ? WIDE_SUFFIX : '');
    }
    output.addCall({session, cwd: state.cwd, model: baseModel(model)}, call);
    if (Array.isArray(usage.iterations) && usage.iterations.length > 0)
      countAdvice(usage.iterations, {session, model, identity, atMs});
  }

  /** The other iterations are parts of the reply's usage; an advisor's comes on top, from a model of its own. */
  function countAdvice(
    iterations: (ReplyUsage | null)[],
    {session, model, identity, atMs}: {session: string; model: string; identity: string; atMs: number},
  ): void {
    iterations.forEach((advice, index) => {
      if (advice?.type !== 'advisor_message') return;
      const advisor = readString(advice.model) || model;
      const call = toApiCall(advice, advisor, atMs);
      call.key = hashCallId(`${identity} advice ${index}`);
      output.addCall({session, cwd: state.cwd, model: baseModel(advisor)}, call);
    });
  }

  function countCompaction({compactMetadata, timestamp}: UsageLine): void {
    state.pace = {...state.pace, compacted: true};
    if (compactMetadata?.trigger !== 'auto' || !state.model) return;
    output.addCompaction(
      state.model,
      readCount(compactMetadata.preTokens),
      Date.parse(readString(timestamp)),
    );
  }

  return {
    state,
    parseLine(bytes) {
      const line = decode(bytes) ?? {};
      if (line.type === 'assistant') countReply(line, line);
      // Older versions echo a subagent's replies in its parent's transcript.
      else if (line.type === 'progress' && line.data?.message) countReply(line, line.data.message);
      else if (line.subtype === 'compact_boundary') countCompaction(line);
    },
  };
}

/** Forks and side questions copy a reply under other session and request ids, and gateways may reuse one message id. */
function identify(id: string, session: string, call: ApiCall): string {
  if (ANTHROPIC_ID.test(id)) return id;
  return `${id} ${countContextTokens(call)} ${id.length < SHORTEST_RANDOM_ID ? session : ''}`;
}

function toApiCall(usage: ReplyUsage, model: string, atMs: number): ApiCall {
  const cacheWrite1h = readCount(usage.cache_creation?.ephemeral_1h_input_tokens);
  const isSurcharged = usage.inference_geo === 'us' || isRegional(model);
  return {
    key: 0,
    atMs,
    input: readCount(usage.input_tokens),
    output: readCount(usage.output_tokens),
    cacheWrite5m: Math.max(
      readCount(usage.cache_creation?.ephemeral_5m_input_tokens),
      readCount(usage.cache_creation_input_tokens) - cacheWrite1h,
    ),
    cacheWrite1h,
    cacheRead: readCount(usage.cache_read_input_tokens),
    webSearches: readCount(usage.server_tool_use?.web_search_requests),
    flags: (usage.speed === 'fast' ? CALL_FLAGS.fast : 0) | (isSurcharged ? CALL_FLAGS.regional : 0),
  };
}
