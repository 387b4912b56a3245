// @bundle sidecar
import {createHook} from 'node:async_hooks';
import {AGENT_INFOS} from '../agents/registry.ts';
import {listAgentsNeedingSidecar} from '../agents/shared/resident-sidecar.ts';
import {SECOND_MS} from '../core/time.ts';
import {followDesktop} from '../device/desktop/follow.ts';
import {watchBoard} from '../sessions/board.ts';
import {logErrors, logFault} from '../store/log.ts';
import {statePath} from '../store/paths.ts';
import {keepFailedWrites} from '../store/unsaved.ts';
import {becomeOwnerOf} from '../system/owner.ts';
import {withDeadline} from '../system/timing.ts';
import {becomeSidecarOnAnyDisk} from './fallback-lock.ts';
import {startSidecarHeartbeat} from './heartbeat.ts';
import {becomeSidecar, pidfileStatus, releasePidfile, takePidfile, touchPidfile} from './pidfile.ts';
import {startServices} from './services.ts';

const STOP_DEADLINE_MS = 5 * SECOND_MS;
/** Longer than the timer of `watchBoard` ever leaves the sidecar idle, and shorter than `TAKEOVER_DELAY_MS`. */
const PAUSE_MS = 3 * SECOND_MS;

/** Resolves when the sidecar should exit: it was replaced, asked to stop or signalled, or has nothing to watch. */
async function runSidecar(signalled: Promise<void>): Promise<void> {
  if (!(await becomeSidecarOnAnyDisk(becomeSidecar, takePidfile))) return;
  let isStopping = false;
  onResumeFromPause(() =>
    logErrors('sidecar', () => {
      const status = pidfileStatus();
      if (status === 'held') touchPidfile();
      // What this process remembers is out of date, so it neither sends nor cleans up.
      else if (status === 'replaced' || !isStopping) process.exit(0);
    }),
  );
  await followDesktop();

  const services = await startServices();
  let hasSessions = false;
  const watcher = watchBoard((board) => {
    hasSessions = board.sessions.length > 0;
    services.update(board);
  });
  const heartbeat = startSidecarHeartbeat(
    () => hasSessions || services.isBusy() || listAgentsNeedingSidecar(AGENT_INFOS).length > 0,
  );
  const wasSignalled = await Promise.race([signalled.then(() => true), heartbeat.ended]);
  // The tints and the status bar now belong to the other sidecar, and cleaning up would remove them.
  if (pidfileStatus() === 'replaced') return;

  isStopping = true;
  heartbeat.stop();
  watcher.stop();
  try {
    await withDeadline(services.stop(), STOP_DEADLINE_MS);
  } finally {
    // A signal may come from a logout that the sessions survive. The pidfile stays,
    // so that a board or a hook starts a new sidecar.
    if (!wasSignalled) releasePidfile();
  }
}

/**
 * Calls `onResume` when this process runs again after it was frozen or the machine slept, before any other callback.
 *
 * A SIGCONT handler would be too late: Node first runs the timers that are overdue and the events that have queued up,
 * and any of them could send an alert. A container's freezer sends no signal at all.
 */
function onResumeFromPause(onResume: () => void): void {
  let lastRanAtMs = Date.now();
  createHook({
    before() {
      const nowMs = Date.now();
      const wasPaused = Math.abs(nowMs - lastRanAtMs) > PAUSE_MS;
      lastRanAtMs = nowMs;
      if (wasPaused) onResume();
    },
  }).enable();
}

// A fault in one callback must not end the alerts of every session.
process.on('uncaughtException', (error) => logFault('sidecar', error));

// A sidecar that root started could not reach the user's desktop, and would run the user's alert command as root.
logErrors('sidecar', () => becomeOwnerOf(statePath()));
keepFailedWrites();

const signalled = new Promise<void>((resolve) => {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve());
});

runSidecar(signalled).then(
  () => process.exit(0),
  (error: unknown) => {
    logFault('sidecar', error);
    process.exit(1);
  },
);
