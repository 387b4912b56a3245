import fs from 'node:fs';
import path from 'node:path';
import {withLock} from '../store/lock.ts';
import {CLAIM, type Claim, claims, runningSidecar, shouldReplace} from '../store/sidecar.ts';
import {build} from '../system/build.ts';
import {processRef} from '../system/process.ts';

const self = processRef();

function isMine({process: {pid, start, domain}}: Claim): boolean {
  return pid === self.pid && start === self.start && domain === self.domain;
}

/** Becomes the one sidecar, unless one as new runs. Gives the one that it displaces, which then leaves by itself. */
export function takeClaim(): {displaced: Claim | undefined} | undefined {
  return withLock(`${claims.fileOf(CLAIM)}.lock`, () => {
    const displaced = runningSidecar();
    if (!shouldReplace(displaced)) return undefined;
    claims.write(CLAIM, {process: self, ...build, dismissed: false});
    return standing() === 'held' ? {displaced} : undefined;
  });
}

/** Where this sidecar stands. `missing`: the claim was deleted or damaged, and nobody has taken it since. */
export function standing(): 'held' | 'dismissed' | 'replaced' | 'missing' {
  const claim = claims.read(CLAIM);
  if (!claim) return 'missing';
  if (!isMine(claim)) return 'replaced';
  return claim.dismissed ? 'dismissed' : 'held';
}

/** Shows that this sidecar still works. */
export function touchClaim(): void {
  const now = new Date();
  fs.utimesSync(claims.fileOf(CLAIM), now, now);
}

/** Gives the claim up, so that the next hook starts a sidecar. */
export function releaseClaim(): void {
  if (standing() !== 'replaced') claims.remove(CLAIM);
}

/** Calls back when the claim or the recorded desktop may have changed. Without events, the heartbeat finds out. */
export function watchClaim(onChange: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(path.dirname(claims.fileOf(CLAIM)), onChange).on('error', onChange);
  } catch {
    return undefined;
  }
}
