import {hasSlowProbes, intercepts} from '../approvals/intercepts.ts';
import {isSameJson} from '../core/json.ts';
import type {Session} from '../core/session.ts';
import {logErrors} from '../store/log.ts';
import {lastJumps} from '../store/user-flags.ts';
import {listInterceptable, mayKeepIntercepting, type UserPresence} from './model/presence.ts';

/** A hook stops intercepting this long after the last renewal. */
const LEASE_MS = 1000;
/** Each probe renews the lease twice, at once and after this long, so that the next probe may be a little late. */
const RENEW_MS = 250;
const PROBE_MS = 500;
/** The lease covers the pause between two probes, and the whole deadline of the second. */
const SLOW_PROBES = {intervalMs: 2000, leaseMs: 6000};

/** Tells the waiting hooks whether to keep intercepting their subagents' requests. If a probe hangs, the hooks stop. */
export class Interceptor {
  /** By request id. It is stored as `verdicts`. */
  #allowed: Record<string, boolean> = {};
  #untilMs = 0;
  #renewal: NodeJS.Timeout | undefined;

  /** Returns how often a probe is needed. `user` is given only right after a probe. */
  update(sessions: Session[], user: UserPresence | undefined): number {
    const allowed: Record<string, boolean> = {};
    let needsProbe = false;
    for (const {session, request} of listInterceptable(sessions)) {
      const known = this.#allowed[request.id];
      const canDecide = user && known !== false;
      const mayIntercept = canDecide
        ? mayKeepIntercepting(session, request, user, lastJumps.read(session.id)?.atMs)
        : known;
      if (mayIntercept === undefined) needsProbe = true;
      else allowed[request.id] = mayIntercept;
    }
    const isIntercepting = Object.values(allowed).includes(true);
    const hasChanged = !isSameJson(allowed, this.#allowed);
    this.#allowed = allowed;
    if (user || !isIntercepting) clearTimeout(this.#renewal);
    if (!isIntercepting) this.#untilMs = 0;
    if (user && isIntercepting) {
      this.#renew();
      this.#renewal = setTimeout(() => this.#renew(), RENEW_MS);
    } else if (hasChanged) this.#publish();
    if (needsProbe) return 0;
    if (!isIntercepting) return Infinity;
    return hasSlowProbes() ? SLOW_PROBES.intervalMs : PROBE_MS;
  }

  /** Ends every intercept. */
  stop(): void {
    this.update([], undefined);
  }

  #renew(): void {
    this.#untilMs = Date.now() + (hasSlowProbes() ? SLOW_PROBES.leaseMs : LEASE_MS);
    this.#publish();
  }

  #publish(): void {
    logErrors('subagent requests', () => intercepts.write({untilMs: this.#untilMs, verdicts: this.#allowed}));
  }
}
