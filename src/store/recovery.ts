// Keeps the state folder usable on a full disk, and after a run as root left files in it.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort, codeOf} from '../core/errors.ts';
import {listFolder, removeFile} from '../system/files.ts';
import {isWithin} from '../system/folder-watch.ts';
import {log} from './log.ts';
import {statePath} from './paths.ts';

/** Ends the name of a folder that `moveAsideRootFile` has renamed. */
export const MOVED_ASIDE = '.owned-by-root';

/** Holds files whose only purpose is to be deleted when the disk is full. */
export const reserveFolder = (): string => statePath('reserve');

/** Runs an operation on a file in the state folder, and runs it again after each obstacle that could be removed. */
export function withRecovery<T>(file: string, operation: () => T): T {
  for (;;) {
    try {
      return operation();
    } catch (error) {
      if (!bestEffort(() => removeObstacle(file, codeOf(error)))) throw error;
    }
  }
}

function removeObstacle(file: string, code: unknown): boolean {
  if (!isWithin(file, statePath())) return false;
  if (code === 'EACCES') return moveAsideRootFile(file);
  // The reserve is for alerts and answers. The usage history catches up from the transcripts later.
  return (code === 'ENOSPC' || code === 'EDQUOT') && !isWithin(file, statePath('usage')) && useReserve();
}

/** Frees one small file at a time, so that whatever filled the disk cannot take the whole reserve at once. */
function useReserve(): boolean {
  const [name] = listFolder(reserveFolder());
  if (name !== undefined) removeFile(path.join(reserveFolder(), name));
  return name !== undefined;
}

/**
 * Gets rid of the first of root's files or folders on the way from the state folder to `file` that this user may not
 * use. A file is deleted. A folder is renamed, as only root can empty it. False when there is none.
 */
export function moveAsideRootFile(file: string): boolean {
  if (file !== statePath() && moveAsideRootFile(path.dirname(file))) return true;
  const stats = fs.lstatSync(file, {throwIfNoEntry: false});
  if (stats?.uid !== 0 || stats.isSymbolicLink() || isUsable(file)) return false;
  // The usage history cannot be rebuilt, so it waits until the user changes its owner.
  if (file === statePath('usage') || isWithin(file, statePath('usage', 'days'))) return false;
  if (stats.isDirectory()) {
    const movedTo = `${file}.${Date.now()}${MOVED_ASIDE}`;
    fs.renameSync(file, movedTo);
    const advice =
      file === statePath() ? 'which contains your usage history so far' : 'which you can delete with sudo';
    log('fault', `A run as root left ${file}. It was renamed to ${movedTo}, ${advice}.`);
    return true;
  }
  removeFile(file);
  return true;
}

/** Whether this user has the permission to read and write it. */
export function isUsable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.R_OK | fs.constants.W_OK);
    return true;
  } catch (error) {
    return codeOf(error) !== 'EACCES';
  }
}
