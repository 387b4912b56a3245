import fs from 'node:fs';
import {parseJson} from '../core/json.ts';
import {HOUR_MS, SECOND_MS} from '../core/time.ts';
import {createExclusive, readText, removeFile} from '../system/files.ts';
import {pauseSync} from '../system/timing.ts';
import {livenessOf, type ProcessRef, processRef, processRefSchema} from '../system/process/index.ts';
import {withRecovery} from './recovery.ts';

const RETRY_MS = 3;
/** How long a lock can be in use: around the short work of `withLock`, and around any other work, such as a usage scan. */
const MAX_AGE_MS = {short: 15 * SECOND_MS, long: HOUR_MS};

/**
 * Takes the lock at `file` unless a live process holds it, and gives the function that releases it.
 * A dead owner's lock is taken over. On Windows, where a reused pid is not noticed at once, so is one older than `maxAgeMs`.
 */
export function tryLock(file: string, maxAgeMs = MAX_AGE_MS.long): (() => void) | undefined {
  return withRecovery(file, () => takeLock(file, maxAgeMs));
}

function takeLock(file: string, maxAgeMs: number): (() => void) | undefined {
  const self = JSON.stringify(processRef());
  const release = () => {
    if (readText(file) === self) removeFile(file);
  };
  if (createExclusive(file, self)) return release;

  const held = readText(file);
  if (held === undefined || isHeld(file, held, maxAgeMs)) return undefined;
  // Two processes that both found the owner dead must not remove each other's new lock, so removal has a lock of its own.
  const endTakeover = tryLock(`${file}.takeover`, MAX_AGE_MS.short);
  if (!endTakeover) return undefined;
  try {
    if (readText(file) === held) removeFile(file);
    return createExclusive(file, self) ? release : undefined;
  } finally {
    endTakeover();
  }
}

function isHeld(file: string, content: string, maxAgeMs: number): boolean {
  const owner = parseJson(content, processRefSchema);
  const liveness = owner ? livenessOf(owner) : 'dead';
  const readAgeMs = () => Date.now() - (fs.statSync(file, {throwIfNoEntry: false})?.mtimeMs ?? 0);
  if (liveness === 'alive' && process.platform === 'win32') return readAgeMs() < maxAgeMs;
  if (liveness !== 'foreign') return liveness === 'alive';
  // Nothing here can see an owner in another pid namespace, so only its age can free the lock.
  return readAgeMs() < 5000;
}

/** The process that took the lock at `file`. It may have died since. */
export function readLockOwner(file: string): ProcessRef | undefined {
  return parseJson(readText(file) ?? '', processRefSchema);
}

/** Runs short, synchronous work under the lock at `file`. Throws when a live owner keeps it past the deadline. */
export function withLock<T>(file: string, work: () => T, timeoutMs = 20_000): T {
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs += RETRY_MS) {
    const release = tryLock(file, MAX_AGE_MS.short);
    if (release) {
      try {
        return work();
      } finally {
        release();
      }
    }
    pauseSync(RETRY_MS);
  }
  throw new Error(`${file} stayed locked by another process.`);
}
