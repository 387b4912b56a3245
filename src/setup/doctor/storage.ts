import {randomBytes} from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Check} from '../../core/check.ts';
import {codeOf} from '../../core/errors.ts';
import {plural, shellQuote} from '../../core/text.ts';
import {configPath, dataPath, statePath} from '../../store/paths.ts';
import {directReader} from '../../store/reader.ts';
import {removeFile, replaceFile} from '../../system/files.ts';

const name = 'Storage';
/** Room for a few requests. A tiny file can fit where a request would not. */
const TEST_BYTES = 256 * 1024;
const {R_OK, W_OK} = fs.constants;

/** Whether there is room in the state folder, and whether this user may use all of bellboard's files. */
export function checkStorage(): Check[] {
  // Before setup, `doctor` must leave no folder behind.
  if (!fs.existsSync(dataPath()) && !fs.existsSync(statePath())) return [];
  const problems = [
    ...checkWriting(),
    ...checkAccess(statePath(), R_OK | W_OK),
    // A tool such as Nix may keep the settings read-only.
    ...checkAccess(configPath(), R_OK),
    ...checkAccess(dataPath(), R_OK | W_OK),
  ];
  return problems.length > 0 ? problems : [{name, level: 'ok', text: `${statePath()} can be written.`}];
}

function checkWriting(): Check[] {
  const file = statePath('write-test');
  try {
    // Random bytes, since a file system may store zeros in no space.
    replaceFile(file, randomBytes(TEST_BYTES));
    removeFile(file);
    return [];
  } catch (error) {
    const code = codeOf(error);
    const isFull = code === 'ENOSPC' || code === 'EDQUOT';
    const cause = isFull
      ? `The disk with ${statePath()} is full`
      : `${statePath()} cannot be written (${String(code)})`;
    const repair = isFull ? 'Free some space on it.' : 'Make it a folder that you can write to.';
    return [{name, level: 'fault', text: `${cause}, so alerts and answers can be lost.`, repair}];
  }
}

function checkAccess(folder: string, mode: number): Check[] {
  const [first, ...rest] = listUnusable(folder, mode);
  if (first === undefined) return [];
  const owner = fs.lstatSync(first, {throwIfNoEntry: false})?.uid;
  const isRoots = owner === 0 && homeOwner() !== 0;
  const files = rest.length > 0 ? `${first} and ${plural(rest.length, 'other file')}` : first;
  const cause = isRoots ? 'A run as root left' : 'You lack the permission to use';
  const command = owner === homeOwner() ? 'chmod -R u+rwX' : `sudo chown -R ${homeOwner()}`;
  const repair = `Run \`${command} ${shellQuote(folder)}\`.`;
  return [{name, level: 'fault', text: `${cause} ${files}, so alerts can be lost.`, repair}];
}

const homeOwner = () => fs.statSync(os.homedir(), {throwIfNoEntry: false})?.uid;

/** The files and folders at and below `file` that the user may not use. It follows no link but `file` itself. */
function listUnusable(file: string, mode: number, stat = fs.statSync): string[] {
  try {
    const stats = stat(file);
    if (stats.isSymbolicLink()) return [];
    fs.accessSync(file, mode);
    // Root may use everything, so under `sudo` only the owner shows what the user cannot use.
    if (process.getuid?.() === 0 && mode & W_OK && stats.uid === 0 && homeOwner() !== 0) return [file];
    if (!stats.isDirectory()) return [];
    return directReader.list(file).flatMap((each) => listUnusable(path.join(file, each), mode, fs.lstatSync));
  } catch (error) {
    return codeOf(error) === 'EACCES' ? [file] : [];
  }
}
