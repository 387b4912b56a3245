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
  const first = fs.mkdirSync(folder, {recursive: true, mode: 0o700});
  if (first === undefined) return;
  let made = path.dirname(first);
  for (const name of path.relative(made, folder).split(path.sep))
    inheritOwner((made = path.join(made, name)));
}

/** Removes a file, if it is there. */
export function removeFile(file: string): void {
  unlessMissing(() => fs.unlinkSync(file));
}

/** Like `fs.writeFileSync`, whose own message for a full disk names neither the place nor the remedy. */
export function writeFile(file: string, content: string | Uint8Array, options: fs.WriteFileOptions): void {
  try {
    fs.writeFileSync(file, content, options);
  } catch (error) {
    if (error instanceof Error && (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT'))
      error.message = `The disk with ${path.dirname(file)} is full. Free some space on it.`;
    throw error;
  }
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
