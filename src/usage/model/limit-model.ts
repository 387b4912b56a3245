import {modelFamily} from './models.ts';
import {type LimitSample, type WindowName, haveSameReset} from './limit-samples.ts';
import type {Tokens} from './api-call.ts';
import {sumBy} from './daily-usage.ts';

/** Samples are whole percentage points, so a smaller rise is mostly rounding. */
const MIN_INTERVAL_POINTS = 2;
const MIN_INTERVALS = 3;
/** How strongly the weights are pulled towards the ratio of the prices, in points of evidence. */
const PRIOR_POINTS = 1;
const ROUNDS = 60;
/** An interval that rose this many times more than its tokens explain had use elsewhere, such as on another machine. */
const OUTLIER_FACTOR = 1.6;

/** By base model: the sum of `weighTokens`. */
export type WeightedTokens = Map<string, number>;

/** How tokens translate into percentage points of one limit of one account. */
export interface LimitModel {
  /** By base model: percentage points for each weighted token. */
  weights: Record<string, number>;
  /** The mean error on the samples that were fitted, as a share of their rise. */
  error: number;
}

/** How far one limit of one account has risen since its last sample. */
export interface LimitEstimate {
  configDir: string;
  window: WindowName;
  sample: LimitSample;
  limitModel: LimitModel | undefined;
  /** The rise in percentage points. Undefined with too little evidence. */
  points: number | undefined;
}

type Weights = LimitModel['weights'];
export type TokensBetween = (afterMs: number, untilMs: number) => WeightedTokens;

interface Interval {
  points: number;
  tokens: WeightedTokens;
}

/** Combines the kinds of token into one number, by how much each kind counts towards a limit. */
export function weighTokens({input, output, cacheWrite5m, cacheWrite1h, cacheRead}: Tokens): number {
  return input + 1.25 * (cacheWrite5m + cacheWrite1h) + 0.025 * cacheRead + 5 * output;
}

/**
 * Fits each model's weight to `samples`, which are in time order. Undefined with too little evidence.
 * `getPrice` gives the first guess at the ratios between the weights.
 */
export function fitLimitModel(
  samples: LimitSample[],
  tokensBetween: TokensBetween,
  getPrice: (model: string) => number,
): LimitModel | undefined {
  const intervals = splitIntoIntervals(samples, tokensBetween);
  let kept = intervals;
  let weights = {};
  // Outliers pull the first fit towards them, so the milder ones show only once the worst are gone.
  for (let pass = 0; pass < 3; pass++) {
    if (kept.length < MIN_INTERVALS) return undefined;
    weights = solve(kept, getPrice);
    kept = withoutOutliers(intervals, weights);
  }
  const missed = sumBy(intervals, ({points, tokens}) => Math.abs(points - applyWeights(tokens, weights)));
  return {weights, error: missed / sumBy(intervals, ({points}) => points)};
}

/** The percentage points that `tokens` use. Undefined when over a tenth are from a model family with no weight. */
export function estimatePoints(tokens: WeightedTokens, weights: Weights): number | undefined {
  const total = sumBy([...tokens.values()], (amount) => amount);
  const unweighted = [...tokens].filter(([model]) => findWeight(model, weights) === undefined);
  return sumBy(unweighted, ([, amount]) => amount) > total / 10 ? undefined : applyWeights(tokens, weights);
}

function findWeight(model: string, weights: Weights): number | undefined {
  if (Object.hasOwn(weights, model)) return weights[model];
  const family = Object.entries(weights).filter(([other]) => modelFamily(other) === modelFamily(model));
  return family.length > 0 ? sumBy(family, ([, weight]) => weight) / family.length : undefined;
}

function applyWeights(tokens: WeightedTokens, weights: Weights): number {
  return sumBy([...tokens], ([model, amount]) => amount * (findWeight(model, weights) ?? 0));
}

function splitIntoIntervals(samples: LimitSample[], tokensBetween: TokensBetween): Interval[] {
  const intervals: Interval[] = [];
  let start: LimitSample | undefined;
  for (const sample of samples) {
    // At 100% the figure stops rising although tokens are still used.
    if (start && haveSameReset(start, sample) && sample.percent >= start.percent && sample.percent < 100) {
      const points = sample.percent - start.percent;
      if (points < MIN_INTERVAL_POINTS) continue;
      const tokens = tokensBetween(start.readAtMs, sample.readAtMs);
      if (tokens.size > 0) intervals.push({points, tokens});
    }
    start = sample;
  }
  return intervals;
}

function withoutOutliers(intervals: Interval[], weights: Weights): Interval[] {
  const ratios = intervals.map(({points, tokens}) => points / applyWeights(tokens, weights));
  const median = ratios.toSorted((a, b) => a - b)[Math.floor(ratios.length / 2)] ?? 1;
  return intervals.filter((_, index) => (ratios[index] ?? 0) <= median * OUTLIER_FACTOR);
}

/** Expectation-maximisation: each round divides every interval's points among its models. No weight can go negative. */
function solve(intervals: Interval[], getPrice: (model: string) => number): Weights {
  const totals: WeightedTokens = new Map();
  for (const {tokens} of intervals) for (const [model, amount] of tokens) addToModel(totals, model, amount);
  const pointsPerPrice =
    sumBy(intervals, ({points}) => points) /
    sumBy([...totals], ([model, amount]) => amount * getPrice(model));
  const getPrior = (model: string) => pointsPerPrice * getPrice(model);

  let weights = Object.fromEntries([...totals.keys()].map((model) => [model, getPrior(model)]));
  for (let round = 0; round < ROUNDS; round++) {
    const shares: WeightedTokens = new Map();
    for (const {points, tokens} of intervals) {
      const scale = points / applyWeights(tokens, weights);
      for (const [model, amount] of tokens) addToModel(shares, model, amount * (weights[model] ?? 0) * scale);
    }
    const refit = (model: string, amount: number) =>
      ((shares.get(model) ?? 0) + PRIOR_POINTS) / (amount + PRIOR_POINTS / getPrior(model));
    weights = Object.fromEntries([...totals].map(([model, amount]) => [model, refit(model, amount)]));
  }
  return weights;
}

export function addToModel(tokens: WeightedTokens, model: string, amount: number): void {
  tokens.set(model, (tokens.get(model) ?? 0) + amount);
}
