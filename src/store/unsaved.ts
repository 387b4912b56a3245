// Records that this process could not write. It goes on with them in memory, and saves them as soon as it can.
import path from 'node:path';
import {messageOf, bestEffort} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {removeFile, replaceFile} from '../system/files.ts';
import {logOnce} from './log.ts';
import {statePath} from './paths.ts';
import {withRecovery} from './recovery.ts';

const RETRY_MS = 2 * SECOND_MS;
/** Other processes write these too, so a late write could undo theirs. */
const SHARED_FOLDERS = new Set(['sidecar', 'sessions', 'requests', 'answers', 'closed']);
/** Every process keeps these, since a failed write must not stop a banner or a push. */
const NOTIFICATION_FOLDERS = new Set(['banners', 'pushes']);

/** Stands in `unsavedRecords` for a record whose file could not be removed. */
export const REMOVED = '';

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

/** Replaces a record's file, or removes it when the text is `REMOVED`. */
export function saveRecord(file: string, text: string): void {
  try {
    if (text === REMOVED) removeFile(file);
    else withRecovery(file, () => replaceFile(file, text));
    if (unsavedRecords.delete(file)) for (const listener of unsavedListeners) listener(file);
  } catch (error) {
    const [folder = ''] = path.relative(statePath(), file).split(path.sep);
    const isKept = NOTIFICATION_FOLDERS.has(folder) || (keepsFailedWrites && !SHARED_FOLDERS.has(folder));
    if (!isKept) throw error;
    logOnce('fault', `Records that cannot be saved are kept in memory: ${messageOf(error).split(',')[0]}`);
    retry ??= setTimeout(saveAll, RETRY_MS).unref();
    if (unsavedRecords.get(file) === text) return;
    unsavedRecords.set(file, text);
    for (const listener of unsavedListeners) listener(file);
    // Other processes would take the old file for the present state. On a read-only disk the file stays.
    if (folder === 'live') bestEffort(() => removeFile(file));
  }
}

function saveAll(): void {
  retry = undefined;
  for (const [file, text] of unsavedRecords) saveRecord(file, text);
}
