import {USAGE_PARSERS} from '../../agents/registry.ts';
import {
  addToModel,
  type LimitModel,
  fitLimitModel,
  estimatePoints,
  type WeightedTokens,
  weighTokens,
} from '../model/limit-model.ts';
import type {Prices} from '../model/prices.ts';
import {type LimitSample, type WindowName, WINDOWS} from '../model/limit-samples.ts';
import {accounts, pastSamples, recordLimitSamples} from './accounts.ts';
import {DAY_MS} from '../../core/time.ts';
import type {Ledger} from '../ledger/ledger.ts';

const LEARNING_MS = 30 * DAY_MS;
/** For the first guess at the weight of a model without a price. */
const MIDDLING_INPUT_PRICE = 3;

/** Where one window of one account has gone since its last reading. */
export interface LimitEstimate {
  configDir: string;
  window: WindowName;
  sample: LimitSample;
  limitModel: LimitModel | undefined;
  /** Undefined with too little evidence. */
  points: number | undefined;
}

interface WeightedCall {
  atMs: number;
  model: string;
  tokens: number;
}

/** Takes in the limits that the agents have cached for themselves. */
export function readAgentAccounts(): void {
  for (const parser of USAGE_PARSERS) {
    for (const configDir of parser.listConfigDirs()) {
      const found = parser.readAccount?.(configDir);
      if (found) recordLimitSamples(parser.agent, configDir, found.plan, found.samples);
    }
  }
}

/** Learns each account's weights from its readings, and applies them to the work since the last. */
export function estimateLimits(ledger: Ledger, prices: Prices, nowMs: number): LimitEstimate[] {
  const getPrice = (model: string) => prices.get(model)?.input || MIDDLING_INPUT_PRICE;
  return [...accounts.readAll()].flatMap(([key, {home: configDir, windows}]) => {
    const past = pastSamples.read(key) ?? {};
    const times = [...Object.values(past).flat(), ...Object.values(windows)].map(({readAtMs}) => readAtMs);
    const fromMs = Math.max(nowMs - LEARNING_MS, Math.min(nowMs, ...times));
    const calls = listWeightedCalls(ledger, configDir, fromMs);
    const tokensBetween = (afterMs: number, untilMs: number) => sumBetween(calls, afterMs, untilMs);

    return WINDOWS.flatMap((window) => {
      const sample = windows[window];
      if (!sample) return [];
      const samples = (past[window] ?? []).filter(({readAtMs}) => readAtMs >= fromMs);
      const limitModel = fitLimitModel(samples, tokensBetween, getPrice);
      const tokens = tokensBetween(sample.readAtMs, Infinity);
      return [
        {
          configDir,
          window,
          sample,
          limitModel,
          points: tokens.size === 0 ? 0 : limitModel && estimatePoints(tokens, limitModel.weights),
        },
      ];
    });
  });
}

function listWeightedCalls(ledger: Ledger, configDir: string, fromMs: number): WeightedCall[] {
  const calls: WeightedCall[] = [];
  for (const {origin, calls: steps} of ledger.readGroups({fromMs, untilMs: Infinity}, configDir)) {
    for (const call of steps) calls.push({atMs: call.atMs, model: origin.model, tokens: weighTokens(call)});
  }
  return calls.sort((a, b) => a.atMs - b.atMs);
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
