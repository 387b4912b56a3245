import path from 'node:path';
import {HOUR_MS, MINUTE_MS} from '../../../core/time.ts';
import {baseModel, isRegional, WIDE} from '../../../usage/model/models.ts';
import {flagCacheMiss, EMPTY_CACHE_STATE, type CacheState} from '../../../usage/model/cache-state.ts';
import {countContextTokens, FLAGS, hashCallId, type ApiCall} from '../../../usage/model/api-call.ts';
import {countOf, textOf} from '../../../usage/model/values.ts';
import type {ParserFindings, LineParser, UsageTranscript} from '../../../usage/parser.ts';
import {createDecoder, type UsageLine, type Usage} from './line.ts';

interface State {
  /** Where the conversation began: later lines follow the agent's `cd`. */
  cwd: string;
  /** As `sizedModel` names it. */
  model: string;
  pace: CacheState;
}

const MINTED_ID = /^msg_(?:[a-z]+_)?01\w{22}$/;
const SHORTEST_RANDOM_ID = 16;

/** Counts each reply in one of Claude Code's transcripts. */
export function parseTranscript(transcript: UsageTranscript, findings: ParserFindings): LineParser {
  const state = (transcript.state as State | undefined) ?? {cwd: '', model: '', pace: EMPTY_CACHE_STATE};
  const decode = createDecoder();

  function takeReply(line: UsageLine, reply: UsageLine): void {
    const {id, model, usage, stop_reason} = reply.message ?? {};
    const atMs = Date.parse(textOf(reply.timestamp ?? line.timestamp));
    if (!usage || typeof model !== 'string' || model === '<synthetic>') return;
    state.cwd ||= textOf(line.cwd);
    const session =
      textOf(line.requestSessionId ?? line.sessionId) || path.basename(transcript.file, '.jsonl');
    const report = (name: string, step: ApiCall) =>
      findings.step({session, cwd: state.cwd, model: baseModel(name)}, step);

    const step = stepOf(usage, model, atMs);
    const identity = identify(textOf(id ?? reply.uuid), session, step);
    step.key = hashCallId(identity);
    if (!stop_reason) step.flags |= FLAGS.unfinished;
    if (line === reply) {
      state.pace = flagCacheMiss(state.pace, step, step.cacheWrite1h > 0 ? HOUR_MS : 5 * MINUTE_MS);
      state.model = baseModel(model) + (textOf(line.requestedModel).endsWith(WIDE) ? WIDE : '');
    }
    report(model, step);

    // The other iterations are parts of the usage above; an advisor's comes on top, from a model of its own.
    const iterations = Array.isArray(usage.iterations) ? usage.iterations : [];
    for (const [index, advice] of iterations.entries()) {
      if (advice?.type !== 'advisor_message') continue;
      const advisor = textOf(advice.model) || model;
      report(advisor, {...stepOf(advice, advisor, atMs), key: hashCallId(`${identity} advice ${index}`)});
    }
  }

  function takeCompaction({compactMetadata, timestamp}: UsageLine): void {
    state.pace = {...state.pace, compacted: true};
    if (compactMetadata?.trigger !== 'auto' || !state.model) return;
    findings.compaction(state.model, countOf(compactMetadata.preTokens), Date.parse(textOf(timestamp)));
  }

  return {
    state,
    take(bytes) {
      const line = decode(bytes) ?? {};
      if (line.type === 'assistant') takeReply(line, line);
      // Older versions echo a subagent's replies in its parent's transcript.
      else if (line.type === 'progress' && line.data?.message) takeReply(line, line.data.message);
      else if (line.subtype === 'compact_boundary') takeCompaction(line);
    },
  };
}

/** Forks and side questions copy a reply under other session and request ids, and gateways may reuse one message id. */
function identify(id: string, session: string, step: ApiCall): string {
  if (MINTED_ID.test(id)) return id;
  return `${id} ${countContextTokens(step)} ${id.length < SHORTEST_RANDOM_ID ? session : ''}`;
}

function stepOf(usage: Usage, model: string, atMs: number): ApiCall {
  const cacheWrite1h = countOf(usage.cache_creation?.ephemeral_1h_input_tokens);
  const isSurcharged = usage.inference_geo === 'us' || isRegional(model);
  return {
    key: 0,
    atMs,
    input: countOf(usage.input_tokens),
    output: countOf(usage.output_tokens),
    cacheWrite5m: Math.max(
      countOf(usage.cache_creation?.ephemeral_5m_input_tokens),
      countOf(usage.cache_creation_input_tokens) - cacheWrite1h,
    ),
    cacheWrite1h,
    cacheRead: countOf(usage.cache_read_input_tokens),
    webSearches: countOf(usage.server_tool_use?.web_search_requests),
    flags: (usage.speed === 'fast' ? FLAGS.fast : 0) | (isSurcharged ? FLAGS.regional : 0),
  };
}
