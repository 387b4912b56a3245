// Records that the sidecar could not write. It goes on with them in memory, and saves them as soon as it can.
import path from 'node:path';
import {messageOf} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {removeFile, replaceFile} from '../system/files.ts';
import {logOnce} from './log.ts';
import {statePath} from './paths.ts';
import {withRecovery} from './recovery.ts';

const RETRY_MS = 2 * SECOND_MS;
/** Other processes write these too, so a late write could undo theirs. */
const SHARED_FOLDERS = new Set(['sidecar', 'sessions', 'requests', 'answers']);

/** The text of each unsaved record, by its file. */
export const unsavedRecords = new Map<string, string>();

/** Each is called with the file of an unsaved record that has changed, since no file event tells of that. */
export const unsavedListeners = new Set<(file: string) => void>();

let keepsFailedWrites = false;
let retry: NodeJS.Timeout | undefined;

/** From now on, a record that this process fails to write is kept in memory, and the write does not throw. */
export function keepFailedWrites(): void {
  keepsFailedWrites = true;
}

/** Replaces a record's file. */
export function saveRecord(file: string, text: string): void {
  try {
    withRecovery(file, () => replaceFile(file, text));
    unsavedRecords.delete(file);
  } catch (error) {
    const [folder = ''] = path.relative(statePath(), file).split(path.sep);
    if (!keepsFailedWrites || SHARED_FOLDERS.has(folder)) throw error;
    logOnce('fault', `The sidecar keeps its records in memory: ${messageOf(error).split(',')[0]}`);
    retry ??= setTimeout(saveAll, RETRY_MS).unref();
    if (unsavedRecords.get(file) === text) return;
    unsavedRecords.set(file, text);
    for (const listener of unsavedListeners) listener(file);
    if (folder === 'live') removeOutdated(file);
  }
}

/** Forgets the unsaved text of a record that is being removed. */
export function dropUnsaved(file: string): void {
  if (unsavedRecords.delete(file)) for (const listener of unsavedListeners) listener(file);
}

function saveAll(): void {
  retry = undefined;
  for (const [file, text] of unsavedRecords) saveRecord(file, text);
}

/** Other processes would take the old file for the present state. */
function removeOutdated(file: string): void {
  try {
    removeFile(file);
  } catch {
    // The disk is read-only.
  }
}
