import fs from 'node:fs';
import path from 'node:path';
import {codeOf} from '../core/errors.ts';
import {withLock} from '../store/lock.ts';
import {log} from '../store/log.ts';
import {waitUntil} from '../system/timing.ts';
import {
  type Pidfile,
  pidfile,
  isTakeoverPending,
  runningSidecar,
  shouldReplace,
  sidecarHealth,
  TAKEOVER_DELAY_MS,
  lastTakeover,
  waitForExit,
} from '../store/sidecar/lifecycle.ts';
import {build} from '../store/bundles.ts';
import {processRef} from '../system/process/index.ts';
import {holdLock, runsUnclaimed} from './unclaimed.ts';

const self = processRef();

function isMine({process: {pid, start, domain}}: Pidfile): boolean {
  return pid === self.pid && start === self.start && domain === self.domain;
}

/** Makes this process the one sidecar. False when another one is to stay. */
export async function becomeSidecar(): Promise<boolean> {
  const before = sidecarHealth();
  if (before.status === 'unresponsive' && !(await staysUnresponsive(before.claim))) return false;
  const taken = takeClaim();
  if (!taken) return false;
  if (before.status === 'unresponsive')
    log(
      'fault',
      `The sidecar with process id ${before.claim.process.pid} stopped responding, and was replaced.`,
    );
  if (!taken.displaced) return true;
  // The two must not share a serial port or a connection, nor both decide an alert.
  await waitForExit(taken.displaced.process);
  return withClaimLock(() => {
    const status = claimStatus();
    if (status === 'held') writeClaim({isWaiting: false});
    if (status === 'dismissed') releaseClaim();
    return status === 'held' || status === 'missing';
  });
}

/** Every heartbeat is old when the machine has just woken, so the running sidecar gets time to beat again. */
async function staysUnresponsive({dismissed: wasDismissed}: Pidfile): Promise<boolean> {
  if (isTakeoverPending()) return false;
  // The running sidecar watches this folder, so the write also wakes it.
  lastTakeover.write({atMs: Date.now()});
  await waitUntil(() => sidecarHealth().status !== 'unresponsive', TAKEOVER_DELAY_MS);
  lastTakeover.remove();
  // `uninstall` may have run meanwhile.
  const isDismissed = pidfile.peek()?.dismissed === true;
  return (wasDismissed || !isDismissed) && shouldReplace(runningSidecar());
}

/** Takes the claim, unless a sidecar as new as this one runs. The sidecar that it displaces then exits by itself. */
export function takeClaim(): {displaced: Pidfile | undefined} | undefined {
  return withClaimLock(() => {
    const displaced = runningSidecar();
    if (!shouldReplace(displaced)) return undefined;
    writeClaim({isWaiting: displaced !== undefined});
    return claimStatus() === 'held' ? {displaced} : undefined;
  });
}

function withClaimLock<T>(work: () => T): T {
  return withLock(`${pidfile.file()}.lock`, work);
}

function writeClaim({isWaiting}: {isWaiting: boolean}): void {
  pidfile.write({process: self, ...build, dismissed: false, isWaiting});
}

/**
 * What the claim says about this sidecar.
 * - `handing-over`: another sidecar has the claim, and waits for this one to clean up.
 * - `replaced`: another sidecar is already at work.
 * - `missing`: the claim was deleted or damaged, and nobody has taken it since.
 */
export function claimStatus(): 'held' | 'dismissed' | 'handing-over' | 'replaced' | 'missing' {
  if (runsUnclaimed()) return 'held';
  const claim = pidfile.read();
  if (!claim) return 'missing';
  if (!isMine(claim)) return claim.isWaiting ? 'handing-over' : 'replaced';
  return claim.dismissed ? 'dismissed' : 'held';
}

/** Shows that this sidecar still works. */
export function touchClaim(): void {
  if (runsUnclaimed()) return;
  const now = new Date();
  try {
    fs.utimesSync(pidfile.file(), now, now);
  } catch (error) {
    // On a disk that has turned read-only the claim goes stale. Without the lock, a second sidecar would then start.
    if (codeOf(error) !== 'EROFS') throw error;
    if (!holdLock(takeClaim, error)) process.exit(0);
  }
}

/** Gives the claim up, so that the next hook starts a sidecar. */
export function releaseClaim(): void {
  const status = claimStatus();
  if (status === 'held' || status === 'dismissed') pidfile.remove();
}

/** Calls back when the claim or the recorded desktop may have changed. Without events, the heartbeat finds out. */
export function watchClaim(onChange: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(path.dirname(pidfile.file()), onChange).on('error', onChange);
  } catch {
    return undefined;
  }
}
