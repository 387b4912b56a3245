import {METERS} from '../../agents/meters.ts';
import {addWork, type Fit, learn, pointsOf, type Work, workOf} from '../model/estimate.ts';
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
  home: string;
  window: WindowName;
  reading: LimitSample;
  fit: Fit | undefined;
  /** Undefined with too little evidence. */
  points: number | undefined;
}

interface Effort {
  atMs: number;
  model: string;
  work: number;
}

/** Takes in the limits that the agents have cached for themselves. */
export function readAgentAccounts(): void {
  for (const meter of METERS) {
    for (const home of meter.homes()) {
      const found = meter.readAccount?.(home);
      if (found) recordLimitSamples(meter.agent, home, found.plan, found.arrivals);
    }
  }
}

/** Learns each account's weights from its readings, and applies them to the work since the last. */
export function estimateLimits(ledger: Ledger, prices: Prices, nowMs: number): LimitEstimate[] {
  const priceOf = (model: string) => prices.get(model)?.input || MIDDLING_INPUT_PRICE;
  return [...accounts.readAll()].flatMap(([key, {home, windows}]) => {
    const past = pastSamples.read(key) ?? {};
    const times = [...Object.values(past).flat(), ...Object.values(windows)].map(({readAtMs}) => readAtMs);
    const fromMs = Math.max(nowMs - LEARNING_MS, Math.min(nowMs, ...times));
    const efforts = effortsOf(ledger, home, fromMs);
    const workBetween = (afterMs: number, untilMs: number) => sumWork(efforts, afterMs, untilMs);

    return WINDOWS.flatMap((window) => {
      const reading = windows[window];
      if (!reading) return [];
      const readings = (past[window] ?? []).filter(({readAtMs}) => readAtMs >= fromMs);
      const fit = learn(readings, workBetween, priceOf);
      const work = workBetween(reading.readAtMs, Infinity);
      return [{home, window, reading, fit, points: work.size === 0 ? 0 : fit && pointsOf(work, fit.weights)}];
    });
  });
}

function effortsOf(ledger: Ledger, home: string, fromMs: number): Effort[] {
  const efforts: Effort[] = [];
  for (const {origin, steps} of ledger.runs({fromMs, untilMs: Infinity}, home)) {
    for (const step of steps) efforts.push({atMs: step.atMs, model: origin.model, work: workOf(step)});
  }
  return efforts.sort((a, b) => a.atMs - b.atMs);
}

function sumWork(efforts: Effort[], afterMs: number, untilMs: number): Work {
  const total: Work = new Map();
  for (const {model, work} of efforts.slice(countUpTo(efforts, afterMs), countUpTo(efforts, untilMs)))
    addWork(total, model, work);
  return total;
}

function countUpTo(efforts: Effort[], atMs: number): number {
  let [low, high] = [0, efforts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((efforts[middle]?.atMs ?? 0) <= atMs) low = middle + 1;
    else high = middle;
  }
  return low;
}
