import {familyOf} from './models.ts';
import {type LimitSample, shareReset} from './limit-samples.ts';
import type {Tokens} from './api-call.ts';
import {sumOf} from './sum.ts';

/** Readings are whole points, so a shorter stretch is mostly rounding. */
const STRETCH_POINTS = 2;
const MIN_STRETCHES = 3;
/** The pull towards weights in the ratio of the prices, as so many points of evidence. */
const PRIOR_POINTS = 1;
const ROUNDS = 60;
/** A stretch that rose this much more than its work explains had use elsewhere, such as on another machine. */
const OUTLIER_FACTOR = 1.6;

/** Work by base model. */
export type Work = Map<string, number>;

/** What was learnt about one window of one account. */
export interface Fit {
  /** By base model: points of the limit for each unit of work. */
  weights: Record<string, number>;
  /** The mean error on the readings that it was learnt from, as a share of their rise. */
  error: number;
}

interface Stretch {
  points: number;
  work: Work;
}

/** How hard a step presses on a limit, but for the weight of its model. */
export function workOf({input, output, cacheWrite5m, cacheWrite1h, cacheRead}: Tokens): number {
  return input + 1.25 * (cacheWrite5m + cacheWrite1h) + 0.025 * cacheRead + 5 * output;
}

/**
 * Learns each model's weight from a window's readings, the oldest first; undefined with too little evidence.
 * `priceOf` gives the ratios that hold until the readings say otherwise.
 */
export function learn(
  readings: LimitSample[],
  workBetween: (afterMs: number, untilMs: number) => Work,
  priceOf: (model: string) => number,
): Fit | undefined {
  const stretches = stretchesOf(readings, workBetween);
  let kept = stretches;
  let weights = {};
  // Outliers pull the first fit towards them, so the milder ones show only once the worst are gone.
  for (let pass = 0; pass < 3; pass++) {
    if (kept.length < MIN_STRETCHES) return undefined;
    weights = solve(kept, priceOf);
    kept = withoutOutliers(stretches, weights);
  }
  const missed = sumOf(stretches, ({points, work}) => Math.abs(points - weigh(work, weights)));
  return {weights, error: missed / sumOf(stretches, ({points}) => points)};
}

/** The points that this work takes. Undefined when much of it is by a family of models that was never measured. */
export function pointsOf(work: Work, weights: Fit['weights']): number | undefined {
  const unknown = sumOf([...work], ([model, amount]) =>
    weightOf(model, weights) === undefined ? amount : 0,
  );
  return unknown > sumOf([...work.values()], (amount) => amount) / 10 ? undefined : weigh(work, weights);
}

function weightOf(model: string, weights: Fit['weights']): number | undefined {
  if (Object.hasOwn(weights, model)) return weights[model];
  const family = Object.entries(weights).filter(([other]) => familyOf(other) === familyOf(model));
  return family.length > 0 ? sumOf(family, ([, weight]) => weight) / family.length : undefined;
}

function weigh(work: Work, weights: Fit['weights']): number {
  return sumOf([...work], ([model, amount]) => amount * (weightOf(model, weights) ?? 0));
}

function stretchesOf(
  readings: LimitSample[],
  workBetween: (afterMs: number, untilMs: number) => Work,
): Stretch[] {
  const stretches: Stretch[] = [];
  let start: LimitSample | undefined;
  for (const reading of readings) {
    // At 100 the counter stands still while work goes on.
    if (start && shareReset(start, reading) && reading.percent >= start.percent && reading.percent < 100) {
      const points = reading.percent - start.percent;
      if (points < STRETCH_POINTS) continue;
      const work = workBetween(start.readAtMs, reading.readAtMs);
      if (work.size > 0) stretches.push({points, work});
    }
    start = reading;
  }
  return stretches;
}

function withoutOutliers(stretches: Stretch[], weights: Fit['weights']): Stretch[] {
  const ratios = stretches.map(({points, work}) => points / weigh(work, weights));
  const median = ratios.toSorted((a, b) => a - b)[Math.floor(ratios.length / 2)] ?? 1;
  return stretches.filter((_, index) => (ratios[index] ?? 0) <= median * OUTLIER_FACTOR);
}

/** Expectation-maximisation: each round shares every stretch's points among its models, and weights never go negative. */
function solve(stretches: Stretch[], priceOf: (model: string) => number): Fit['weights'] {
  const totals: Work = new Map();
  for (const {work} of stretches) for (const [model, amount] of work) addWork(totals, model, amount);
  const pointsPerPrice =
    sumOf(stretches, ({points}) => points) / sumOf([...totals], ([model, amount]) => amount * priceOf(model));
  const priorOf = (model: string) => pointsPerPrice * priceOf(model);

  let weights = Object.fromEntries([...totals.keys()].map((model) => [model, priorOf(model)]));
  for (let round = 0; round < ROUNDS; round++) {
    const shares: Work = new Map();
    for (const {points, work} of stretches) {
      const scale = points / weigh(work, weights);
      for (const [model, amount] of work) addWork(shares, model, amount * (weights[model] ?? 0) * scale);
    }
    const refit = (model: string, amount: number) =>
      ((shares.get(model) ?? 0) + PRIOR_POINTS) / (amount + PRIOR_POINTS / priorOf(model));
    weights = Object.fromEntries([...totals].map(([model, amount]) => [model, refit(model, amount)]));
  }
  return weights;
}

/** Adds to a model's work. */
export function addWork(work: Work, model: string, amount: number): void {
  work.set(model, (work.get(model) ?? 0) + amount);
}
