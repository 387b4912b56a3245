import {SIZE_LIMITS} from '../core/size-limits.ts';
import {checkWritable, editUserFile, readUserFile} from '../system/user-file.ts';
import {backUp, originalOf, type Part} from './backups.ts';

/** One edit of a file of the user's. It is worked out anew when it is applied, as the file may have changed. */
export interface Change {
  file: string;
  /** What it does, for people. */
  summary: string;
  /** What it installs. A removal has none. */
  part?: Part;
  /** What is left for the user to do or know afterwards. */
  afterword?: string;
  /** A missing file is an empty text. Throws `UserError` for a text that it cannot edit without loss. */
  edit(text: string, original: string): string;
}

/** The text of a file that setup edits; empty when it is not there. */
export function readTarget(file: string): string {
  return readUserFile(file, SIZE_LIMITS.agentSettingsBytes) ?? '';
}

/** The same, to decide what to offer. A file that cannot be read counts as empty, and is refused only if it is edited. */
export function peekTarget(file: string): string {
  try {
    return readTarget(file);
  } catch {
    return '';
  }
}

/** A change, with the file's text before and after it. */
export interface Preview extends Change {
  before: string;
  after: string;
}

/** Writes nothing. Throws for a text that cannot be edited. */
export function previewChange(change: Change): Preview {
  const before = readTarget(change.file);
  const after = change.edit(before, originalOf(change.file, '{}') ?? '');
  return {...change, before, after};
}

/** Backs the file up, once, and edits it. A file that we made goes with the last thing of ours in it. */
export function applyChange(change: Change): void {
  editUserFile(change.file, SIZE_LIMITS.agentSettingsBytes, (text) => {
    const original = originalOf(change.file, '{}');
    const edited = change.edit(text ?? '', original ?? '');
    if (change.part && edited !== text) {
      checkWritable(change.file);
      backUp(change.file, text, change.part);
    }
    return edited === '' && (text === undefined || original === undefined) ? undefined : edited;
  });
}
