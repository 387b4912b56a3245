// On a full or read-only disk the sidecar cannot write its pidfile, and must alert all the same. An empty file, which
// needs no space, then keeps a second sidecar from starting.
import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {isSystemError} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {logFault} from '../store/log.ts';
import {LOCK_BEAT_MS, lockFiles, statOwnFile} from '../store/sidecar/fallback-lock.ts';
import {runningSidecar} from '../store/sidecar/lifecycle.ts';
import {removeFile} from '../system/files.ts';

const TIMEOUT_MS = 10 * SECOND_MS;
const POLL_MS = 100;

let isHoldingLock = false;

/** Whether this process is the only sidecar although the pidfile does not name it. */
export function runsWithoutPidfile(): boolean {
  return isHoldingLock && !runningSidecar();
}

/** Runs `becomeSidecar`. When that cannot write, this process becomes the sidecar anyway, and retries `takePidfile`. */
export async function becomeSidecarOnAnyDisk(
  becomeSidecar: () => Promise<boolean>,
  takePidfile: () => unknown,
): Promise<boolean> {
  for (const file of lockFiles()) if (await isHeldByAnother(file)) return false;
  try {
    return await becomeSidecar();
  } catch (error) {
    if (!isSystemError(error) || runningSidecar()) throw error;
    logFault('sidecar', error);
    return holdFallbackLock(takePidfile, error);
  }
}

/** Holds a lock file until `takePidfile` works. False when another sidecar has it. Throws `cause` when none can be made. */
export function holdFallbackLock(takePidfile: () => unknown, cause: unknown): boolean {
  if (isHoldingLock) return true;
  for (const file of lockFiles()) {
    if (tryLockFile(file, takePidfile)) return true;
    if (statOwnFile(file)) return false;
  }
  throw cause;
}

/** Waits for the next heartbeat of the lock's owner, and removes the file if none comes. */
async function isHeldByAnother(file: string): Promise<boolean> {
  const first = statOwnFile(file);
  if (!first) return false;
  // An old heartbeat gets a short wait too, as the machine may have just woken.
  const timeoutMs = Math.abs(Date.now() - first.mtimeMs) < TIMEOUT_MS ? TIMEOUT_MS : 2 * LOCK_BEAT_MS;
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs += POLL_MS) {
    await pause(POLL_MS);
    const current = statOwnFile(file);
    if (!current) return false;
    if (current.mtimeMs !== first.mtimeMs) return true;
  }
  removeFile(file);
  return false;
}

function tryLockFile(file: string, takePidfile: () => unknown): boolean {
  let fd: number;
  try {
    fd = fs.openSync(file, 'wx', 0o600);
  } catch {
    return false;
  }
  isHoldingLock = true;

  function release(): void {
    isHoldingLock = false;
    clearInterval(heartbeat);
    process.off('exit', release);
    if (fs.fstatSync(fd).nlink > 0) removeFile(file);
    fs.closeSync(fd);
  }

  const heartbeat = setInterval(() => {
    // `uninstall` has run, or another sidecar found no heartbeat and has taken over.
    if (fs.fstatSync(fd).nlink === 0) process.exit(0);
    fs.futimesSync(fd, new Date(), new Date());
    try {
      takePidfile();
    } catch {
      // The disk is still full.
      return;
    }
    release();
  }, LOCK_BEAT_MS);
  process.on('exit', release);
  return true;
}
