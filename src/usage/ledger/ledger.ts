import {DAY_MS} from '../../core/time.ts';
import type {Period} from '../model/period.ts';
import {type DailyUsage, sumDailyUsage} from '../model/daily-usage.ts';
import type {Prices} from '../model/prices.ts';
import {hashCallId, mergeCopy, type CallOrigin, type CallGroup, type ApiCall} from '../model/api-call.ts';
import {
  appendCalls,
  containsAnyKey,
  KEY_BYTES,
  listDays,
  packCalls,
  type PackedGroup,
  readDay,
  unpackCalls,
  writeDay,
} from './day-files.ts';
import {DayCache, type DayOutline, outlineDay} from './day-cache.ts';

/** A little longer than the agents keep a transcript, from which a fork could copy calls. */
const RECENT_DAYS = 32;

const toUtcDay = (atMs: number) => Math.floor(atMs / DAY_MS);

/**
 * Every call ever counted, once each. Adding a call again changes nothing, which is what makes any transcript safe
 * to read twice. Only the owner of the scan's lock may commit.
 */
export class Ledger {
  /** Only recent days are cached. Older ones are read one at a time. */
  readonly #recent = new Map<number, PackedGroup[]>();
  readonly #firstRecentDay: number;
  readonly #pending = new Map<number, {origin: CallOrigin; call: ApiCall}>();
  /** By agent: the cached result of `listKeys`. */
  readonly #keys = new Map<string, Set<number>>();
  readonly #cache = new DayCache();
  /** By day: the sums that this scan has worked out. */
  readonly #sums = new Map<number, DailyUsage[]>();

  constructor(nowMs: number) {
    this.#firstRecentDay = toUtcDay(nowMs) - RECENT_DAYS;
    // A damaged day is noticed here, in time for this scan to count it again.
    for (const day of listDays()) if (day >= this.#firstRecentDay && !this.#cache.read(day)) this.#read(day);
  }

  get pendingCount(): number {
    return this.#pending.size;
  }

  add(origin: CallOrigin, call: ApiCall): void {
    this.#keys.get(origin.agent)?.add(call.key);
    const known = this.#pending.get(call.key);
    if (known) mergeCopy(known.call, call);
    else this.#pending.set(call.key, {origin, call});
  }

  /** The key of every call of `agent`. The first use reads the whole history. */
  listKeys(agent: string): Set<number> {
    const known = this.#keys.get(agent);
    if (known) return known;
    const keys = new Set(this.#pending.keys());
    this.#keys.set(agent, keys);
    for (const day of listDays()) {
      for (const group of this.#read(day))
        if (group.agent === agent) for (const {key} of unpackCalls(group, day)) keys.add(key);
    }
    return keys;
  }

  /** Writes the added calls to their days. */
  commit(): void {
    if (this.#pending.size === 0) return;
    const touched = new Set<number>();
    this.#pending.forEach(({call}) => touched.add(toUtcDay(call.atMs)));
    // A reply's lines may lie on both sides of midnight, and a recent one may be copied under a new time.
    const mayHoldCopies = (day: number) =>
      day >= this.#firstRecentDay || [day - 1, day, day + 1].some((near) => touched.has(near));
    for (const day of listDays().filter(mayHoldCopies)) this.#mergeCopies(day);
    for (const [day, groups] of this.#groupPending()) this.#append(day, groups);
    this.#pending.clear();
  }

  /**
   * The groups of the days that overlap the period, for one config folder. Their calls may lie outside the
   * period.
   */
  *readGroups(period: Period, configDir: string): Generator<CallGroup> {
    for (const day of listDaysIn(period)) {
      for (const group of this.#read(day)) if (group.home === configDir) yield unpackGroup(group, day);
    }
  }

  /** The priced sums of the period's calls. Every use of one ledger must pass the same prices. */
  sum(period: Period, prices: Prices): DailyUsage[] {
    const pricesHash = hashPrices(prices);
    return listDaysIn(period)
      .flatMap((day) => this.#sumDay(day, prices, pricesHash))
      .filter(({dayMs}) => dayMs >= period.fromMs && dayMs < period.untilMs);
  }

  /** An outline of each UTC day that overlaps the period. For a busy day it costs far less than the sums. */
  outline(period: Period, prices: Prices): DayOutline[] {
    const pricesHash = hashPrices(prices);
    return listDaysIn(period).map(
      (day) => this.#cache.read(day, pricesHash) ?? outlineDay(this.#sumDay(day, prices, pricesHash)),
    );
  }

  #sumDay(day: number, prices: Prices, pricesHash: number): DailyUsage[] {
    const known = this.#sums.get(day) ?? this.#cache.read(day, pricesHash)?.sums;
    if (known) return known;
    const groups = this.#read(day);
    const sums = sumDailyUsage(
      groups.map((group) => unpackGroup(group, day)),
      prices,
    );
    this.#sums.set(day, sums);
    this.#cache.write(day, pricesHash, groups, sums);
    return sums;
  }

  #write(day: number, groups: PackedGroup[]): void {
    this.#cache.forget(day);
    this.#sums.delete(day);
    writeDay(day, groups);
  }

  #read(day: number): PackedGroup[] {
    const groups = this.#recent.get(day) ?? readDay(day);
    if (day >= this.#firstRecentDay) this.#recent.set(day, groups);
    return groups;
  }

  #mergeCopies(day: number): void {
    const cached = this.#cache.read(day);
    if (cached && !containsAnyKey(cached.keys, this.#pending, KEY_BYTES)) return;
    const groups = this.#read(day);
    let isChanged = false;
    for (const group of groups) {
      if (!containsAnyKey(group.steps, this.#pending)) continue;
      const calls = unpackCalls(group, day);
      const improved = calls.filter((call) => {
        const copy = this.#pending.get(call.key);
        return copy && this.#pending.delete(call.key) && mergeCopy(call, copy.call);
      });
      if (improved.length === 0) continue;
      Object.assign(group, packCalls(calls, day));
      isChanged = true;
    }
    if (isChanged) this.#write(day, groups);
  }

  #append(day: number, additions: CallGroup[]): void {
    const groups = this.#read(day);
    for (const {origin, calls} of additions) {
      const known = groups.find((group) => isSameOrigin(group, origin));
      if (known) appendCalls(known, packCalls(calls, day));
      else groups.push({...origin, ...packCalls(calls, day)});
    }
    this.#write(day, groups);
  }

  /** The pending calls by day. Consecutive calls of one origin form one group. */
  #groupPending(): Map<number, CallGroup[]> {
    const days = new Map<number, CallGroup[]>();
    this.#pending.forEach(({origin, call}) => {
      const day = toUtcDay(call.atMs);
      const groups = days.get(day);
      const last = groups?.at(-1);
      if (last && isSameOrigin(last.origin, origin)) last.calls.push(call);
      else if (groups) groups.push({origin, calls: [call]});
      else days.set(day, [{origin, calls: [call]}]);
    });
    return days;
  }
}

const hashPrices = (prices: Prices) => hashCallId(JSON.stringify([...prices]));

function unpackGroup(group: PackedGroup, day: number): CallGroup {
  const {agent, home, session, cwd, model} = group;
  return {origin: {agent, home, session, cwd, model}, calls: unpackCalls(group, day)};
}

function listDaysIn({fromMs, untilMs}: Period): number[] {
  return listDays().filter((day) => day >= toUtcDay(fromMs) && day * DAY_MS < untilMs);
}

function isSameOrigin(a: CallOrigin, b: CallOrigin): boolean {
  return a.session === b.session && a.model === b.model && a.cwd === b.cwd && a.home === b.home;
}
