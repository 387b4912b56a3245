import fs from 'node:fs';
import path from 'node:path';
import {codeOf} from '../core/errors.ts';
import {withLock} from '../store/lock.ts';
import {log} from '../store/log.ts';
import {
  CLAIM,
  type Claim,
  claims,
  isTakeoverPending,
  runningSidecar,
  shouldReplace,
  sidecarHealth,
  TAKEOVER,
  TAKEOVER_DELAY_MS,
  takeovers,
  waitForExit,
  waitUntil,
} from '../store/sidecar.ts';
import {build} from '../system/build.ts';
import {processRef} from '../system/process/process.ts';
import {holdLock, runsUnclaimed} from './unclaimed.ts';

const self = processRef();

function isMine({process: {pid, start, domain}}: Claim): boolean {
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
async function staysUnresponsive({dismissed: wasDismissed}: Claim): Promise<boolean> {
  if (isTakeoverPending()) return false;
  // The running sidecar watches this folder, so the write also wakes it.
  takeovers.write(TAKEOVER, {atMs: Date.now()});
  await waitUntil(() => sidecarHealth().status !== 'unresponsive', TAKEOVER_DELAY_MS);
  takeovers.remove(TAKEOVER);
  // `uninstall` may have run meanwhile.
  const isDismissed = claims.peek(CLAIM)?.dismissed === true;
  return (wasDismissed || !isDismissed) && shouldReplace(runningSidecar());
}

/** Takes the claim, unless a sidecar as new as this one runs. The sidecar that it displaces then exits by itself. */
export function takeClaim(): {displaced: Claim | undefined} | undefined {
  return withClaimLock(() => {
    const displaced = runningSidecar();
    if (!shouldReplace(displaced)) return undefined;
    writeClaim({isWaiting: displaced !== undefined});
    return claimStatus() === 'held' ? {displaced} : undefined;
  });
}

function withClaimLock<T>(work: () => T): T {
  return withLock(`${claims.fileOf(CLAIM)}.lock`, work);
}

function writeClaim({isWaiting}: {isWaiting: boolean}): void {
  claims.write(CLAIM, {process: self, ...build, dismissed: false, isWaiting});
}

/**
 * What the claim says about this sidecar.
 * - `handing-over`: another sidecar has the claim, and waits for this one to clean up.
 * - `replaced`: another sidecar is already at work.
 * - `missing`: the claim was deleted or damaged, and nobody has taken it since.
 */
export function claimStatus(): 'held' | 'dismissed' | 'handing-over' | 'replaced' | 'missing' {
  if (runsUnclaimed()) return 'held';
  const claim = claims.read(CLAIM);
  if (!claim) return 'missing';
  if (!isMine(claim)) return claim.isWaiting ? 'handing-over' : 'replaced';
  return claim.dismissed ? 'dismissed' : 'held';
}

/** Shows that this sidecar still works. */
export function touchClaim(): void {
  if (runsUnclaimed()) return;
  const now = new Date();
  try {
    fs.utimesSync(claims.fileOf(CLAIM), now, now);
  } catch (error) {
    // On a disk that has turned read-only the claim goes stale. Without the lock, a second sidecar would then start.
    if (codeOf(error) !== 'EROFS') throw error;
    if (!holdLock(takeClaim, error)) process.exit(0);
  }
}

/** Gives the claim up, so that the next hook starts a sidecar. */
export function releaseClaim(): void {
  const status = claimStatus();
  if (status === 'held' || status === 'dismissed') claims.remove(CLAIM);
}

/** Calls back when the claim or the recorded desktop may have changed. Without events, the heartbeat finds out. */
export function watchClaim(onChange: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(path.dirname(claims.fileOf(CLAIM)), onChange).on('error', onChange);
  } catch {
    return undefined;
  }
}
