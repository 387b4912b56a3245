// Files that people also edit, link into a dotfiles repository or share with other programs.
import {isUtf8} from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import {codeOf, messageOf, UserError} from '../core/errors.ts';
import {makeFolder, removeFile, replaceFile, unlessMissing, writeFile} from './files.ts';
import {inheritOwner} from './owner.ts';
import {renameWithRetry} from './windows/rename.ts';

const ATTEMPTS = 5;

/** A file's text, or undefined when it is not there. Refuses what it could not write back byte for byte. */
export function readUserFile(file: string, maxBytes: number): string | undefined {
  const stats = unlessMissing(() => fs.statSync(file));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UserError(`${file}: it is not a regular file.`);
  if (stats.size > maxBytes) throw new UserError(`${file}: it is larger than ${maxBytes / 2 ** 20} MiB.`);
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UserError(`${file}: it must be saved as UTF-8.`);
  return bytes.toString();
}

/**
 * Rewrites a file as `edit` says, where undefined stands for no file. Links, mode and owner stay. When another program
 * writes meanwhile, `edit` runs again on what that wrote.
 */
export function editUserFile(
  file: string,
  maxBytes: number,
  edit: (text: string | undefined) => string | undefined,
): void {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = readUserFile(file, maxBytes);
    const after = edit(before);
    if (after === before) return;
    const isUntouched = () => readUserFile(file, maxBytes) === before;
    if (commit(resolveRealPath(file), after, isUntouched)) return;
  }
  throw new UserError(`${file}: another program keeps changing it.`);
}

/** Throws when the file is there and not meant to be written, as in a Nix store. */
export function checkWritable(file: string): void {
  const stats = unlessMissing(() => fs.statSync(file));
  if (!stats) return;
  // By its mode too: a rename would replace it all the same, and root may write anything.
  if ((stats.mode & 0o222) === 0) throw new UserError(`${file}: it is read-only.`);
  fs.accessSync(file, fs.constants.W_OK);
}

/** The file that a path leads to, whether that exists yet or not. */
export function resolveRealPath(file: string): string {
  const real = unlessMissing(() => fs.realpathSync(file));
  if (real) return real;
  const folder = path.dirname(file);
  if (folder === file) return file;
  const resolved = path.join(resolveRealPath(folder), path.basename(file));
  // A link whose target does not exist yet.
  const target = unlessMissing(() => fs.readlinkSync(resolved));
  return target ? resolveRealPath(path.resolve(path.dirname(resolved), target)) : resolved;
}

function commit(file: string, text: string | undefined, isUntouched: () => boolean): boolean {
  checkWritable(file);
  if (text === undefined) {
    if (!isUntouched()) return false;
    removeFile(file);
    return true;
  }
  const stats = unlessMissing(() => fs.statSync(file));
  const tempFile = `${file}.${process.pid}.draft`;
  makeFolder(path.dirname(file));
  try {
    writeFile(tempFile, text, {mode: 0o600, flush: true});
    if (stats) fs.chmodSync(tempFile, stats.mode);
    else inheritOwner(tempFile);
    if (stats && process.getuid?.() === 0) fs.chownSync(tempFile, stats.uid, stats.gid);
    if (!isUntouched()) return false;
    if ((stats?.nlink ?? 1) > 1 || !tryRename(tempFile, file)) overwrite(file, text);
    return true;
  } finally {
    removeFile(tempFile);
  }
}

/**
 * For a file that a rename would cut off from its other names. A write in place can stop half way, so a copy of the old
 * content lies beside the file until the write has succeeded or been undone.
 */
function overwrite(file: string, text: string): void {
  const before = fs.readFileSync(file);
  const backup = `${file}.${process.pid}.backup`;
  replaceFile(backup, before);
  try {
    writeInPlace(file, Buffer.from(text));
  } catch (error) {
    try {
      writeInPlace(file, before);
    } catch {
      throw new UserError(`${file}: writing it failed (${messageOf(error)}). Copy ${backup} over it.`);
    }
    removeFile(backup);
    throw error;
  }
  removeFile(backup);
}

/** It never empties the file first: a full disk might not give that space back, and a reader would find nothing. */
function writeInPlace(file: string, bytes: Buffer): void {
  // Spaces cover the rest of a longer old text, so that the file is valid before it is cut to size too.
  const padding = Buffer.alloc(Math.max(0, fs.statSync(file).size - bytes.length), ' ');
  fs.writeFileSync(file, Buffer.concat([bytes, padding]), {flag: 'r+', flush: true});
  fs.truncateSync(file, bytes.length);
}

function tryRename(tempFile: string, file: string): boolean {
  try {
    renameWithRetry(tempFile, file);
    return true;
  } catch (error) {
    // A file that is mounted into a container cannot be replaced.
    if (codeOf(error) === 'EBUSY') return false;
    throw error;
  }
}
