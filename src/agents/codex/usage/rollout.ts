import path from 'node:path';
import {MINUTE_MS, SECOND_MS} from '../../../core/time.ts';
import {baseModel} from '../../../usage/model/models.ts';
import {
  type ApiCall,
  type CacheState,
  CALL_FLAGS,
  EMPTY_CACHE_STATE,
  flagCacheMiss,
  hashCallId,
} from '../../../usage/model/api-call.ts';
import {
  type LineParser,
  parseObject,
  type ParserOutput,
  readCount,
  readString,
  type UsageTranscript,
} from '../../../usage/parser.ts';
import {scanLines} from '../../../system/scan-lines.ts';
import type {IncomingSample, WindowName} from '../../../usage/model/limit-samples.ts';

/** Matches the conversation's content, and the events that hold neither tokens nor settings. */
export const SKIP =
  /^\{[^{]*"type":"(?:response_item"|event_msg","payload":\{"type":"(?!token_count|thread_settings)\w+")/;

/** How long OpenAI promises to keep a prompt in its cache. */
const CACHE_MS = 5 * MINUTE_MS;

interface Usage {
  input_tokens?: unknown;
  cached_input_tokens?: unknown;
  cache_write_input_tokens?: unknown;
  output_tokens?: unknown;
}

interface Payload {
  type?: unknown;
  id?: unknown;
  session_id?: unknown;
  forked_from_id?: unknown;
  source?: {subagent?: {thread_spawn?: {parent_thread_id?: unknown} | null} | null} | null;
  cwd?: unknown;
  model?: unknown;
  thread_settings?: {service_tier?: unknown} | null;
  thread_id?: unknown;
  response_id?: unknown;
  usage?: Usage | null;
  info?: {total_token_usage?: Usage | null; last_token_usage?: Usage | null} | null;
  rate_limits?: RateLimits | null;
}

interface RolloutLine {
  type?: unknown;
  timestamp?: unknown;
  payload?: Payload | null;
}

interface State {
  thread: string;
  /** The root thread, for a subagent. */
  session: string;
  cwd: string;
  model: string;
  isFast: boolean;
  /** The threads that this one descends from, its parent first, while its lines may still be copies of theirs. */
  ancestors: string[];
  /** The ancestor under whose id the totals are keyed, in a fork whose parent's rollout is gone. */
  keyedUnder?: string | undefined;
  /** The rollout has a record for each response, so its running totals only repeat them. */
  hasRecords: boolean;
  total: string;
  /** The cursors store the cache state under this name. */
  pace: CacheState;
}

/** Counts each response in one of Codex's rollouts, and passes on its limits. */
export function parseRollout(
  {file, siblings, state: saved}: UsageTranscript,
  output: ParserOutput,
): LineParser {
  const state = (saved as State | undefined) ?? initialState();
  // The name stays the same when the rollout is archived or compressed.
  const name = path.basename(file, '.zst');
  let parentTotals: Set<number> | 'gone' | undefined;

  function count(identity: string, usage: Usage, model: string, atMs: number): void {
    const call = toApiCall(usage, hashCallId(identity), atMs, state.isFast);
    state.pace = flagCacheMiss(state.pace, call, CACHE_MS);
    state.ancestors = [];
    output.addCall(
      {session: state.session || name, cwd: state.cwd, model: baseModel(model || 'unknown')},
      call,
    );
  }

  function countRecord({thread_id, response_id, usage, model}: Payload, atMs: number): void {
    state.hasRecords = true;
    const isCopy = state.thread && (thread_id ?? state.thread) !== state.thread;
    if (!usage || isCopy) return;
    // A gateway may give every response the same id, or none.
    const identity = `${state.thread} ${readString(response_id)} ${formatCounts(usage)}`;
    count(identity, usage, readString(model) || state.model, atMs);
  }

  /**
   * What identifies the response behind a running total, or undefined for a copy that is counted elsewhere. A fork's
   * copies may carry new times, so only its parent's rollout or the history can tell where they end. When neither does,
   * all its totals are keyed as its oldest ancestor's would be, so that what several forks share counts once.
   */
  function identifyTotal(total: string): string | undefined {
    const identityIn = (thread: string) => `${thread} ${total}`;
    const own = identityIn(state.keyedUnder ?? (state.thread || name));
    const [parent] = state.ancestors;
    if (!parent) return own;
    parentTotals ??= readTotalKeys(parent, siblings) ?? 'gone';
    if (parentTotals !== 'gone' && parentTotals.has(hashCallId(identityIn(parent)))) return undefined;
    const counted = output.countedKeys();
    if (counted.has(hashCallId(own))) return own;
    if (state.ancestors.some((thread) => counted.has(hashCallId(identityIn(thread))))) return undefined;
    if (parentTotals !== 'gone') return own;
    state.keyedUnder = state.ancestors.at(-1) ?? parent;
    return identityIn(state.keyedUnder);
  }

  function readSessionMeta(payload: Payload): void {
    const parent = readString(payload.source?.subagent?.thread_spawn?.parent_thread_id);
    const ancestor = readString(payload.forked_from_id) || parent;
    // A fork also holds a copy of its parent's `session_meta`, after its own.
    if (ancestor && (!state.thread || state.ancestors.length > 0)) state.ancestors.push(ancestor);
    if (state.thread) return;
    state.thread = readString(payload.id);
    state.session = readString(payload.session_id) || parent || state.thread;
    state.cwd = readString(payload.cwd);
  }

  function countTotals({info, rate_limits: limits}: Payload, atMs: number): void {
    const total = formatCounts(info?.total_token_usage);
    const hasMoved = total !== '' && total !== state.total;
    if (hasMoved) state.total = total;
    const usage = hasMoved && !state.hasRecords && info?.last_token_usage;
    const identity = usage && identifyTotal(total);
    if (usage && identity) count(identity, usage, state.model, atMs);
    if (!limits || state.ancestors.length > 0) return;
    // Without new tokens, the figures may be those that the thread remembers from its last response.
    for (const sample of parseLimitSamples(limits, atMs))
      output.addLimitSample({...sample, hasReliableTime: hasMoved}, readString(limits.plan_type) || null);
  }

  function parseLine(bytes: Buffer): void {
    const {type, timestamp, payload}: RolloutLine = parseObject(bytes.toString()) ?? {};
    if (!payload) return;
    const atMs = Date.parse(readString(timestamp));
    if (type === 'token_usage_record') countRecord(payload, atMs);
    else if (payload.type === 'token_count') countTotals(payload, atMs);
    else if (type === 'turn_context') state.model = readString(payload.model) || state.model;
    else if (type === 'compacted') state.pace = {...state.pace, compacted: state.ancestors.length === 0};
    else if (payload.type === 'thread_settings_applied')
      state.isFast = ['priority', 'fast'].includes(readString(payload.thread_settings?.service_tier));
    else if (type === 'session_meta') readSessionMeta(payload);
  }

  return {state, parseLine};
}

function initialState(): State {
  const blank = {thread: '', session: '', cwd: '', model: '', total: ''};
  return {...blank, ancestors: [], isFast: false, hasRecords: false, pace: EMPTY_CACHE_STATE};
}

/** The key of every running total in that thread's rollout; undefined when it is gone. */
function readTotalKeys(thread: string, rollouts: string[]): Set<number> | undefined {
  const files = rollouts.filter((file) => path.basename(file).includes(thread));
  const keys = new Set<number>();
  const onLine = (bytes: Buffer) => {
    const line: RolloutLine | undefined = parseObject(bytes.toString());
    keys.add(hashCallId(`${thread} ${formatCounts(line?.payload?.info?.total_token_usage)}`));
  };
  for (const file of files) scanLines(file, 0, {skip: SKIP, onLine});
  return files.length > 0 ? keys : undefined;
}

function formatCounts(usage: Usage | null | undefined): string {
  return usage
    ? [usage.input_tokens, usage.cached_input_tokens, usage.output_tokens].map(readCount).join(' ')
    : '';
}

/** Codex counts cached tokens inside the input, and reasoning inside the output. */
function toApiCall(usage: Usage, key: number, atMs: number, isFast: boolean): ApiCall {
  const cacheRead = readCount(usage.cached_input_tokens);
  const cacheWrite5m = readCount(usage.cache_write_input_tokens);
  return {
    key,
    atMs,
    input: Math.max(0, readCount(usage.input_tokens) - cacheRead - cacheWrite5m),
    output: readCount(usage.output_tokens),
    cacheWrite5m,
    cacheWrite1h: 0,
    cacheRead,
    webSearches: 0,
    flags: isFast ? CALL_FLAGS.fast : 0,
  };
}

interface RateWindow {
  used_percent?: unknown;
  window_minutes?: unknown;
  resets_at?: unknown;
  resets_in_seconds?: unknown;
}

/** The `rate_limits` of a `token_count`. The oldest rollouts have flat keys, such as `primary_used_percent`. */
interface RateLimits extends Record<string, unknown> {
  primary?: RateWindow | null;
  secondary?: RateWindow | null;
}

/** The account's own windows. A `primary` may be the weekly one, so they are told apart by their length. */
function parseLimitSamples(limits: RateLimits, readAtMs: number): IncomingSample[] {
  // Other ids are the separate limits of single models.
  if ((limits.limit_id ?? 'codex') !== 'codex') return [];
  return (['primary', 'secondary'] as const).flatMap((slot) => {
    const given: RateWindow = limits[slot] ?? {
      used_percent: limits[`${slot}_used_percent`],
      window_minutes: limits[`${slot}_window_minutes`],
    };
    const window = findWindow(readCount(given.window_minutes));
    if (!window || typeof given.used_percent !== 'number') return [];
    const inMs = readCount(given.resets_in_seconds) * SECOND_MS;
    const resetsAtMs = readCount(given.resets_at) * SECOND_MS || (inMs > 0 ? readAtMs + inMs : null);
    return [{window, percent: given.used_percent, readAtMs, resetsAtMs, hasReliableTime: true}];
  });
}

function findWindow(minutes: number): WindowName | undefined {
  // Some versions are a minute short.
  if (Math.abs(minutes - 300) <= 1) return '5h';
  return Math.abs(minutes - 10_080) <= 1 ? '7d' : undefined;
}
