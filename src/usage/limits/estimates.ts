import {
  addToModel,
  type LimitEstimate,
  fitLimitModel,
  estimatePoints,
  type WeightedTokens,
  weighTokens,
} from '../model/limit-model.ts';
import type {Prices} from '../model/prices.ts';
import {WINDOWS} from '../model/limit-samples.ts';
import {accounts, pastSamples, recordLimitSamples} from './accounts.ts';
import {DAY_MS} from '../../core/time.ts';
import type {Ledger} from '../ledger/ledger.ts';
import type {UsageParser} from '../parser.ts';

const FITTING_PERIOD_MS = 30 * DAY_MS;
/** For the first guess at the weight of a model without a price. */
const DEFAULT_INPUT_PRICE = 3;

interface WeightedCall {
  atMs: number;
  model: string;
  tokens: number;
}

/** Stores the limit samples that the agents keep in their own caches. */
export function readAgentAccounts(parsers: UsageParser[]): void {
  for (const parser of parsers) {
    for (const configDir of parser.listConfigDirs()) {
      const found = parser.readAccount?.(configDir);
      if (found) recordLimitSamples(parser.agent, configDir, found.plan, found.samples);
    }
  }
}

/** Fits each account's weights to its samples, and applies them to the tokens used since the last sample. */
export function estimateLimits(ledger: Ledger, prices: Prices, nowMs: number): LimitEstimate[] {
  const getPrice = (model: string) => prices.get(model)?.input || DEFAULT_INPUT_PRICE;
  return [...accounts.readAll()].flatMap(([key, {home: configDir, windows}]) => {
    const past = pastSamples.read(key) ?? {};
    const times = [...Object.values(past).flat(), ...Object.values(windows)].map(({readAtMs}) => readAtMs);
    const fromMs = Math.max(nowMs - FITTING_PERIOD_MS, Math.min(nowMs, ...times));
    const calls = listWeightedCalls(ledger, configDir, fromMs);
    const tokensBetween = (afterMs: number, untilMs: number) => sumBetween(calls, afterMs, untilMs);

    return WINDOWS.flatMap((window) => {
      const sample = windows[window];
      if (!sample) return [];
      const samples = (past[window] ?? []).filter(({readAtMs}) => readAtMs >= fromMs);
      const limitModel = fitLimitModel(samples, tokensBetween, getPrice);
      const tokens = tokensBetween(sample.readAtMs, Infinity);
      const points = tokens.size === 0 ? 0 : limitModel && estimatePoints(tokens, limitModel.weights);
      return [{configDir, window, sample, limitModel, points}];
    });
  });
}

function listWeightedCalls(ledger: Ledger, configDir: string, fromMs: number): WeightedCall[] {
  const weighted: WeightedCall[] = [];
  for (const {origin, calls} of ledger.readGroups({fromMs, untilMs: Infinity}, configDir)) {
    for (const call of calls)
      weighted.push({atMs: call.atMs, model: origin.model, tokens: weighTokens(call)});
  }
  return weighted.sort((a, b) => a.atMs - b.atMs);
}

function sumBetween(calls: WeightedCall[], afterMs: number, untilMs: number): WeightedTokens {
  const total: WeightedTokens = new Map();
  for (const {model, tokens} of calls.slice(countUpTo(calls, afterMs), countUpTo(calls, untilMs)))
    addToModel(total, model, tokens);
  return total;
}

function countUpTo(calls: WeightedCall[], atMs: number): number {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((calls[middle]?.atMs ?? 0) <= atMs) low = middle + 1;
    else high = middle;
  }
  return low;
}
