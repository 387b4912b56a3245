import {startOfDay} from './period.ts';
import {type Cost, findPrice, priceCall, type Price, type Prices, usdPerToken, totalUsd} from './prices.ts';
import {
  countContextTokens,
  CALL_FLAGS,
  type CallOrigin,
  type CallGroup,
  type ApiCall,
  type Tokens,
} from './api-call.ts';

/** A context counts as very large past this many tokens. */
export const LARGE_CONTEXT = 200_000;

const SAME_TIER = {input: 1, output: 1};

export const EXTRA_COST_CAUSES = ['largeContext', 'break', 'compaction'] as const;

/** How many calls one cause made more expensive, and by how much. `steps` is named as in `usage --json`. */
export interface ExtraCost {
  steps: number;
  usd: number;
}

/** A sum of one origin's calls within one local day. Either all of them have a cost, or none has. Every report is built from these. */
export interface DailyUsage extends Tokens {
  origin: CallOrigin;
  /** The day's start. */
  dayMs: number;
  calls: number;
  /** Calls whose output is only a lower bound. */
  unfinishedCalls: number;
  webSearches: number;
  /** Undefined when the model has no price and the agent reported no cost. */
  cost: Cost | undefined;
  extraCosts: Record<(typeof EXTRA_COST_CAUSES)[number], ExtraCost>;
}

/** Sums and prices the calls. */
export function sumDailyUsage(groups: CallGroup[], prices: Prices): DailyUsage[] {
  const dailyUsage: DailyUsage[] = [];
  let [dayMs, nextDayMs] = [0, 0];
  for (const {origin, calls} of groups) {
    const price = findPrice(prices, origin.model);
    let entry: DailyUsage | undefined;
    for (const call of calls) {
      if (call.atMs < dayMs || call.atMs >= nextDayMs) {
        dayMs = startOfDay(call.atMs);
        nextDayMs = startOfDay(call.atMs, 1);
      }
      const hasCost = price !== undefined || call.reportedUsd !== undefined;
      if (entry?.dayMs !== dayMs || hasCost !== (entry.cost !== undefined))
        dailyUsage.push((entry = emptyDailyUsage(origin, dayMs, hasCost)));
      addTokens(entry, call);
      if (!entry.cost) continue;
      const callPrice = price && fitToReportedCost(price, call);
      if (callPrice) addCost(entry.cost, entry.extraCosts, call, callPrice);
      else entry.cost.other += call.reportedUsd ?? 0;
    }
  }
  return dailyUsage;
}

/** Scales a price so that the call costs what the agent reported. Undefined when a price of 0 makes that impossible. */
function fitToReportedCost(price: Price, call: ApiCall): Price | undefined {
  if (call.reportedUsd === undefined) return price;
  const factor = call.reportedUsd / totalUsd(priceCall(call, price));
  if (!Number.isFinite(factor)) return undefined;
  return {
    ...price,
    input: price.input * factor,
    output: price.output * factor,
    cacheRead: price.cacheRead * factor,
    cacheWrite5m: price.cacheWrite5m * factor,
    cacheWrite1h: price.cacheWrite1h * factor,
  };
}

function emptyDailyUsage(origin: CallOrigin, dayMs: number, hasCost: boolean): DailyUsage {
  return {
    origin,
    dayMs,
    calls: 0,
    unfinishedCalls: 0,
    input: 0,
    output: 0,
    cacheWrite5m: 0,
    cacheWrite1h: 0,
    cacheRead: 0,
    webSearches: 0,
    cost: hasCost ? {input: 0, output: 0, cacheWrite: 0, cacheRead: 0, webSearch: 0, other: 0} : undefined,
    extraCosts: {largeContext: {steps: 0, usd: 0}, break: {steps: 0, usd: 0}, compaction: {steps: 0, usd: 0}},
  };
}

function addTokens(entry: DailyUsage, call: ApiCall): void {
  entry.calls++;
  if (call.flags & CALL_FLAGS.unfinished) entry.unfinishedCalls++;
  entry.input += call.input;
  entry.output += call.output;
  entry.cacheWrite5m += call.cacheWrite5m;
  entry.cacheWrite1h += call.cacheWrite1h;
  entry.cacheRead += call.cacheRead;
  entry.webSearches += call.webSearches;
}

function addCost(total: Cost, extraCosts: DailyUsage['extraCosts'], call: ApiCall, price: Price): void {
  const cost = priceCall(call, price);
  total.input += cost.input;
  total.output += cost.output;
  total.cacheWrite += cost.cacheWrite;
  total.cacheRead += cost.cacheRead;
  total.webSearch += cost.webSearch;

  const context = countContextTokens(call);
  if (call.flags & (CALL_FLAGS.afterBreak | CALL_FLAGS.afterCompaction)) {
    // Without the cache miss, the uncached tokens would have been billed as cache reads.
    const asRead = (context - call.cacheRead) * price.cacheRead * usdPerToken(call, price, 'input');
    const cause = call.flags & CALL_FLAGS.afterBreak ? 'break' : 'compaction';
    addExtraCost(extraCosts[cause], cost.input + cost.cacheWrite - asRead);
  } else if (context > LARGE_CONTEXT) {
    addExtraCost(extraCosts.largeContext, priceLargeContext(call, cost, price));
  }
}

/** The cost of reading the tokens past `LARGE_CONTEXT`, plus the higher price tier if they caused it. */
function priceLargeContext(call: ApiCall, cost: Cost, {long}: Price): number {
  const context = countContextTokens(call);
  const tier = long && long.aboveTokens >= LARGE_CONTEXT && context > long.aboveTokens ? long : SAME_TIER;
  const excessShare = call.cacheRead && Math.min(1, (context - LARGE_CONTEXT) / call.cacheRead);
  const inputUsd = cost.input + cost.cacheWrite + cost.cacheRead;
  const shorterUsd = (inputUsd - cost.cacheRead * excessShare) / tier.input + cost.output / tier.output;
  return inputUsd + cost.output - shorterUsd;
}

function addExtraCost(extraCost: ExtraCost, usd: number): void {
  extraCost.steps++;
  extraCost.usd += Math.max(0, usd);
}

export function groupDailyUsage(
  dailyUsage: DailyUsage[],
  getName: (entry: DailyUsage) => string,
): Map<string, DailyUsage[]> {
  const groups = new Map<string, DailyUsage[]>();
  for (const entry of dailyUsage) {
    const name = getName(entry);
    if (!groups.get(name)?.push(entry)) groups.set(name, [entry]);
  }
  return groups;
}

/** The cost of the entries that have a price. Null when none has one, so that an unknown cost never shows as $0. */
export function sumUsd(dailyUsage: DailyUsage[]): number | null {
  if (dailyUsage.length > 0 && dailyUsage.every(({cost}) => !cost)) return null;
  return sumBy(dailyUsage, ({cost}) => (cost ? totalUsd(cost) : 0));
}

export function sumBy<T>(items: T[], getValue: (item: T) => number): number {
  return items.reduce((total, item) => total + getValue(item), 0);
}
