import type {Alert, ChannelName} from '../../core/alert.ts';
import {nameOf} from '../../core/alerts/wording.ts';
import {messageOf} from '../../core/errors.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {Channel} from '../../device/channel.ts';
import {log} from '../../store/log.ts';
import {withDeadline} from '../../system/deadline.ts';

const DELIVERY_DEADLINE_MS = 20 * SECOND_MS;

/** What waits under one key: the withdrawal of an earlier alert, a new alert, or the one and then the other. */
interface Errand {
  withdraws: boolean;
  alert?: Alert;
}

/**
 * Delivers one thing at a time on each channel, so that a stuck channel holds up no other. An alert that is
 * withdrawn before its turn is never sent.
 */
export class Outbox {
  readonly #channelOf: (name: ChannelName) => Channel | undefined;
  readonly #onEmpty: () => void;
  readonly #queues = new Map<ChannelName, {errands: Map<string, Errand>; done: Promise<void>}>();

  constructor(channelOf: (name: ChannelName) => Channel | undefined, onEmpty: () => void) {
    this.#channelOf = channelOf;
    this.#onEmpty = onEmpty;
  }

  get isEmpty(): boolean {
    return this.#queues.size === 0;
  }

  send(name: ChannelName, alert: Alert): void {
    const errands = this.#errandsOf(name);
    errands.set(alert.key, {withdraws: errands.get(alert.key)?.withdraws ?? false, alert});
  }

  withdraw(name: ChannelName, key: string): void {
    this.#errandsOf(name).set(key, {withdraws: true});
  }

  /** Resolves once all that was queued has been tried. */
  async drain(): Promise<void> {
    await Promise.all([...this.#queues.values()].map(({done}) => done));
  }

  #errandsOf(name: ChannelName): Map<string, Errand> {
    const known = this.#queues.get(name);
    if (known) return known.errands;
    const errands = new Map<string, Errand>();
    this.#queues.set(name, {errands, done: Promise.resolve().then(() => this.#workOff(name, errands))});
    return errands;
  }

  async #workOff(name: ChannelName, errands: Map<string, Errand>): Promise<void> {
    for (const [key, {withdraws, alert}] of errands) {
      errands.delete(key);
      if (withdraws) await this.#try(name, null, (channel) => channel.withdraw(key));
      if (alert && !errands.has(key))
        await this.#try(name, alert.session && nameOf(alert.session), (channel) => channel.send(alert));
    }
    this.#queues.delete(name);
    if (this.isEmpty) this.#onEmpty();
  }

  async #try(
    name: ChannelName,
    session: string | null,
    use: (channel: Channel) => Promise<unknown>,
  ): Promise<void> {
    try {
      const channel = this.#channelOf(name);
      if (channel) await withDeadline(use(channel), DELIVERY_DEADLINE_MS);
    } catch (error) {
      log('fault', `${name}: ${messageOf(error)}`, session);
    }
  }
}
