import fs from 'node:fs';
import path from 'node:path';
import {codeOf} from '../core/errors.ts';
import {inheritOwner} from './owner.ts';
import {renameWithRetry} from './windows/rename.ts';

/** Runs a file operation, and gives undefined when the path is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** A file's text, or undefined when it is not there. */
export function readText(file: string): string | undefined {
  return unlessMissing(() => fs.readFileSync(file, 'utf8'));
}

/** The names in a folder; none when it is not there. */
export function listFolder(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}

/** Makes a folder that only the user can enter, with its parents. */
export function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  // Node's `recursive` option would report a full or read-only disk as ENOENT.
  if (path.dirname(folder) !== folder) makeFolder(path.dirname(folder));
  try {
    fs.mkdirSync(folder, {mode: 0o700});
    inheritOwner(folder);
  } catch (error) {
    // Another process may have made it first.
    if (!fs.existsSync(folder)) throw explainWriteError(error, folder);
  }
}

/** Removes a file, if it is there. */
export function removeFile(file: string): void {
  try {
    unlessMissing(() => fs.unlinkSync(file));
  } catch (error) {
    throw explainWriteError(error, file);
  }
}

/** Like `fs.writeFileSync`, with a message that the user can act on. */
export function writeFile(file: string, content: string | Uint8Array, options: fs.WriteFileOptions): void {
  try {
    fs.writeFileSync(file, content, options);
  } catch (error) {
    throw explainWriteError(error, file);
  }
}

/** Replaces Node's message by the place, the cause and the remedy. The error keeps its code. */
function explainWriteError(error: unknown, file: string): unknown {
  const folder = path.dirname(file);
  const diskIsFull = `The disk with ${folder} is full. Free some space on it.`;
  const messages: Record<string, string> = {
    ENOSPC: diskIsFull,
    EDQUOT: diskIsFull,
    EROFS: `The disk with ${folder} is read-only. Make it writable.`,
    EACCES: `You lack the permission to write to ${folder}. Change its owner or mode.`,
    ENOTDIR: `${folder} is not a folder. Move it away.`,
    // Only `makeFolder` gets this code, for a name that exists but leads nowhere.
    EEXIST: `${file} is a broken link. Restore its target, or remove the link.`,
  };
  if (error instanceof Error) error.message = messages[String(codeOf(error))] ?? error.message;
  return error;
}

/** Replaces a file in one step, so that no reader sees a part of it. */
export function replaceFile(file: string, content: string | Uint8Array, mode = 0o600): void {
  moveIntoPlace(file, content, mode, renameWithRetry);
}

/** Creates a complete file unless it exists. Of several processes that try at once, exactly one gets true. */
export function createExclusive(file: string, content: string): boolean {
  return moveIntoPlace(file, content, 0o600, (tempFile) => {
    try {
      fs.linkSync(tempFile, file);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    } finally {
      removeFile(tempFile);
    }
  });
}

function moveIntoPlace<T>(
  file: string,
  content: string | Uint8Array,
  mode: number,
  move: (tempFile: string, file: string) => T,
): T {
  // Cleanups find temporary files by the `.draft` ending.
  const tempFile = `${file}.${process.pid}.draft`;
  function attempt(): T {
    makeFolder(path.dirname(file));
    try {
      writeFile(tempFile, content, {mode});
      inheritOwner(tempFile);
      return move(tempFile, file);
    } catch (error) {
      removeFile(tempFile);
      throw error;
    }
  }
  try {
    return attempt();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    // A cleanup in another pid namespace cannot see this process, and may have removed its temporary file.
    return attempt();
  }
}
