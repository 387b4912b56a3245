import fs from 'node:fs';
import {cleanLine, digest} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {baseModel} from '../../../usage/model/models.ts';
import type {IncomingSample} from '../../../usage/model/limit-samples.ts';
import {readCount, parseObject, readString} from '../../../usage/parser.ts';
import {reportedContexts} from '../../../usage/contexts.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {reportedShare} from './context-window.ts';
import {isSameJson} from '../../../core/json.ts';

type RateWindow = {used_percentage?: unknown; resets_at?: unknown} | null;

interface Input {
  session_id?: unknown;
  transcript_path?: unknown;
  model?: {id?: unknown; display_name?: unknown} | null;
  cost?: {total_cost_usd?: unknown; total_api_duration_ms?: unknown} | null;
  context_window?: {
    context_window_size?: unknown;
    used_percentage?: unknown;
    current_usage?: {
      input_tokens?: unknown;
      cache_creation_input_tokens?: unknown;
      cache_read_input_tokens?: unknown;
    } | null;
  } | null;
  rate_limits?: {five_hour?: RateWindow; seven_day?: RateWindow} | null;
}

/** What a session tells its status line. */
export interface StatusLineInput {
  conversationId: string;
  configDir: string;
  /** The display name. */
  model: string;
  tokens: number;
  share: number | null;
  usd: number;
  /** The session is on a subscription, whose limits apply to it. */
  hasLimits: boolean;
  /** Stores the context and the limits, if they changed. */
  record(): Promise<void>;
}

/** Reads the status line's standard input. Whatever is missing or odd in it reads as unknown. */
export function parseStatusInput(text: string): StatusLineInput {
  const input: Input = parseObject(text) ?? {};
  const {
    used_percentage: percent,
    current_usage: usage,
    context_window_size: size,
  } = input.context_window ?? {};
  const tokens =
    readCount(usage?.input_tokens) +
    readCount(usage?.cache_creation_input_tokens) +
    readCount(usage?.cache_read_input_tokens);
  const status = {
    conversationId: readString(input.session_id),
    configDir: resolveConfigDir(process.env),
    model: cleanLine(readString(input.model?.display_name), 40),
    tokens,
    share: typeof percent === 'number' ? reportedShare(percent, tokens, readCount(size)) : null,
    usd: Number(input.cost?.total_cost_usd) || 0,
    hasLimits: Boolean(input.rate_limits),
  };
  return {...status, record: () => record(input, status)};
}

async function record(
  input: Input,
  {conversationId, configDir, tokens, share}: Omit<StatusLineInput, 'record'>,
): Promise<void> {
  if (!conversationId) return;
  const model = baseModel(readString(input.model?.id));
  const apiMs = readCount(input.cost?.total_api_duration_ms);
  const reported = {model, tokens, share, apiMs, limits: digest(JSON.stringify(input.rate_limits ?? null))};
  const last = reportedContexts.read(conversationId);
  if (isSameJson(last, reported)) return;
  // An idle session repeats the limits of its last reply, so their time is reliable only just after a new reply.
  const hasReplied = last !== undefined && last.apiMs !== apiMs;
  if (input.rate_limits) {
    const {recordLimitSamples} = await import('../../../usage/limits/accounts.ts');
    recordLimitSamples('claude', configDir, null, parseLimitSamples(input, hasReplied));
  }
  reportedContexts.write(conversationId, reported);
}

function parseLimitSamples(
  {rate_limits: limits, transcript_path}: Input,
  hasReliableTime: boolean,
): IncomingSample[] {
  const writtenAtMs = hasReliableTime
    ? undefined
    : fs.statSync(readString(transcript_path), {throwIfNoEntry: false})?.mtimeMs;
  const readAtMs = Math.min(Date.now(), writtenAtMs ?? Infinity);
  const given = [
    ['5h', limits?.five_hour],
    ['7d', limits?.seven_day],
  ] as const;
  return given.flatMap(([window, limit]) => {
    const percent = limit?.used_percentage;
    const resetsAtMs = readCount(limit?.resets_at) * SECOND_MS || null;
    return typeof percent === 'number' ? [{window, percent, resetsAtMs, readAtMs, hasReliableTime}] : [];
  });
}
