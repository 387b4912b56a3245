import path from 'node:path';
import {loadModifiedAt, type Reader, type ReadContext} from '../../../store/reader.ts';
import {listLockOwners, readArguments} from '../../../system/process/index.ts';
import {isFileInUse} from '../../../system/windows/open-file.ts';
import {readCodexProcess} from './process.ts';
import type {CodexProcess} from './records.ts';

/** Codex locks one file for each thread that it has open, whether or not it runs our hooks. */
export interface ThreadLock {
  configDir: string;
  file: string;
  /** Codex creates the file again each time that it opens the thread. */
  openedAtMs: number;
}

/** Codex locks the file shortly after creating it, and locking causes no file event. */
const LOCKING_MS = 100;

const lockFolder = (configDir: string) => path.join(configDir, 'thread-writer-locks');

export const lockFilePath = (configDir: string, threadId: string): string =>
  path.join(lockFolder(configDir), `${threadId}.lock`);

/** The lock files by thread id. A killed process leaves its files behind. */
export function listLocks(configDirs: string[], reader: Reader): Map<string, ThreadLock> {
  const locks = new Map<string, ThreadLock>();
  for (const configDir of configDirs) {
    for (const name of reader.list(lockFolder(configDir))) {
      const threadId = /^([\w-]+)\.lock$/.exec(name)?.[1];
      if (threadId === undefined) continue;
      const file = lockFilePath(configDir, threadId);
      const openedAtMs = reader.read(file, loadModifiedAt);
      if (openedAtMs !== undefined) locks.set(threadId, {configDir, file, openedAtMs});
    }
  }
  return locks;
}

/** Whether the process that held the lock was killed. Only Windows is asked, because there Codex's pid is not known. */
export function isLockAbandoned({file}: ThreadLock, reader: Reader): boolean {
  return process.platform === 'win32' && !reader.poll(file, isFileInUse);
}

/** The process that holds a lock. Only Linux provides this. */
export function findLockOwner(
  {file, openedAtMs}: ThreadLock,
  {reader, nowMs}: ReadContext,
): CodexProcess | undefined {
  if (process.platform !== 'linux') return undefined;
  if (Math.abs(nowMs - openedAtMs) >= LOCKING_MS) return reader.read(file, loadOwner);
  reader.wakeAt(openedAtMs + LOCKING_MS);
  return undefined;
}

function loadOwner(file: string): CodexProcess | undefined {
  // The program's name settles a clash of inodes between file systems.
  const owner = listLockOwners(file).find((pid) => /codex[^/]*$/.test(readArguments(pid)[0] ?? ''));
  return owner === undefined ? undefined : readCodexProcess(owner);
}
