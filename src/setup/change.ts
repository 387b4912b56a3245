import {bestEffort} from '../core/errors.ts';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {checkWritable, editUserFile, readUserFile} from '../system/user-file.ts';
import {backUp, readOriginal, type InstalledPart} from './backups.ts';

/** One edit of a user's file. `edit` runs again when the change is applied, because the file may have changed. */
export interface Change {
  file: string;
  /** The description in the plan. */
  summary: string;
  /** Undefined for a removal. */
  part?: InstalledPart;
  /** What is left for the user to do or know afterwards. */
  followUp?: string;
  /** A missing file is an empty text. Throws `UserError` for a text that it cannot edit without loss. */
  edit(text: string, original: string): string;
}

/** The text of a file that setup edits; empty when it is not there. */
export function readConfigText(file: string): string {
  return readUserFile(file, SIZE_LIMITS.agentSettingsBytes) ?? '';
}

/** Like `readConfigText`, but an unreadable file counts as empty. The error is reported only if the file is edited. */
export function peekConfigText(file: string): string {
  return bestEffort(() => readConfigText(file)) ?? '';
}

export interface Preview extends Change {
  before: string;
  after: string;
}

/** Writes nothing. Throws for a text that cannot be edited. */
export function previewChange(change: Change): Preview {
  const before = readConfigText(change.file);
  const after = change.edit(before, readOriginal(change.file, '{}') ?? '');
  return {...change, before, after};
}

/** Backs the file up the first time, and edits it. A file that we created is deleted when it becomes empty. */
export function applyChange(change: Change): void {
  editUserFile(change.file, SIZE_LIMITS.agentSettingsBytes, (text) => {
    const original = readOriginal(change.file, '{}');
    const edited = change.edit(text ?? '', original ?? '');
    if (change.part && edited !== text) {
      checkWritable(change.file);
      backUp(change.file, text, change.part);
    }
    return edited === '' && (text === undefined || original === undefined) ? undefined : edited;
  });
}
