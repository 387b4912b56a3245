// Looks at paths that an agent names. They may be anything, so nothing here blocks, throws or reads without a limit.
import fs from 'node:fs';
import path from 'node:path';
import {unlessMissing} from './files.ts';

/** Linux gives up after as many links. */
const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const SEPARATOR = process.platform === 'win32' ? /[\\/]/ : '/';

/** `special` is a folder, a pipe, a socket or a device. */
export type FileContent =
  | {kind: 'text'; text: string}
  | {kind: 'binary' | 'large'; bytes: number}
  | {kind: 'missing' | 'special' | 'unreadable'};

/** The text of a regular file of at most `maxBytes`, or else what is at that path. */
export function inspectFile(file: string, maxBytes: number): FileContent {
  try {
    // Merely opening a device can have an effect, so the kind is checked first.
    const stats = unlessMissing(() => fs.statSync(file));
    if (!stats) return {kind: 'missing'};
    if (!stats.isFile()) return {kind: 'special'};
    if (stats.size > maxBytes) return {kind: 'large', bytes: stats.size};
    const bytes = readStart(file, stats.size);
    return bytes.includes(0) ? {kind: 'binary', bytes: stats.size} : {kind: 'text', text: bytes.toString()};
  } catch {
    return {kind: 'unreadable'};
  }
}

function readStart(file: string, size: number): Buffer {
  // The file may have become a pipe since it was checked.
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const buffer = Buffer.alloc(size);
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, size, 0));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Where an absolute path leads once every symbolic link in it is followed. Unlike `realpath`, it need not exist. */
export function followLinks(file: string): string {
  if (file.length > MAX_PATH_LENGTH) return path.resolve(file);
  let [resolved, pending] = splitPath(file);
  for (let links = 0; pending.length > 0;) {
    const next = path.join(resolved, pending.shift() ?? '');
    const target = links < MAX_LINKS ? readLink(next) : undefined;
    if (target === undefined) {
      resolved = next;
    } else {
      const [root, names] = splitPath(target);
      [resolved, pending] = [root || resolved, [...names, ...pending]];
      links++;
    }
  }
  return resolved;
}

function splitPath(file: string): [root: string, names: string[]] {
  const {root} = path.parse(file);
  return [root, file.slice(root.length).split(SEPARATOR).filter(Boolean)];
}

function readLink(file: string): string | undefined {
  try {
    return fs.lstatSync(file, {throwIfNoEntry: false})?.isSymbolicLink() ? fs.readlinkSync(file) : undefined;
  } catch {
    return undefined;
  }
}
