import {SECOND_MS} from '../core/time.ts';
import {watchBoard} from '../feed/feed.ts';
import {adoptDesktopEnv} from '../store/sidecar-env.ts';
import {HEARTBEAT_MS, waitForExit} from '../store/sidecar.ts';
import {withDeadline} from '../system/deadline.ts';
import {releaseClaim, standing, takeClaim, touchClaim, watchClaim} from './claim.ts';
import {attempt} from './faults.ts';
import {startServices} from './services.ts';

/** Heartbeats with nothing to watch after which the sidecar leaves. */
const IDLE_BEATS = 4;
const STOP_DEADLINE_MS = 5 * SECOND_MS;

/** The sidecar's whole life. Resolves when it should exit: displaced, dismissed, signalled or with nothing to watch. */
export async function runSidecar(signalled: Promise<void>): Promise<void> {
  const taken = takeClaim();
  if (!taken) return;
  // The two must not share a serial port or a connection, nor both decide an alert.
  if (taken.displaced) await waitForExit(taken.displaced.process);
  adoptDesktopEnv();

  const services = startServices();
  let hasSessions = false;
  const feed = watchBoard((board) => {
    hasSessions = board.sessions.length > 0;
    services.update(board);
  });
  const tenure = holdClaim(() => hasSessions || services.isBusy());
  await Promise.race([signalled, tenure.ended]);

  tenure.stop();
  feed.stop();
  await withDeadline(services.stop(), STOP_DEADLINE_MS).finally(releaseClaim);
}

function holdClaim(hasWork: () => boolean): {ended: Promise<void>; stop(): void} {
  let end = () => {};
  const ended = new Promise<void>((resolve) => (end = resolve));
  let idleBeats = 0;
  let watcher = watchClaim(check);
  let recovery: NodeJS.Timeout | undefined;

  function check(): void {
    adoptDesktopEnv();
    const found = standing();
    if (found === 'dismissed' || found === 'replaced') end();
    // Whoever is deleting the state folder gets a moment to finish.
    if (found === 'missing') recovery ??= setTimeout(recover, SECOND_MS);
  }

  function recover(): void {
    recovery = undefined;
    if (!hasWork()) return end();
    attempt('sidecar', takeClaim);
    watcher?.close();
    watcher = watchClaim(check);
    if (standing() === 'replaced') end();
  }

  const heartbeat = setInterval(() => {
    check();
    if (standing() === 'held') attempt('sidecar', touchClaim);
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
