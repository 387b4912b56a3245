import {SECOND_MS} from '../core/time.ts';
import {watchBoard} from '../feed/feed.ts';
import {adoptDesktopEnv} from '../store/sidecar-env.ts';
import {waitForExit} from '../store/sidecar.ts';
import {withDeadline} from '../system/deadline.ts';
import {releaseClaim, takeClaim} from './claim.ts';
import {startServices} from './services.ts';
import {holdClaim} from './tenure.ts';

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
