import fs from 'node:fs';
import type {PullRequest} from '../../../core/session.ts';
import {cleanLine} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import type {IncomingSample} from '../../../usage/model/limit-samples.ts';
import {readCount, parseObject, readString, type StatusLineInput} from '../../../usage/parser.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {reportedShare} from './context-window.ts';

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
  pr?: {number?: unknown; review_state?: unknown} | null;
  rate_limits?: {five_hour?: RateWindow; seven_day?: RateWindow} | null;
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
  return {
    agent: 'claude',
    conversationId: readString(input.session_id),
    configDir: resolveConfigDir(process.env),
    modelId: readString(input.model?.id),
    modelName: cleanLine(readString(input.model?.display_name), 40),
    tokens,
    share: typeof percent === 'number' ? reportedShare(percent, tokens, readCount(size)) : null,
    usd: Number(input.cost?.total_cost_usd) || 0,
    apiMs: readCount(input.cost?.total_api_duration_ms),
    pullRequest: parsePullRequest(input),
    rawLimits: input.rate_limits ?? null,
    readLimitSamples: (hasReliableTime) => parseLimitSamples(input, hasReliableTime),
  };
}

const REVIEW_STATES = new Map<unknown, PullRequest['state']>([
  ['approved', 'approved'],
  ['changes_requested', 'changes-requested'],
  ['draft', 'draft'],
]);

/** Claude Code names the pull request of the current branch, and only while it is open. */
function parsePullRequest({pr}: Input): PullRequest | null {
  const number = readCount(pr?.number);
  return number > 0 ? {number, state: REVIEW_STATES.get(pr?.review_state) ?? 'open'} : null;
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
