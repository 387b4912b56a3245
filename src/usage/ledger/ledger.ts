import {DAY_MS} from '../../core/time.ts';
import type {Period} from '../model/period.ts';
import {mergeCopy, type CallOrigin, type CallGroup, type ApiCall} from '../model/api-call.ts';
import {
  appendCalls,
  containsAnyKey,
  listDays,
  packCalls,
  type PackedGroup,
  readDay,
  unpackCalls,
  writeDay,
} from './day-files.ts';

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

  constructor(nowMs: number) {
    this.#firstRecentDay = toUtcDay(nowMs) - RECENT_DAYS;
    // A damaged day is noticed here, in time for this scan to count it again.
    for (const day of listDays()) if (day >= this.#firstRecentDay) this.#read(day);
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
    const touched = new Set([...this.#pending.values()].map(({call}) => toUtcDay(call.atMs)));
    // A reply's lines may lie on both sides of midnight, and a recent one may be copied under a new time.
    const mayHoldCopies = (day: number) =>
      day >= this.#firstRecentDay || [day - 1, day, day + 1].some((near) => touched.has(near));
    for (const day of listDays().filter(mayHoldCopies)) this.#mergeCopies(day);
    for (const [day, groups] of this.#groupPending()) this.#append(day, groups);
    this.#pending.clear();
  }

  /**
   * The groups of the days that overlap the period, for one config folder or all. Their calls may lie outside the
   * period.
   */
  *readGroups({fromMs, untilMs}: Period, configDir?: string): Generator<CallGroup> {
    for (const day of listDays().filter((each) => each >= toUtcDay(fromMs) && each * DAY_MS < untilMs)) {
      for (const {steps, costs, ...origin} of this.#read(day)) {
        if (configDir === undefined || origin.home === configDir)
          yield {origin, calls: unpackCalls({steps, costs}, day)};
      }
    }
  }

  #read(day: number): PackedGroup[] {
    const groups = this.#recent.get(day) ?? readDay(day);
    if (day >= this.#firstRecentDay) this.#recent.set(day, groups);
    return groups;
  }

  #mergeCopies(day: number): void {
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
    if (isChanged) writeDay(day, groups);
  }

  #append(day: number, additions: CallGroup[]): void {
    const groups = this.#read(day);
    for (const {origin, calls} of additions) {
      const known = groups.find((group) => isSameOrigin(group, origin));
      if (known) appendCalls(known, packCalls(calls, day));
      else groups.push({...origin, ...packCalls(calls, day)});
    }
    writeDay(day, groups);
  }

  /** The pending calls by day. Consecutive calls of one origin form one group. */
  #groupPending(): Map<number, CallGroup[]> {
    const days = new Map<number, CallGroup[]>();
    for (const {origin, call} of this.#pending.values()) {
      const groups = days.get(toUtcDay(call.atMs)) ?? [];
      const last = groups.at(-1);
      if (last && isSameOrigin(last.origin, origin)) last.calls.push(call);
      else groups.push({origin, calls: [call]});
      days.set(toUtcDay(call.atMs), groups);
    }
    return days;
  }
}

function isSameOrigin(a: CallOrigin, b: CallOrigin): boolean {
  return a.session === b.session && a.model === b.model && a.cwd === b.cwd && a.home === b.home;
}
