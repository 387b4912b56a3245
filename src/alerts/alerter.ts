import {isDeepStrictEqual} from 'node:util';
import type {Notice} from '../core/alert.ts';
import type {Board} from '../core/board.ts';
import type {Channel, ChannelDefinition} from '../core/channel.ts';
import {SECOND_MS} from '../core/time.ts';
import {type log, logErrors} from '../store/log.ts';
import {refreshTimeZone} from '../store/time-zone.ts';
import {describeChannels} from './channels.ts';
import {
  addNotice,
  type AttemptResult,
  hasPendingWork,
  recordButtonPress,
  recordResults,
  resumeState,
} from './model/events.ts';
import {type AlertEffect, decide} from './model/policy.ts';
import type {UserPresence} from './model/presence.ts';
import {type AlertState, EMPTY_STATE} from './model/state.ts';
import {Prober} from './prober.ts';
import {DeliveryQueue} from './queue.ts';

/** Timers stand still while the machine sleeps, so a long wait is split into short ones. */
const LONGEST_TIMER_MS = 15 * SECOND_MS;
/** While more jobs than this wait, their results are stored in batches, since each batch rewrites the whole state. */
const LARGE_BACKLOG = 10;
const BATCH_MS = 200;

/** Everything that the loop needs from outside. */
export interface AlerterOptions {
  channels: Record<string, ChannelDefinition>;
  store: {read(): AlertState | undefined; write(state: AlertState): void};
  log: typeof log;
  /** Must not reject. */
  findUser(board: Board): Promise<UserPresence>;
  /** The shortest pause between repeated calls of `findUser`. */
  probePauseMs?(): number;
  /** Whether another machine sends the alerts of this machine's sessions. */
  isDelegated(): boolean;
  /** Called before each decision, for other work that shares the probes. Returns how often that work needs one. */
  onDecision(board: Board, user: UserPresence | undefined): number;
}

/**
 * The alert loop: it asks the policy whenever something changes, carries out the effects, and reports their results
 * back. A delivery is stored as unconfirmed before it starts, so after a crash the next sidecar tries it again.
 */
export class Alerter {
  readonly #options: AlerterOptions;
  readonly #channels = new Map<string, Channel>();
  readonly #queue = new DeliveryQueue(this.#channels, (attemptId, result) =>
    this.#onResult(attemptId, result),
  );
  readonly #prober = new Prober(
    async () => this.decide(await this.#options.findUser(this.#board)),
    () => this.#options.probePauseMs?.() ?? 0,
  );
  /** It is not read before the first `update`. */
  #board!: Board;
  #phase: 'starting' | 'running' | 'stopped' = 'starting';
  #state: AlertState;
  #savedState: AlertState | undefined;
  /** By attempt id: the results that the state does not have yet. */
  readonly #results = new Map<number, AttemptResult>();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: AlerterOptions) {
    this.#options = options;
    this.#state = resumeState(options.store.read() ?? EMPTY_STATE, Date.now());
    for (const [name, definition] of Object.entries(options.channels)) {
      const channel = definition.open({
        getBoard: () => this.#board,
        onButtonPress: (key, answeredId) =>
          this.#change(recordButtonPress(this.#state, name, key, answeredId)),
      });
      this.#channels.set(name, channel);
    }
  }

  /** Whether an alert or a withdrawal has yet to be confirmed. */
  get isBusy(): boolean {
    return hasPendingWork(this.#state);
  }

  update(board: Board): void {
    this.#board = board;
    if (this.#phase === 'starting') this.#phase = 'running';
    for (const [name, channel] of this.#channels) logErrors(name, () => channel.update?.(board));
    this.decide();
  }

  /** Stores the notice before it returns, so the caller can record that it was given. */
  notify(notice: Notice): void {
    this.#change(addNotice(this.#state, notice, Date.now()));
  }

  /** Makes the next probe come soon, if one is wanted at all. */
  noteUserMoved(): void {
    this.#prober.noteUserMoved();
  }

  /** Asks the policy what to do now, and does it. `user` is given only right after a probe. */
  decide(user?: UserPresence): void {
    if (this.#phase === 'running') logErrors('alerts', () => this.#decide(user));
  }

  /** Resolves once everything in the queue has been tried, and the results are stored. */
  async stop(): Promise<void> {
    this.#phase = 'stopped';
    clearTimeout(this.#timer);
    this.#prober.schedule(Infinity);
    this.#recordResults();
    await this.#queue.drain();
    for (const channel of this.#channels.values()) channel.stop?.();
  }

  #decide(user: UserPresence | undefined): void {
    this.#recordResults();
    const {settings} = this.#board;
    const otherProbeMs = this.#options.onDecision(this.#board, user);
    if (settings.alerts.quietHours) refreshTimeZone();
    const {state, effects, wakeAtMs, probeAfterMs} = decide(this.#state, {
      ...this.#board,
      nowMs: Date.now(),
      alertsDelegated: this.#options.isDelegated(),
      channels: describeChannels(this.#options.channels, settings),
      user,
    });
    this.#save(state);
    this.#wakeAt(wakeAtMs);
    for (const effect of effects) this.#perform(effect);
    this.#prober.schedule(Math.min(probeAfterMs, otherProbeMs));
  }

  #perform(effect: AlertEffect): void {
    if (effect.type === 'silence') this.#options.log('silence', effect.text, effect.session);
    else if (effect.type === 'send') this.#queue.send(effect.channel, effect.alert, effect.attemptId);
    else this.#queue.withdraw(effect.channel, effect.key, effect.attemptId);
  }

  #onResult(attemptId: number, result: AttemptResult): void {
    this.#results.set(attemptId, result);
    if (this.#phase !== 'running') this.#recordResults();
    else if (this.#queue.backlog <= LARGE_BACKLOG) this.#wakeAt(0);
    else if (this.#results.size === 1) this.#wakeAt(Date.now() + BATCH_MS);
  }

  #recordResults(): void {
    if (this.#results.size === 0) return;
    const {state, lines} = recordResults(this.#state, this.#results, Date.now());
    this.#results.clear();
    this.#save(state);
    for (const {kind, text, session} of lines) this.#options.log(kind, text, session);
  }

  /** Stores a change from outside the policy, and runs the policy once the caller is done. */
  #change(state: AlertState): void {
    this.#save(state);
    if (this.#phase === 'running') this.#wakeAt(0);
  }

  #wakeAt(atMs: number): void {
    clearTimeout(this.#timer);
    const delayMs = Math.min(Math.max(0, atMs - Date.now()), LONGEST_TIMER_MS);
    if (atMs < Infinity) this.#timer = setTimeout(() => this.decide(), delayMs);
  }

  #save(state: AlertState): void {
    this.#state = state;
    if (isDeepStrictEqual(state, this.#savedState)) return;
    logErrors('alerts', () => {
      this.#options.store.write(state);
      this.#savedState = state;
    });
  }
}
