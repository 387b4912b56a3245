import path from 'node:path';
import {MINUTE_MS} from '../../core/time.ts';
import {baseModel} from '../../core/usage/models.ts';
import {flagByPace, NO_PACE, type Pace} from '../../core/usage/pace.ts';
import {FLAGS, keyOf, type Step} from '../../core/usage/step.ts';
import {countOf, parseObject, textOf} from '../../core/usage/values.ts';
import {scanLines} from '../../system/scan-lines.ts';
import type {Findings, Parser, Transcript} from '../meter.ts';
import {arrivalsOf, type RateLimits} from './usage-limits.ts';

/** The conversation itself, and the events that only report on it. */
export const SKIP =
  /^\{[^{]*"type":"(?:response_item"|event_msg","payload":\{"type":"(?!token_count|thread_settings)\w+")/;

/** OpenAI promises no more than this of its cache. */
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

interface Line {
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
  /** The thread that this one was forked from, while its lines may still be copies of that one's. */
  replayOf: string;
  /** The rollout has a record for each response, so its running totals only repeat them. */
  hasRecords: boolean;
  total: string;
  pace: Pace;
}

/** Counts each response in one of Codex's rollouts, and passes on its limits. */
export function parseRollout({file, siblings, state: saved}: Transcript, findings: Findings): Parser {
  const state = (saved as State | undefined) ?? startState();
  let parentTotals: Set<string> | undefined;

  function count(identity: string, usage: Usage, model: string, atMs: number): void {
    const step = stepOf(usage, keyOf(identity), atMs, state.isFast);
    state.pace = flagByPace(state.pace, step, CACHE_MS);
    state.replayOf = '';
    const session = state.session || path.basename(file);
    findings.step({session, cwd: state.cwd, model: baseModel(model || 'unknown')}, step);
  }

  function takeRecord({thread_id, response_id, usage, model}: Payload, atMs: number): void {
    state.hasRecords = true;
    const isCopy = state.thread && (thread_id ?? state.thread) !== state.thread;
    if (!usage || isCopy) return;
    // A gateway may give every response the same id, or none.
    const identity = `${state.thread} ${textOf(response_id)} ${signatureOf(usage)}`;
    count(identity, usage, textOf(model) || state.model, atMs);
  }

  function takeTotals({info, rate_limits: limits}: Payload, atMs: number): void {
    const total = signatureOf(info?.total_token_usage);
    const hasMoved = total !== '' && total !== state.total;
    if (hasMoved) state.total = total;
    if (hasMoved && !state.hasRecords && info?.last_token_usage) {
      // A fork's copies may carry new times, so only the parent can tell where they end.
      const isCopy = state.replayOf && (parentTotals ??= totalsOf(state.replayOf, siblings)).has(total);
      if (!isCopy) count(`${state.thread || file} ${total}`, info.last_token_usage, state.model, atMs);
    }
    if (!limits || state.replayOf) return;
    // Without new tokens, the figures may be those that the thread remembers from its last response.
    for (const arrival of arrivalsOf(limits, atMs))
      findings.reading({...arrival, isDated: hasMoved}, textOf(limits.plan_type) || null);
  }

  function take(bytes: Buffer): void {
    const {type, timestamp, payload}: Line = parseObject(bytes.toString()) ?? {};
    if (!payload) return;
    const atMs = Date.parse(textOf(timestamp));
    if (type === 'token_usage_record') takeRecord(payload, atMs);
    else if (payload.type === 'token_count') takeTotals(payload, atMs);
    else if (type === 'turn_context') state.model = textOf(payload.model) || state.model;
    else if (type === 'compacted') state.pace = {...state.pace, compacted: !state.replayOf};
    else if (payload.type === 'thread_settings_applied')
      state.isFast = ['priority', 'fast'].includes(textOf(payload.thread_settings?.service_tier));
    // A fork copies its parent's heading too, after its own.
    else if (type === 'session_meta' && !state.thread) Object.assign(state, headingOf(payload));
  }

  return {state, take};
}

function startState(): State {
  const blank = {thread: '', session: '', cwd: '', model: '', replayOf: '', total: ''};
  return {...blank, isFast: false, hasRecords: false, pace: NO_PACE};
}

function headingOf({id, session_id, forked_from_id, source, cwd}: Payload): Partial<State> {
  const parent = textOf(source?.subagent?.thread_spawn?.parent_thread_id);
  return {
    thread: textOf(id),
    session: textOf(session_id) || parent || textOf(id),
    cwd: textOf(cwd),
    replayOf: textOf(forked_from_id) || parent,
  };
}

/** Every running total in that thread's rollout. */
function totalsOf(thread: string, rollouts: string[]): Set<string> {
  const totals = new Set<string>();
  const onLine = (bytes: Buffer) => {
    const line: Line | undefined = parseObject(bytes.toString());
    totals.add(signatureOf(line?.payload?.info?.total_token_usage));
  };
  for (const file of rollouts)
    if (path.basename(file).includes(thread)) scanLines(file, 0, {skip: SKIP, onLine});
  return totals;
}

function signatureOf(usage: Usage | null | undefined): string {
  return usage
    ? [usage.input_tokens, usage.cached_input_tokens, usage.output_tokens].map(countOf).join(' ')
    : '';
}

/** Codex counts cached tokens inside the input, and reasoning inside the output. */
function stepOf(usage: Usage, key: number, atMs: number, isFast: boolean): Step {
  const [cacheRead, cacheWrite5m] = [
    countOf(usage.cached_input_tokens),
    countOf(usage.cache_write_input_tokens),
  ];
  return {
    key,
    atMs,
    input: Math.max(0, countOf(usage.input_tokens) - cacheRead - cacheWrite5m),
    output: countOf(usage.output_tokens),
    cacheWrite5m,
    cacheWrite1h: 0,
    cacheRead,
    webSearches: 0,
    flags: isFast ? FLAGS.fast : 0,
  };
}
