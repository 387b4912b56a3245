import {SECOND_MS} from '../core/time.ts';
import {followDesktop} from '../device/desktop/follow.ts';
import {watchBoard} from '../sessions/board.ts';
import {withDeadline} from '../system/timing.ts';
import {becomeSidecar, claimStatus, releaseClaim, takeClaim, touchClaim} from './pidfile.ts';
import {logErrors} from '../store/log.ts';
import {onResumeFromPause} from './pause.ts';
import {startServices} from './services.ts';
import {holdClaim} from './heartbeat.ts';
import {becomeSidecarOnAnyDisk} from './unclaimed.ts';

const STOP_DEADLINE_MS = 5 * SECOND_MS;

/** The sidecar's whole life. Resolves when it should exit: displaced, dismissed, signalled or with nothing to watch. */
export async function runSidecar(signalled: Promise<void>): Promise<void> {
  if (!(await becomeSidecarOnAnyDisk(becomeSidecar, takeClaim))) return;
  let isStopping = false;
  onResumeFromPause(() =>
    logErrors('sidecar', () => {
      const status = claimStatus();
      if (status === 'held') touchClaim();
      // What this process remembers is out of date, so it neither sends nor cleans up.
      else if (status === 'replaced' || !isStopping) process.exit(0);
    }),
  );
  await followDesktop();

  const services = await startServices();
  let hasSessions = false;
  const feed = watchBoard((board) => {
    hasSessions = board.sessions.length > 0;
    services.update(board);
  });
  const heartbeat = holdClaim(() => hasSessions || services.isBusy());
  const wasSignalled = await Promise.race([signalled.then(() => true), heartbeat.ended]);
  // The tints and the status bar now belong to the other sidecar, and cleaning up would remove them.
  if (claimStatus() === 'replaced') return;

  isStopping = true;
  heartbeat.stop();
  feed.stop();
  try {
    await withDeadline(services.stop(), STOP_DEADLINE_MS);
  } finally {
    // A signal may come from a logout that the sessions survive. The claim then makes a board or a hook start another.
    if (!wasSignalled) releaseClaim();
  }
}
