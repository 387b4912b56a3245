import fs from 'node:fs';
import path from 'node:path';
import type {Reader, ReadContext} from '../../../store/reader.ts';
import {listLockOwners, readArguments} from '../../../system/process/index.ts';
import {hostAt} from './process.ts';
import type {Host} from './records.ts';

/** Codex locks one file for each thread that it has open, whether or not it runs our hooks. */
export interface Lock {
  home: string;
  file: string;
  /** Codex makes the file anew each time that it opens the thread. */
  openedAtMs: number;
}

/** A file is made first and locked next, and no event tells of the locking. */
const LOCKING_MS = 100;

const folderOf = (home: string) => path.join(home, 'thread-writer-locks');
const loadTime = (file: string) => Math.floor(fs.statSync(file).mtimeMs);

export const lockFileOf = (home: string, threadId: string): string =>
  path.join(folderOf(home), `${threadId}.lock`);

/** By thread. A killed process leaves its files behind. */
export function listLocks(homes: string[], reader: Reader): Map<string, Lock> {
  const locks = new Map<string, Lock>();
  for (const home of homes) {
    for (const name of reader.list(folderOf(home))) {
      const threadId = /^([\w-]+)\.lock$/.exec(name)?.[1];
      if (threadId === undefined) continue;
      const file = lockFileOf(home, threadId);
      const openedAtMs = reader.read(file, loadTime);
      if (openedAtMs !== undefined) locks.set(threadId, {home, file, openedAtMs});
    }
  }
  return locks;
}

/** The process that holds a lock. Only Linux tells. */
export function holderOf({file, openedAtMs}: Lock, {reader, nowMs}: ReadContext): Host | undefined {
  if (process.platform !== 'linux') return undefined;
  if (Math.abs(nowMs - openedAtMs) >= LOCKING_MS) return reader.read(file, loadHolder);
  reader.wakeAt(openedAtMs + LOCKING_MS);
  return undefined;
}

function loadHolder(file: string): Host | undefined {
  // The program's name settles a clash of inodes between file systems.
  const holder = listLockOwners(file).find((pid) => /codex[^/]*$/.test(readArguments(pid)[0] ?? ''));
  return holder === undefined ? undefined : hostAt(holder);
}
