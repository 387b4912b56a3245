import type {ChannelInfo} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import type {UserPresence} from './presence.ts';
import type {RoutingContext} from './route.ts';
import type {AlertEnding, AlertEntry} from './state.ts';

/** Everything that the policy is told for one decision. */
export interface PolicyInput extends RoutingContext {
  sessions: Session[];
  /** Given only right after a probe. Without it, whatever depends on presence asks for a probe and waits. */
  user: UserPresence | undefined;
}

/** `new` rings, `update` corrects an alert that is showing, and `retry` repeats an attempt that failed. */
export type Send = {channel: ChannelInfo} & ({mode: 'new' | 'update'; why: string | null} | {mode: 'retry'});

/** Collects what to do about one entry in one decision, and changes the entry to match. */
export class AlertPlan {
  readonly entry: AlertEntry;
  readonly input: PolicyInput;
  /** By the channel's name. */
  readonly sends = new Map<string, Send>();
  readonly withdrawals: {channel: string; alertKey: string; canWithdraw: boolean}[] = [];
  /** What to log once the channels have confirmed `withdrawals`. */
  ending: AlertEnding | undefined;
  /** Lines for the log that explain a silence. */
  readonly silences: string[] = [];
  /** When the clock alone may change the decision. */
  wakeAtMs = Infinity;
  /** How long after the last probe another is wanted; 0 when a decision waits for it. */
  probeAfterMs = Infinity;

  constructor(entry: AlertEntry, input: PolicyInput) {
    this.entry = entry;
    this.input = input;
  }

  wakeAt(atMs: number): void {
    this.wakeAtMs = Math.min(this.wakeAtMs, atMs);
  }

  probeAfter(intervalMs: number): void {
    this.probeAfterMs = Math.min(this.probeAfterMs, intervalMs);
  }

  /** Each channel gets at most one alert in a plan: the last one that was asked for. */
  send(send: Send): void {
    this.sends.delete(send.channel.name);
    this.sends.set(send.channel.name, send);
  }

  isSending({name}: ChannelInfo): boolean {
    return this.sends.has(name);
  }

  /** Takes the alert off one channel. The delivery stays on record, so that a confirmed one is not repeated. */
  withdraw(name: string): void {
    this.sends.delete(name);
    const delivery = this.entry.deliveries[name];
    if (!delivery?.isShowing) return;
    delivery.isShowing = false;
    // On any channel, a withdrawal also cancels an alert that is still in the queue.
    const canWithdraw = this.input.channels.some((channel) => channel.name === name && channel.canWithdraw);
    if (canWithdraw || delivery.status === 'running')
      this.withdrawals.push({channel: name, alertKey: delivery.alertKey, canWithdraw});
  }

  /** Withdraws the alert from one channel and forgets the delivery, so that the channel can get it again. */
  forget(name: string): void {
    this.withdraw(name);
    delete this.entry.deliveries[name];
  }

  /** Withdraws the alert from every channel. `why` is logged if anything had been delivered. */
  withdrawAll(why: string | undefined): void {
    const {deliveries, what, name: session} = this.entry;
    const delivered = this.input.channels.filter(
      ({name}) => deliveries[name]?.isShowing && deliveries[name].status !== 'waiting',
    );
    if (why && delivered.length > 0) {
      if (delivered.some(({canWithdraw}) => canWithdraw)) this.ending = {session, what, why};
      else this.silences.push(`${what}: silent from now on, as ${why}`);
      this.entry.silence = why;
    }
    for (const name of Object.keys(deliveries)) this.withdraw(name);
  }

  /** Withdraws the alert everywhere, and treats its condition as one that was never announced. */
  restart(why: string): void {
    this.withdrawAll(why);
    this.suppress(why);
    const unfired = {firstFiredAtMs: null, lastFiredAtMs: null, unansweredSinceMs: null, reminders: 0};
    Object.assign(this.entry, {...unfired, deliveries: {}, answeredOn: null, watchMs: null});
  }

  /** Logs why nothing is sent, unless that reason was the last one logged. */
  suppress(why: string): void {
    if (this.entry.silence !== why) this.silences.push(`${this.entry.what}: silent, as ${why}`);
    this.entry.silence = why;
  }
}
