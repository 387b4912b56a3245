import {
  addToModel,
  type LimitEstimate,
  type TokensBetween,
  fitLimitModel,
  estimatePoints,
  type WeightedTokens,
  weighTokens,
} from '../model/limit-model.ts';
import type {CallGroup} from '../model/api-call.ts';
import type {Prices} from '../model/prices.ts';
import {WINDOWS} from '../model/limit-samples.ts';
import {accounts, pastSamples, recordLimitSamples} from './accounts.ts';
import {DAY_MS} from '../../core/time.ts';
import type {Ledger} from '../ledger/ledger.ts';
import type {UsageParser} from '../parser.ts';

const FITTING_PERIOD_MS = 30 * DAY_MS;
/** For the first guess at the weight of a model without a price. */
const DEFAULT_INPUT_PRICE = 3;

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
    const tokensBetween = sumBetweenSamples(ledger.readGroups({fromMs, untilMs: Infinity}, configDir), times);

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

/** Sums the calls between each two samples. The result can be asked only about `sampleTimes` and `Infinity`. */
function sumBetweenSamples(groups: Iterable<CallGroup>, sampleTimes: number[]): TokensBetween {
  const times = [...new Set(sampleTimes)].sort((a, b) => a - b);
  /** At each index: the tokens after that sample, up to and including the next. */
  const spans = times.map((): WeightedTokens => new Map());
  for (const {origin, calls} of groups) {
    for (const call of calls) {
      const span = spans[countBefore(times, call.atMs) - 1];
      if (span) addToModel(span, origin.model, weighTokens(call));
    }
  }
  return (afterMs, untilMs) => {
    const total: WeightedTokens = new Map();
    for (const span of spans.slice(countBefore(times, afterMs), countBefore(times, untilMs)))
      span.forEach((tokens, model) => addToModel(total, model, tokens));
    return total;
  };
}

function countBefore(times: number[], atMs: number): number {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] ?? 0) < atMs) low = middle + 1;
    else high = middle;
  }
  return low;
}
