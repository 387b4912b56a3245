import {DAY_MS} from '../../core/time.ts';
import type {Period} from '../model/days.ts';
import {absorbCopy, type CallOrigin, type CallGroup, type ApiCall} from '../model/api-call.ts';
import {holdsAny, listDays, pack, type PackedRun, readDay, unpack, writeDay} from './day-files.ts';

/** As long as the agents keep a transcript that could be copied from, and a little more. */
const RECENT_DAYS = 32;

const dayOf = (atMs: number) => Math.floor(atMs / DAY_MS);

/**
 * Every step ever counted, once each. Adding a step again changes nothing, which is what makes any transcript safe
 * to read twice. Only the holder of the scan's lock may commit.
 */
export class Ledger {
  /** Recent days stay in memory; older ones pass through it one at a time. */
  readonly #recent = new Map<number, PackedRun[]>();
  readonly #firstRecentDay: number;
  readonly #pending = new Map<number, {origin: CallOrigin; step: ApiCall}>();
  /** By agent, once `keysOf` was asked. */
  readonly #keys = new Map<string, Set<number>>();

  constructor(nowMs: number) {
    this.#firstRecentDay = dayOf(nowMs) - RECENT_DAYS;
    // A damaged day is noticed here, in time for this scan to count it again.
    for (const day of listDays()) if (day >= this.#firstRecentDay) this.#read(day);
  }

  /** How many steps wait for `commit`. */
  get pendingCount(): number {
    return this.#pending.size;
  }

  add(origin: CallOrigin, step: ApiCall): void {
    this.#keys.get(origin.agent)?.add(step.key);
    const known = this.#pending.get(step.key);
    if (known) absorbCopy(known.step, step);
    else this.#pending.set(step.key, {origin, step});
  }

  /** The key of every step of that agent. The first call reads the whole history. */
  keysOf(agent: string): Set<number> {
    const known = this.#keys.get(agent);
    if (known) return known;
    const keys = new Set(this.#pending.keys());
    this.#keys.set(agent, keys);
    for (const day of listDays()) {
      for (const run of this.#read(day))
        if (run.agent === agent) for (const {key} of unpack(run.steps, day)) keys.add(key);
    }
    return keys;
  }

  /** Writes the added steps to their days. */
  commit(): void {
    if (this.#pending.size === 0) return;
    const touched = new Set([...this.#pending.values()].map(({step}) => dayOf(step.atMs)));
    // A reply's lines may lie on both sides of midnight, and a recent one may be copied under a new time.
    const mayHoldCopies = (day: number) =>
      day >= this.#firstRecentDay || [day - 1, day, day + 1].some((near) => touched.has(near));
    for (const day of listDays().filter(mayHoldCopies)) this.#absorbCopies(day);
    for (const [day, runs] of this.#pendingRuns()) this.#append(day, runs);
    this.#pending.clear();
  }

  /** The runs of the days that overlap the span, of one home or all; their steps may reach outside it. */
  *runs({fromMs, untilMs}: Period, home?: string): Generator<CallGroup> {
    for (const day of listDays().filter((each) => each >= dayOf(fromMs) && each * DAY_MS < untilMs)) {
      for (const {steps, ...origin} of this.#read(day)) {
        if (home === undefined || origin.home === home) yield {origin, steps: unpack(steps, day)};
      }
    }
  }

  #read(day: number): PackedRun[] {
    const runs = this.#recent.get(day) ?? readDay(day);
    if (day >= this.#firstRecentDay) this.#recent.set(day, runs);
    return runs;
  }

  #absorbCopies(day: number): void {
    const runs = this.#read(day);
    let isChanged = false;
    for (const run of runs) {
      if (!holdsAny(run.steps, this.#pending)) continue;
      const steps = unpack(run.steps, day);
      const improved = steps.filter((step) => {
        const copy = this.#pending.get(step.key);
        return copy && this.#pending.delete(step.key) && absorbCopy(step, copy.step);
      });
      if (improved.length === 0) continue;
      run.steps = pack(steps, day);
      isChanged = true;
    }
    if (isChanged) writeDay(day, runs);
  }

  #append(day: number, additions: CallGroup[]): void {
    const runs = this.#read(day);
    for (const {origin, steps} of additions) {
      const known = runs.find((run) => isSameOrigin(run, origin));
      if (known) known.steps += pack(steps, day);
      else runs.push({...origin, steps: pack(steps, day)});
    }
    writeDay(day, runs);
  }

  /** The pending steps by day, with neighbours of one origin joined. */
  #pendingRuns(): Map<number, CallGroup[]> {
    const days = new Map<number, CallGroup[]>();
    for (const {origin, step} of this.#pending.values()) {
      const runs = days.get(dayOf(step.atMs)) ?? [];
      const last = runs.at(-1);
      if (last && isSameOrigin(last.origin, origin)) last.steps.push(step);
      else runs.push({origin, steps: [step]});
      days.set(dayOf(step.atMs), runs);
    }
    return days;
  }
}

function isSameOrigin(a: CallOrigin, b: CallOrigin): boolean {
  return a.session === b.session && a.model === b.model && a.cwd === b.cwd && a.home === b.home;
}
