// Each file of the user's as it was before our first edit. They are kept apart from it, out of any dotfiles repository.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {digest} from '../core/text.ts';
import {dataPath} from '../store/paths.ts';
import {listFolder, readText, replaceFile} from '../system/files.ts';
import {resolveRealPath} from '../system/user-file.ts';

const PARTS = ['hooks', 'statusLine', 'tmux'] as const;

/** Something that we put into a file of the user's. */
export type Part = (typeof PARTS)[number];

const noteSchema = z.object({version: z.literal(1), file: z.string(), parts: z.array(z.enum(PARTS))});

// Several folders of an agent may link to one file.
const folderOf = (file: string) => dataPath('backups', digest(resolveRealPath(file)));
const copyOf = (file: string) => path.join(folderOf(file), 'original');
const noteIn = (folder: string) => path.join(folder, 'origin.json');
const readNote = (folder: string) => parseJson(readText(noteIn(folder)) ?? '', noteSchema);

/** Notes that `part` goes into `file`, and keeps `text` if this is the first edit. */
export function backUp(file: string, text: string | undefined, part: Part): void {
  const known = readNote(folderOf(file));
  if (known?.parts.includes(part)) return;
  if (!known && text !== undefined) replaceFile(copyOf(file), text);
  replaceFile(
    noteIn(folderOf(file)),
    JSON.stringify({version: 1, file, parts: [...(known?.parts ?? []), part]}),
  );
}

/** The text before our first edit; undefined when there was no file. Without a backup, `fallback` stands in. */
export function originalOf(file: string, fallback: string): string | undefined {
  return readNote(folderOf(file)) ? readText(copyOf(file)) : fallback;
}

/** The files that setup has put `part` into. */
export function filesWith(part: Part): string[] {
  return listFolder(dataPath('backups'))
    .map((name) => readNote(dataPath('backups', name)))
    .flatMap((note) => (note?.parts.includes(part) ? [note.file] : []));
}

/** Once no file holds anything of ours. The next setup takes new ones. */
export function dropBackups(): void {
  fs.rmSync(dataPath('backups'), {recursive: true, force: true});
}
