import fs from 'node:fs';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {cleanLine} from '../core/text.ts';
import {makeFolder, readText} from '../system/files.ts';
import {statePath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';

const MAX_BYTES = 256 * 1024;

const entrySchema = z.lazy(() =>
  z.object({
    atMs: z.number(),
    kind: z.enum(['alert', 'silence', 'answer', 'fault']),
    /** The session's label. */
    session: z.nullable(z.string()),
    /** What happened, and why. Never conversation text. */
    text: z.string(),
  }),
);

export type LogEntry = z.infer<typeof entrySchema>;

const logFiles = () => [statePath('log.old.jsonl'), statePath('log.jsonl')] as const;

/** Adds a line to the bounded log. It never throws: a full disk must not stop what is being logged. */
export function log(kind: LogEntry['kind'], text: string, session: string | null = null): void {
  const [older, current] = logFiles();
  const entry: LogEntry = {atMs: Date.now(), kind, session, text: cleanLine(text, 500)};
  try {
    makeFolder(statePath());
    if ((fs.statSync(current, {throwIfNoEntry: false})?.size ?? 0) > MAX_BYTES) fs.renameSync(current, older);
    fs.appendFileSync(current, `${JSON.stringify(entry)}\n`, {mode: 0o600});
  } catch {
    // There is nowhere left to report it.
  }
}

/** The whole log, the oldest first. */
export function readLog(reader: Reader = directReader): LogEntry[] {
  return logFiles().flatMap((file) => reader.read(file, loadEntries) ?? []);
}

function loadEntries(file: string): LogEntry[] {
  return (readText(file) ?? '').split('\n').flatMap((line) => parseJson(line, entrySchema) ?? []);
}
