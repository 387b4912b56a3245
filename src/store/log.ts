import fs from 'node:fs';
import * as z from 'zod/mini';
import {codeOf, messageOf, bestEffort} from '../core/errors.ts';
import {parseJson} from '../core/json.ts';
import type {LogEntry} from '../core/log-entry.ts';
import {cleanLine} from '../core/text.ts';
import {HOUR_MS, MINUTE_MS} from '../core/time.ts';
import {makeFolder, readText} from '../system/files.ts';
import {inheritOwner} from '../system/owner.ts';
import {statePath} from './paths.ts';

const MAX_BYTES = 256 * 1024;
const MAX_TEXT_LENGTH = 500;

const entrySchema = z.lazy(() =>
  z.object({
    atMs: z.number(),
    kind: z.enum(['alert', 'silence', 'answer', 'fault']),
    session: z.nullable(z.string()),
    text: z.string(),
  }),
);

const logFiles = () => [statePath('log.old.jsonl'), statePath('log.jsonl')] as const;

/** Adds a line to the bounded log. It never throws: a full disk must not stop what is being logged. */
export function log(kind: LogEntry['kind'], text: string, session: string | null = null): void {
  const [older, current] = logFiles();
  const entry: LogEntry = {atMs: Date.now(), kind, session, text: cleanLine(text, MAX_TEXT_LENGTH)};
  // A failure here cannot be reported anywhere.
  bestEffort(() => {
    makeFolder(statePath());
    const {size = 0, uid} = fs.statSync(current, {throwIfNoEntry: false}) ?? {};
    // Only root can append to a log that a run as root has left.
    const isDue = size > MAX_BYTES || (uid === 0 && process.getuid?.());
    // Windows refuses the rename while the log is being read. The next line tries again.
    if (isDue) bestEffort(() => fs.renameSync(current, older));
    fs.appendFileSync(current, `${JSON.stringify(entry)}\n`, {mode: 0o600});
    inheritOwner(current);
  });
}

const logged = new Set<string>();

/** Logs a text unless the log has it from the last hour, so that a lasting fault cannot push everything else out. */
export function logOnce(kind: LogEntry['kind'], text: string): void {
  if (logged.has(text)) return;
  // If the log cannot be read, the next call tries again.
  bestEffort(() => {
    // A reader must not create the state folder.
    if (!fs.existsSync(statePath())) return;
    const line = cleanLine(text, MAX_TEXT_LENGTH);
    const isLogged = (entry: LogEntry) => entry.text === line && Date.now() - entry.atMs < HOUR_MS;
    if (!readLog().some(isLogged)) log(kind, text);
    logged.add(text);
  });
}

/** The whole log, the oldest first. */
export function readLog(): LogEntry[] {
  return logFiles().flatMap(loadEntries);
}

function loadEntries(file: string): LogEntry[] {
  try {
    return (readText(file) ?? '').split('\n').flatMap((line) => parseJson(line, entrySchema) ?? []);
  } catch (error) {
    // A run as root may have left it.
    if (codeOf(error) === 'EACCES') return [];
    throw error;
  }
}

const lastFaults = new Map<string, {text: string; atMs: number}>();

/** Logs an error as `part: message`. The same message is logged at most every ten minutes, so that it cannot fill the log. */
export function logFault(part: string, error: unknown): void {
  const text = `${part}: ${messageOf(error)}`;
  const last = lastFaults.get(part);
  if (last?.text === text && performance.now() - last.atMs < 10 * MINUTE_MS) return;
  lastFaults.set(part, {text, atMs: performance.now()});
  log('fault', text);
}

/** Runs `work`. If it throws, the error is logged under `part`, and the result is undefined. `bestEffort` logs nothing. */
export function logErrors<T>(part: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    logFault(part, error);
    return undefined;
  }
}
