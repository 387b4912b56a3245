import * as z from 'zod/mini';
import {isSameJson} from '../../core/json.ts';
import {STATES} from '../../core/session.ts';
import {withLock} from '../../store/lock.ts';
import {statePath} from '../../store/paths.ts';
import type {Reader} from '../../store/reader.ts';
import {defineRecords} from '../../store/records.ts';
import {processRefSchema} from '../../system/process/index.ts';
import type {ClosedEntry} from '../model/closed-list.ts';

const FORMAT_VERSION = 1;
const KEY = 'list';
const LOCK_TIMEOUT_MS = 5000;

const entriesSchema = z.lazy(() => {
  const [text, time] = [z.string(), z.number()];
  const details = z.object({
    agent: text,
    conversationId: text,
    configDir: text,
    cwd: text,
    title: z.nullable(text),
    state: z.enum(STATES),
    flags: z.array(text),
  });
  return z.array(
    z.object({id: text, runAtMs: time, listedAtMs: time, closedAtMs: time, details: z.nullable(details)}),
  );
});

/** All entries share one file, so that a week of them costs the board's first frame one read. */
export const closedFiles = defineRecords<ClosedEntry[]>('closed', entriesSchema, FORMAT_VERSION);

/** By closed id: the process that is resuming a conversation, until the session is on the board. */
export const resumeClaims = defineRecords(
  'live/resuming',
  z.lazy(() => z.object({process: processRefSchema, atMs: z.number()})),
);

export function readEntries(reader?: Reader): ClosedEntry[] {
  return closedFiles.read(KEY, reader) ?? [];
}

/** Runs `work` while no other process changes the entries or the claims. */
export function withClosedLock<T>(work: () => T): T {
  return withLock(statePath('closed.lock'), work, LOCK_TIMEOUT_MS);
}

export function updateEntries(change: (entries: ClosedEntry[]) => ClosedEntry[]): void {
  withClosedLock(() => {
    // A read that fails must not pass for an empty list, and only `peek` throws then.
    closedFiles.peek(KEY);
    const entries = readEntries();
    const changed = change(entries);
    if (changed.length === 0) closedFiles.remove(KEY);
    else if (!isSameJson(changed, entries)) closedFiles.write(KEY, changed);
  });
}
