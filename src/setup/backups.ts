// Backups of the user's files from before our first edit. They are in the data folder, out of any dotfiles repository.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {digest} from '../core/text.ts';
import {dataPath} from '../store/paths.ts';
import {listFolder, readText, replaceFile} from '../system/files.ts';
import {resolveRealPath} from '../system/user-file.ts';

const PARTS = ['hooks', 'statusLine', 'tmux', 'listEntry'] as const;

/** Something that we put into a file of the user's. */
export type InstalledPart = (typeof PARTS)[number];

const manifestSchema = z.object({version: z.literal(1), file: z.string(), parts: z.array(z.enum(PARTS))});

// Several folders of an agent may link to one file.
const backupFolder = (file: string) => dataPath('backups', digest(resolveRealPath(file)));
const originalFile = (file: string) => path.join(backupFolder(file), 'original');
const manifestFile = (folder: string) => path.join(folder, 'origin.json');
const readManifest = (folder: string) => parseJson(readText(manifestFile(folder)) ?? '', manifestSchema);

/** Records that `part` goes into `file`, and saves `text` if this is the first edit. */
export function backUp(file: string, text: string | undefined, part: InstalledPart): void {
  const manifest = readManifest(backupFolder(file));
  if (manifest?.parts.includes(part)) return;
  if (!manifest && text !== undefined) replaceFile(originalFile(file), text);
  const parts = [...(manifest?.parts ?? []), part];
  replaceFile(manifestFile(backupFolder(file)), JSON.stringify({version: 1, file, parts}));
}

/** The text before our first edit; undefined if there was no file, and `fallback` if there is no backup. */
export function readOriginal(file: string, fallback: string): string | undefined {
  return readManifest(backupFolder(file)) ? readText(originalFile(file)) : fallback;
}

export function hasBackup(file: string): boolean {
  return readManifest(backupFolder(file)) !== undefined;
}

export function listFilesWith(part: InstalledPart): string[] {
  return listFolder(dataPath('backups'))
    .map((name) => readManifest(dataPath('backups', name)))
    .flatMap((manifest) => (manifest?.parts.includes(part) ? [manifest.file] : []));
}

/** Call this only when nothing of ours is left in any file. */
export function removeBackups(): void {
  fs.rmSync(dataPath('backups'), {recursive: true, force: true});
}
