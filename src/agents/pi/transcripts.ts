import fs from 'node:fs';
import path from 'node:path';
import {directReader} from '../../store/reader.ts';
import {sessionsFolder} from './config-dirs.ts';

/** The folders that hold transcripts by default, one for each working folder. */
export function listTranscriptFolders(configDir: string): string[] {
  const base = sessionsFolder(configDir);
  return directReader.list(base).map((name) => path.join(base, name));
}

/** The transcripts in these folders, by conversation id. Their names are `TIME_ID.jsonl`. */
export function indexTranscripts(folders: string[]): Map<string, string> {
  const files = folders.flatMap((folder) => directReader.list(folder).map((name) => path.join(folder, name)));
  return new Map(files.map((file) => [/^[^_]*_(.+)\.jsonl$/.exec(path.basename(file))?.[1] ?? '', file]));
}

/** At most this many bytes of a file, as text. */
export function readPart(file: string, start: number, length: number): string {
  const fd = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.toString('utf8', 0, fs.readSync(fd, buffer, 0, length, start));
  } finally {
    fs.closeSync(fd);
  }
}
