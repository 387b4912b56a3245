import {DAY_MS} from '../core/time.ts';
import type {Span} from '../core/usage/days.ts';
import {absorbCopy, type Origin, type Run, type Step} from '../core/usage/step.ts';
import {listDays, readDay, writeDay} from './day-files.ts';

/** As long as the agents keep a transcript that could be copied from, and a little more. */
const RECENT_DAYS = 32;

interface Entry {
  origin: Origin;
  step: Step;
}

const dayOf = (atMs: number) => Math.floor(atMs / DAY_MS);

/**
 * Every step ever counted, once each. Adding a step again changes nothing, which is what makes any transcript safe
 * to read twice. Only the holder of the scan's lock may commit.
 */
export class Ledger {
  /** Recent days stay in memory; older ones pass through it one at a time. */
  readonly #recent = new Map<number, Run[]>();
  readonly #firstRecentDay: number;
  readonly #pending = new Map<number, Entry>();

  constructor(nowMs: number) {
    this.#firstRecentDay = dayOf(nowMs) - RECENT_DAYS;
    for (const day of listDays()) if (day >= this.#firstRecentDay) this.#read(day);
  }

  /** How many steps wait for `commit`. */
  get pendingCount(): number {
    return this.#pending.size;
  }

  add(origin: Origin, step: Step): void {
    const known = this.#pending.get(step.key);
    if (known) absorbCopy(known.step, step);
    else this.#pending.set(step.key, {origin, step});
  }

  /** Writes the added steps to their days. */
  commit(): void {
    if (this.#pending.size === 0) return;
    const touched = new Set([...this.#pending.values()].map(({step}) => dayOf(step.atMs)));
    // A reply's lines may lie on both sides of midnight, and a recent one may be copied under a new time.
    const mayHoldCopies = (day: number) =>
      day >= this.#firstRecentDay || [day - 1, day, day + 1].some((near) => touched.has(near));
    for (const day of listDays().filter(mayHoldCopies)) this.#absorbCopies(day);

    const additions = new Map([...touched].map((day): [number, Entry[]] => [day, []]));
    for (const entry of this.#pending.values()) additions.get(dayOf(entry.step.atMs))?.push(entry);
    for (const [day, entries] of additions) if (entries.length > 0) this.#append(day, entries);
    this.#pending.clear();
  }

  /** The runs of the days that overlap the span; their steps may reach outside it. */
  *runs({fromMs, untilMs}: Span): Generator<Run> {
    for (const day of listDays()) if (day >= dayOf(fromMs) && day * DAY_MS < untilMs) yield* this.#read(day);
  }

  #read(day: number): Run[] {
    const runs = this.#recent.get(day) ?? readDay(day);
    if (day >= this.#firstRecentDay) this.#recent.set(day, runs);
    return runs;
  }

  #absorbCopies(day: number): void {
    const runs = this.#read(day);
    let isChanged = false;
    for (const {steps} of runs) {
      for (const step of steps) {
        const copy = this.#pending.get(step.key);
        if (!copy) continue;
        if (absorbCopy(step, copy.step)) isChanged = true;
        this.#pending.delete(step.key);
      }
    }
    if (isChanged) writeDay(day, runs);
  }

  #append(day: number, entries: Entry[]): void {
    const runs = this.#read(day);
    let run: Run | undefined;
    for (const {origin, step} of entries) {
      if (!run || !isSameOrigin(run.origin, origin))
        run = runs.find((known) => isSameOrigin(known.origin, origin));
      if (!run) runs.push((run = {origin, steps: []}));
      run.steps.push(step);
    }
    writeDay(day, runs);
  }
}

function isSameOrigin(a: Origin, b: Origin): boolean {
  return a.session === b.session && a.model === b.model && a.cwd === b.cwd && a.home === b.home;
}
