// On a full or read-only disk the sidecar cannot write its claim, and must alert all the same. An empty file, which
// needs no space, then keeps a second sidecar from starting. Its modification time is the heartbeat.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {isSystemError} from '../core/errors.ts';
import {digest} from '../core/text.ts';
import {SECOND_MS} from '../core/time.ts';
import {statePath} from '../store/paths.ts';
import {runningSidecar} from '../store/sidecar.ts';
import {removeFile} from '../system/files.ts';
import {logFault} from './faults.ts';

const BEAT_MS = SECOND_MS;
const TIMEOUT_MS = 10 * SECOND_MS;
const POLL_MS = 100;

/** The second is for a state folder in which not even an empty file can be made. */
const lockFiles = () => [
  statePath('unclaimed-sidecar'),
  path.join(os.tmpdir(), `bellboard-sidecar-${digest(statePath())}`),
];

let isHoldingLock = false;

/** Whether this process is the one sidecar although the claim does not name it. */
export function runsUnclaimed(): boolean {
  return isHoldingLock && !runningSidecar();
}

/** Runs `becomeSidecar`. When that cannot write, this process becomes the sidecar anyway, and retries `takeClaim`. */
export async function becomeSidecarOnAnyDisk(
  becomeSidecar: () => Promise<boolean>,
  takeClaim: () => unknown,
): Promise<boolean> {
  for (const file of lockFiles()) if (await isHeldByAnother(file)) return false;
  try {
    return await becomeSidecar();
  } catch (error) {
    if (!isSystemError(error) || runningSidecar()) throw error;
    logFault('sidecar', error);
    for (const file of lockFiles()) {
      if (tryLockFile(file, takeClaim)) return true;
      if (statOwnFile(file)) return false;
    }
    throw error;
  }
}

/** Anyone can make a file of that name in the temporary folder, and must not stop this user's alerts by it. */
function statOwnFile(file: string): fs.Stats | undefined {
  const stats = fs.existsSync(file) ? fs.lstatSync(file, {throwIfNoEntry: false}) : undefined;
  return stats?.uid === (process.getuid?.() ?? 0) ? stats : undefined;
}

/** Waits for the holder's next heartbeat. When none comes, it removes the file. */
async function isHeldByAnother(file: string): Promise<boolean> {
  const first = statOwnFile(file);
  if (!first) return false;
  // An old heartbeat gets a short wait too, as the machine may have just woken.
  const timeoutMs = Math.abs(Date.now() - first.mtimeMs) < TIMEOUT_MS ? TIMEOUT_MS : 2 * BEAT_MS;
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs += POLL_MS) {
    await pause(POLL_MS);
    const current = statOwnFile(file);
    if (!current) return false;
    if (current.mtimeMs !== first.mtimeMs) return true;
  }
  removeFile(file);
  return false;
}

function tryLockFile(file: string, takeClaim: () => unknown): boolean {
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
    // Another sidecar took this one for dead, and is at work now.
    if (fs.fstatSync(fd).nlink === 0) process.exit(0);
    fs.futimesSync(fd, new Date(), new Date());
    try {
      takeClaim();
    } catch {
      // The disk is still full.
      return;
    }
    release();
  }, BEAT_MS);
  process.on('exit', release);
  return true;
}
