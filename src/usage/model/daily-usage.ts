import {type Period, startOfDay} from './days.ts';
import {sumOf} from './sum.ts';
import {type Cost, costOf, type Price, type Prices, rateOf, usdOf} from './prices.ts';
import {countContextTokens, FLAGS, type CallOrigin, type CallGroup, type ApiCall} from './api-call.ts';

/** A context counts as very large past this many tokens. */
export const LARGE_CONTEXT = 200_000;

const SAME_TIER = {input: 1, output: 1};

export const CAUSES = ['largeContext', 'break', 'compaction'] as const;

/** How many steps something made dearer, and by how much. */
export interface Surcharge {
  steps: number;
  usd: number;
}

/** The sum of one origin's steps within one local day: what every report is made from. */
export interface DailyUsage {
  origin: CallOrigin;
  /** The day's start. */
  dayMs: number;
  steps: number;
  /** Steps whose output is only a lower bound. */
  unfinished: number;
  input: number;
  output: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
  webSearches: number;
  /** Undefined when the model has no price. */
  cost: Cost | undefined;
  dearer: Record<(typeof CAUSES)[number], Surcharge>;
}

/** Sums and prices the steps that fall within the span. */
export function sumDailyUsage(runs: Iterable<CallGroup>, span: Period, prices: Prices): DailyUsage[] {
  const cells: DailyUsage[] = [];
  let [dayMs, nextDayMs] = [0, 0];
  for (const {origin, steps} of runs) {
    const price = prices.get(origin.model);
    let cell: DailyUsage | undefined;
    for (const step of steps) {
      if (step.atMs < span.fromMs || step.atMs >= span.untilMs) continue;
      if (step.atMs < dayMs || step.atMs >= nextDayMs)
        [dayMs, nextDayMs] = [startOfDay(step.atMs), startOfDay(step.atMs, 1)];
      if (cell?.dayMs !== dayMs) cells.push((cell = emptyCell(origin, dayMs, price)));
      addTokens(cell, step);
      if (price && cell.cost) addCost(cell.cost, cell.dearer, step, price);
    }
  }
  return cells;
}

function emptyCell(origin: CallOrigin, dayMs: number, price: Price | undefined): DailyUsage {
  return {
    origin,
    dayMs,
    steps: 0,
    unfinished: 0,
    input: 0,
    output: 0,
    cacheWrite5m: 0,
    cacheWrite1h: 0,
    cacheRead: 0,
    webSearches: 0,
    cost: price && {input: 0, output: 0, cacheWrite: 0, cacheRead: 0, webSearch: 0},
    dearer: {largeContext: {steps: 0, usd: 0}, break: {steps: 0, usd: 0}, compaction: {steps: 0, usd: 0}},
  };
}

function addTokens(cell: DailyUsage, step: ApiCall): void {
  cell.steps++;
  if (step.flags & FLAGS.unfinished) cell.unfinished++;
  cell.input += step.input;
  cell.output += step.output;
  cell.cacheWrite5m += step.cacheWrite5m;
  cell.cacheWrite1h += step.cacheWrite1h;
  cell.cacheRead += step.cacheRead;
  cell.webSearches += step.webSearches;
}

function addCost(total: Cost, dearer: DailyUsage['dearer'], step: ApiCall, price: Price): void {
  const cost = costOf(step, price);
  total.input += cost.input;
  total.output += cost.output;
  total.cacheWrite += cost.cacheWrite;
  total.cacheRead += cost.cacheRead;
  total.webSearch += cost.webSearch;

  const context = countContextTokens(step);
  if (step.flags & (FLAGS.afterBreak | FLAGS.afterCompaction)) {
    // With the cache intact, what was sent afresh would have been read from it.
    const asRead = (context - step.cacheRead) * price.cacheRead * rateOf(step, price, 'input');
    charge(
      step.flags & FLAGS.afterBreak ? dearer.break : dearer.compaction,
      cost.input + cost.cacheWrite - asRead,
    );
  } else if (context > LARGE_CONTEXT) {
    charge(dearer.largeContext, costOfSize(step, cost, price));
  }
}

/** Reading the tokens past `LARGE_CONTEXT`, and the higher tier if those are what brought it on. */
function costOfSize(step: ApiCall, cost: Cost, {long}: Price): number {
  const context = countContextTokens(step);
  const tier = long && long.aboveTokens >= LARGE_CONTEXT && context > long.aboveTokens ? long : SAME_TIER;
  const excessShare = step.cacheRead && Math.min(1, (context - LARGE_CONTEXT) / step.cacheRead);
  const inputUsd = cost.input + cost.cacheWrite + cost.cacheRead;
  const shorterUsd = (inputUsd - cost.cacheRead * excessShare) / tier.input + cost.output / tier.output;
  return inputUsd + cost.output - shorterUsd;
}

function charge(surcharge: Surcharge, usd: number): void {
  surcharge.steps++;
  surcharge.usd += Math.max(0, usd);
}

/** The cells by name, each group in its order. */
export function groupDailyUsage(
  cells: DailyUsage[],
  nameOf: (cell: DailyUsage) => string,
): Map<string, DailyUsage[]> {
  const groups = new Map<string, DailyUsage[]>();
  for (const cell of cells) {
    const name = nameOf(cell);
    if (!groups.get(name)?.push(cell)) groups.set(name, [cell]);
  }
  return groups;
}

/** The cost of those that have a price. Null when none of them has: tokens without a price are never $0. */
export function costOfDailyUsage(cells: DailyUsage[]): number | null {
  if (cells.length > 0 && cells.every(({cost}) => !cost)) return null;
  return sumOf(cells, ({cost}) => (cost ? usdOf(cost) : 0));
}
