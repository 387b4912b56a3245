import {holdable, mayHold} from './model/intercept.ts';
import type {UserPresence} from './model/presence.ts';
import type {Session} from '../core/session.ts';
import {lastJumps} from '../store/user-flags.ts';
import {intercepts} from '../approvals/intercepts.ts';
import {logErrors} from '../store/log.ts';

/** A hook lets go this long after the last renewal. */
const LEASE_MS = 1000;
/** A probe's answer renews the lease at once and again after this long, so that the next probe may be somewhat late. */
const RENEW_MS = 250;
const PROBE_MS = 500;

/** Tells the waiting hooks whether to go on holding their subagents' requests. A probe that hangs lets them go. */
export class Holds {
  #verdicts: Record<string, boolean> = {};
  #untilMs = 0;
  #renewal: NodeJS.Timeout | undefined;

  /** Gives how often it needs a probe. `where` comes only right after one. */
  update(sessions: Session[], where: UserPresence | undefined): number {
    const verdicts: Record<string, boolean> = {};
    let isOwed = false;
    for (const {session, request} of holdable(sessions)) {
      const known = this.#verdicts[request.id];
      const canJudge = where && known !== false;
      const verdict = canJudge ? mayHold(session, request, where, lastJumps.read(session.id)?.atMs) : known;
      if (verdict === undefined) isOwed = true;
      else verdicts[request.id] = verdict;
    }
    const isHolding = Object.values(verdicts).includes(true);
    const hasChanged = JSON.stringify(verdicts) !== JSON.stringify(this.#verdicts);
    this.#verdicts = verdicts;
    if (where || !isHolding) clearTimeout(this.#renewal);
    if (!isHolding) this.#untilMs = 0;
    if (where && isHolding) {
      this.#renew();
      this.#renewal = setTimeout(() => this.#renew(), RENEW_MS);
    } else if (hasChanged) this.#publish();
    if (isOwed) return 0;
    return isHolding ? PROBE_MS : Infinity;
  }

  /** Lets every request go. */
  stop(): void {
    this.update([], undefined);
  }

  #renew(): void {
    this.#untilMs = Date.now() + LEASE_MS;
    this.#publish();
  }

  #publish(): void {
    logErrors('holds', () => intercepts.write({untilMs: this.#untilMs, verdicts: this.#verdicts}));
  }
}
