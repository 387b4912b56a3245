// What a scan needs from each busy day of the history, so that it opens and prices only the days that changed.
import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import {build} from '../../store/bundles.ts';
import {defineRecords} from '../../store/records.ts';
import {type DailyUsage, sumBy} from '../model/daily-usage.ts';
import {startOfDay} from '../model/period.ts';
import {totalUsd} from '../model/prices.ts';
import {describeDayFile, type PackedGroup, packKeys} from './day-files.ts';

/** Making or reading one sum costs about as much as pricing this many calls. */
const CALLS_PER_SUM = 10;
/** Writing a cache file and opening it costs about as much as pricing this many calls. */
const CALLS_PER_FILE = 1000;

/** What the board's summary needs from one UTC day. */
export interface DayOutline {
  /** A conversation may come more than once. */
  sessions: string[];
  /** The cost of each of `sessions`; null where a model has no price. */
  usd: (number | null)[];
  models: string[];
  folders: string[];
}

interface CachedDay extends DayOutline {
  /** The `describeDayFile` of the file that this was made from. */
  source: string;
  /** Stands for everything else that the costs depend on. */
  pricing: string;
  /** As `packKeys` gives them. */
  keys: string;
  /** Left out when the day has so few calls for each sum that pricing them again is faster. */
  sums?: DailyUsage[];
}

function isCachedDay(value: unknown): boolean {
  const {keys, sessions, usd, models, folders, sums = []} = (value ?? {}) as Partial<CachedDay>;
  return (
    typeof keys === 'string' &&
    [sessions, usd, models, folders, sums].every(Array.isArray) &&
    sums.every((sum: DailyUsage | null) => sum?.origin && sum.extraCosts)
  );
}

/** By UTC day, counted from 1970. */
const cachedDays = defineRecords('usage/day-cache', z.custom<CachedDay>(isCachedDay));

/** The cache, for the length of one scan. Losing its files costs only time. */
export class DayCache {
  readonly #stored = new Set(cachedDays.keys().map(Number));
  readonly #loaded = new Map<number, CachedDay | undefined>();

  /** The day's entry, unless the day's file has changed since. With `pricesHash`, its costs must be current too. */
  read(day: number, pricesHash?: number): CachedDay | undefined {
    if (this.#stored.has(day) && !this.#loaded.has(day)) {
      const stored = cachedDays.read(String(day));
      this.#loaded.set(day, stored?.source === describeDayFile(day) ? stored : undefined);
    }
    const cached = this.#loaded.get(day);
    if (!cached || pricesHash === undefined) return cached;
    return cached.pricing === describePricing(day, pricesHash) ? cached : undefined;
  }

  /** Stores a day's entry, if the day is busy enough to gain from one. */
  write(day: number, pricesHash: number, groups: PackedGroup[], sums: DailyUsage[]): void {
    const [calls, sumsAsCalls] = [sumBy(sums, (sum) => sum.calls), sums.length * CALLS_PER_SUM];
    if (calls + sumsAsCalls < CALLS_PER_FILE || this.read(day, pricesHash)) return;
    const cached = {
      source: describeDayFile(day),
      pricing: describePricing(day, pricesHash),
      keys: packKeys(groups),
      ...outlineDay(sums),
      sums: calls > sumsAsCalls ? sums : undefined,
    };
    cachedDays.write(String(day), cached);
    this.#stored.add(day);
    this.#loaded.set(day, cached);
  }

  /** Call this before a day is written, since a file system with coarse times may not show that the day changed. */
  forget(day: number): void {
    if (this.#stored.delete(day)) cachedDays.remove(String(day));
    this.#loaded.delete(day);
  }
}

/** The build stands for the rules of pricing, and the local midnights around the day for the time zone. */
function describePricing(day: number, pricesHash: number): string {
  const midnights = [0, 1, 2].map((later) => startOfDay(day * DAY_MS, later));
  return [build.builtAtMs, pricesHash, ...midnights].join(' ');
}

export function outlineDay(sums: DailyUsage[]): DayOutline {
  return {
    sessions: sums.map(({origin}) => origin.session),
    usd: sums.map(({cost}) => (cost ? totalUsd(cost) : null)),
    models: [...new Set(sums.map(({origin}) => origin.model))],
    folders: [...new Set(sums.map(({origin}) => origin.cwd))],
  };
}
