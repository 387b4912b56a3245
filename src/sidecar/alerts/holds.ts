import {holdable, mayHold} from '../../core/alerts/holds.ts';
import type {Whereabouts} from '../../core/alerts/whereabouts.ts';
import type {Session} from '../../core/session.ts';
import {jumpMarks} from '../../store/marks.ts';
import {CURRENT, holds} from '../../store/presence.ts';
import {attempt} from '../faults.ts';

/** A hook lets go this long after the sidecar's death. */
const LEASE_MS = 1000;
const RENEW_MS = 250;
const PROBE_MS = 500;

/** Tells the waiting hooks whether to go on holding their subagents' requests. */
export class Holds {
  #verdicts: Record<string, boolean> = {};
  #renewal: NodeJS.Timeout | undefined;

  /** Gives how often it needs a probe. `where` comes only right after one. */
  update(sessions: Session[], where: Whereabouts | undefined): number {
    const verdicts: Record<string, boolean> = {};
    let isOwed = false;
    for (const {session, request} of holdable(sessions)) {
      const known = this.#verdicts[request.id];
      const canJudge = where && known !== false;
      const verdict = canJudge ? mayHold(session, request, where, jumpMarks.read(session.id)?.atMs) : known;
      if (verdict === undefined) isOwed = true;
      else verdicts[request.id] = verdict;
    }
    this.#publish(verdicts);
    if (isOwed) return 0;
    return this.#renewal ? PROBE_MS : Infinity;
  }

  /** Lets every request go. */
  stop(): void {
    this.#publish({});
  }

  #publish(verdicts: Record<string, boolean>): void {
    if (JSON.stringify(verdicts) === JSON.stringify(this.#verdicts)) return;
    this.#verdicts = verdicts;
    const isHolding = Object.values(verdicts).includes(true);
    const write = () =>
      attempt('holds', () =>
        holds.write(CURRENT, {untilMs: isHolding ? Date.now() + LEASE_MS : 0, verdicts}),
      );
    write();
    clearInterval(this.#renewal);
    this.#renewal = isHolding ? setInterval(write, RENEW_MS) : undefined;
  }
}
