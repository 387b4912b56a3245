import {SECOND_MS} from '../core/time.ts';
import {refreshDesktop} from '../device/desktop/follow.ts';
import {logErrors} from '../store/log.ts';
import {HEARTBEAT_MS, sidecarHealth} from '../store/sidecar/lifecycle.ts';
import {pidfileStatus, takePidfile, touchPidfile, watchPidfile} from './pidfile.ts';

/** The sidecar exits after this many heartbeats with nothing to watch. */
const IDLE_BEATS = 4;

/** Keeps the pidfile's time fresh. `ended` resolves when the sidecar is replaced, is asked to stop, or is idle. */
export function startSidecarHeartbeat(hasWork: () => boolean): {ended: Promise<void>; stop(): void} {
  let end = () => {};
  const ended = new Promise<void>((resolve) => (end = resolve));
  let idleBeats = 0;
  let watcher = watchPidfile(check);
  let recovery: NodeJS.Timeout | undefined;

  function check(): void {
    const status = pidfileStatus();
    if (status === 'held') void refreshDesktop();
    if (status !== 'held' && status !== 'missing') end();
    // A new sidecar is about to take over, unless it sees a heartbeat.
    if (status === 'held' && sidecarHealth().status === 'unresponsive') logErrors('sidecar', touchPidfile);
    // Whoever is deleting the state folder gets a moment to finish.
    if (status === 'missing') recovery ??= setTimeout(recover, SECOND_MS);
  }

  function recover(): void {
    recovery = undefined;
    if (!hasWork()) return end();
    logErrors('sidecar', takePidfile);
    watcher?.close();
    watcher = watchPidfile(check);
    if (!['held', 'missing'].includes(pidfileStatus())) end();
  }

  const heartbeat = setInterval(() => {
    check();
    if (pidfileStatus() === 'held') logErrors('sidecar', touchPidfile);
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
