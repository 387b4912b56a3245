import type {ChannelName, Notice} from '../../core/alert.ts';
import {type Cause, noticeCause} from '../../core/alerts/causes.ts';
import {type Ledger, ledgerSchema, resumeLedger} from '../../core/alerts/ledger.ts';
import {decide, type Effect} from '../../core/alerts/policy.ts';
import type {Whereabouts} from '../../core/alerts/whereabouts.ts';
import type {Board} from '../../core/board.ts';
import type {Channel} from '../../device/channel.ts';
import {log} from '../../store/log.ts';
import {defineRecords} from '../../store/records.ts';
import {attempt} from '../faults.ts';
import {Outbox} from './outbox.ts';

const KEY = 'ledger';
const stored = defineRecords('alerts', ledgerSchema);

/** Carries the policy's decisions out, and keeps its memory. It sends, then records: a crash loses no alert. */
export class Alerter {
  readonly #channelOf: (name: ChannelName) => Channel | undefined;
  readonly #outbox: Outbox;
  #ledger: Ledger = resumeLedger(stored.read(KEY) ?? {});
  #recorded = '';
  #notices: Cause[] = [];

  constructor(channelOf: (name: ChannelName) => Channel | undefined) {
    this.#channelOf = channelOf;
    this.#outbox = new Outbox(channelOf, () => this.#record());
  }

  /** Takes a service's notice for the next decision. False when that key was taken before. */
  accept(notice: Notice): boolean {
    if (this.#ledger[notice.key] || this.#notices.some(({key}) => key === notice.key)) return false;
    this.#notices.push(noticeCause(notice, Date.now()));
    return true;
  }

  /** Decides, acts, and gives when the policy wants the next look and the next probe. */
  decide(
    board: Board,
    claimed: boolean,
    where: Whereabouts | undefined,
  ): {wakeAtMs: number; probeAfterMs: number} {
    this.#notices = this.#notices.filter((notice) => this.#isUndecided(notice, board));
    const {ledger, effects, ...wishes} = decide(this.#ledger, {
      ...board,
      nowMs: Date.now(),
      claimed,
      hasPhone: this.#channelOf('phone') !== undefined,
      where,
      notices: this.#notices,
    });
    this.#ledger = ledger;
    for (const effect of effects) this.#perform(effect);
    if (this.#outbox.isEmpty) this.#record();
    return wishes;
  }

  /** Resolves once all that was decided has been delivered and recorded. */
  finish(): Promise<void> {
    return this.#outbox.drain();
  }

  #isUndecided({key, session}: Cause, {sessions}: Board): boolean {
    const entry = this.#ledger[key];
    if (entry && (entry.isOver || entry.raisedAtMs !== null)) return false;
    return !session || sessions.some(({id}) => id === session.id);
  }

  #perform(effect: Effect): void {
    if (effect.type === 'log') log(effect.kind, effect.text, effect.session);
    else if (effect.type === 'send') this.#outbox.send(effect.channel, effect.alert);
    else this.#outbox.withdraw(effect.channel, effect.key);
  }

  #record(): void {
    const text = JSON.stringify(this.#ledger);
    if (text === this.#recorded) return;
    attempt('alerts', () => {
      stored.write(KEY, this.#ledger);
      this.#recorded = text;
    });
  }
}
