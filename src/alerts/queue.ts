import type {Alert} from '../core/alert.ts';
import type {Channel} from '../core/channel.ts';
import {messageOf} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {withDeadline} from '../system/timing.ts';
import type {AttemptResult} from './model/events.ts';

/** Longer than any channel's own timeout, so that a slow delivery is not repeated while it still runs. */
const DEADLINE_MS = 35 * SECOND_MS;

/** The work that waits for one alert key: a withdrawal, an alert, or first the withdrawal and then the alert. */
interface Job {
  withdrawalIds: number[];
  alert?: Alert;
  /** The attempt of `alert`, and those of the alerts that it replaced in the queue. */
  sendIds: number[];
}

/**
 * The one delivery queue. Each channel does one job at a time, so a stuck channel delays no other. The queue tries
 * each job once and reports the result; the policy decides when to try again.
 */
export class DeliveryQueue {
  readonly #channels: Map<string, Channel>;
  readonly #onResult: (attemptId: number, result: AttemptResult) => void;
  readonly #workers = new Map<string, {jobs: Map<string, Job>; done: Promise<void>}>();

  constructor(channels: Map<string, Channel>, onResult: (attemptId: number, result: AttemptResult) => void) {
    this.#channels = channels;
    this.#onResult = onResult;
  }

  /** How many jobs wait for their turn. */
  get backlog(): number {
    return [...this.#workers.values()].reduce((count, {jobs}) => count + jobs.size, 0);
  }

  send(channel: string, alert: Alert, attemptId: number): void {
    const job = this.#jobFor(channel, alert.key);
    job.alert = alert;
    job.sendIds.push(attemptId);
  }

  /** An alert with this key that is still in the queue is never sent. */
  withdraw(channel: string, key: string, attemptId: number): void {
    const job = this.#jobFor(channel, key);
    job.alert = undefined;
    job.withdrawalIds.push(attemptId);
    this.#report(job.sendIds.splice(0), {type: 'cancelled'});
  }

  /** Resolves once every job has been tried. */
  async drain(): Promise<void> {
    await Promise.all([...this.#workers.values()].map(({done}) => done));
  }

  #jobFor(channel: string, key: string): Job {
    const jobs = this.#workers.get(channel)?.jobs ?? new Map<string, Job>();
    if (!this.#workers.has(channel))
      this.#workers.set(channel, {jobs, done: Promise.resolve().then(() => this.#work(channel, jobs))});
    const job = jobs.get(key) ?? {withdrawalIds: [], sendIds: []};
    jobs.set(key, job);
    return job;
  }

  async #work(name: string, jobs: Map<string, Job>): Promise<void> {
    const channel = this.#channels.get(name);
    // Alerts go before withdrawals, which can each take seconds to fail.
    const next = () => [...jobs].find(([, {alert}]) => alert) ?? [...jobs][0];
    for (let item = next(); item; item = next()) {
      const [key, {withdrawalIds, alert, sendIds}] = item;
      if (withdrawalIds.length > 0)
        await this.#attempt(withdrawalIds.splice(0), () => channel?.withdraw(key));
      else {
        jobs.delete(key);
        if (alert) await this.#attempt(sendIds, () => channel?.send(alert));
      }
    }
    this.#workers.delete(name);
  }

  async #attempt(attemptIds: number[], work: () => Promise<string | void> | undefined): Promise<void> {
    let result: AttemptResult;
    try {
      const deliveredBy = (await withDeadline(Promise.resolve(work()), DEADLINE_MS)) ?? '';
      result = {type: 'confirmed', deliveredBy};
    } catch (error) {
      result = {type: 'failed', reason: messageOf(error)};
    }
    this.#report(attemptIds, result);
  }

  #report(attemptIds: number[], result: AttemptResult): void {
    for (const attemptId of attemptIds) this.#onResult(attemptId, result);
  }
}
