import {SECOND_MS} from '../core/time.ts';
import {refreshDesktop} from '../device/desktop/follow.ts';
import {HEARTBEAT_MS, sidecarHealth} from '../store/sidecar/lifecycle.ts';
import {claimStatus, takeClaim, touchClaim, watchClaim} from './pidfile.ts';
import {logErrors} from '../store/log.ts';

/** Heartbeats with nothing to watch after which the sidecar leaves. */
const IDLE_BEATS = 4;

/** Keeps the claim alive. `ended` resolves when the sidecar is displaced, dismissed, or has nothing to watch. */
export function holdClaim(hasWork: () => boolean): {ended: Promise<void>; stop(): void} {
  let end = () => {};
  const ended = new Promise<void>((resolve) => (end = resolve));
  let idleBeats = 0;
  let watcher = watchClaim(check);
  let recovery: NodeJS.Timeout | undefined;

  function check(): void {
    const found = claimStatus();
    if (found === 'held') void refreshDesktop();
    if (found !== 'held' && found !== 'missing') end();
    // A new sidecar is about to take over, unless it sees a heartbeat.
    if (found === 'held' && sidecarHealth().status === 'unresponsive') logErrors('sidecar', touchClaim);
    // Whoever is deleting the state folder gets a moment to finish.
    if (found === 'missing') recovery ??= setTimeout(recover, SECOND_MS);
  }

  function recover(): void {
    recovery = undefined;
    if (!hasWork()) return end();
    logErrors('sidecar', takeClaim);
    watcher?.close();
    watcher = watchClaim(check);
    if (!['held', 'missing'].includes(claimStatus())) end();
  }

  const heartbeat = setInterval(() => {
    check();
    if (claimStatus() === 'held') logErrors('sidecar', touchClaim);
    idleBeats = hasWork() ? 0 : idleBeats + 1;
    if (idleBeats >= IDLE_BEATS) end();
  }, HEARTBEAT_MS);
  check();

  return {
    ended,
    stop() {
      clearInterval(heartbeat);
      clearTimeout(recovery);
      watcher?.close();
    },
  };
}
