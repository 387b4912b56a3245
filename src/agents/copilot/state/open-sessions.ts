// Finds the open sessions without looking into the folders of old ones.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../../../core/errors.ts';
import {isObject} from '../../../core/json.ts';
import {directReader, type Reader} from '../../../store/reader.ts';
import {asObject, asText, sessionFolder} from '../files.ts';
import {type CopilotProcess, listLiveLocks, listLiveLogs, LOCK_NAME, readShownSessions} from './processes.ts';

/** Entries of closed terminals pile up, so only this many of the newest are checked for a lock. */
const MAX_CHECKED_ENTRIES = 100;

/** An entry of `open-sessions-state.json`. It stays when the terminal is closed or killed, and goes on `/exit`. */
export interface Entry {
  openedAtMs: number;
  refreshedAtMs: number;
  /** A turn runs, waits for a person, or waits for background work. */
  isWorking: boolean;
  /** Its folder had a lock when the entry last changed. */
  wasLocked: boolean;
}

export interface OpenSession {
  id: string;
  configDir: string;
  owner: CopilotProcess;
  openedAtMs: number;
  /** A resumed or forked session has no lock, and writes no events, until its first prompt. */
  isLocked: boolean;
  entry: Entry | undefined;
  /** When the user switched to another session of this terminal. Infinity while it is in front. */
  leftAtMs: number;
}

export const entriesFile = (configDir: string): string => path.join(configDir, 'open-sessions-state.json');

export function readEntries(configDir: string, reader: Reader): Map<string, Entry> {
  return reader.read(entriesFile(configDir), loadEntries) ?? new Map();
}

function loadEntries(file: string, previous: Map<string, Entry> | undefined) {
  const text = fs.readFileSync(file, 'utf8');
  const all: unknown = bestEffort(() => JSON.parse(text));
  if (!isObject(all)) return previous;
  const entries = Object.entries(all).flatMap(([id, value]): [string, Entry][] => {
    const {openedAt, refreshedAt, working} = asObject(value);
    const [openedAtMs, refreshedAtMs] = [Date.parse(asText(openedAt)), Date.parse(asText(refreshedAt))];
    const isValid = /^[\w-]{1,100}$/.test(id) && openedAtMs > 0 && refreshedAtMs > 0;
    return isValid ? [[id, {openedAtMs, refreshedAtMs, isWorking: working === true, wasLocked: false}]] : [];
  });
  entries.sort(([, a], [, b]) => b.refreshedAtMs - a.refreshedAtMs);
  for (const [index, [id, entry]] of entries.entries()) {
    const known = previous?.get(id);
    const folder = sessionFolder(path.dirname(file), id);
    if (known?.refreshedAtMs === entry.refreshedAtMs) entry.wasLocked = known.wasLocked;
    else if (index < MAX_CHECKED_ENTRIES)
      entry.wasLocked = directReader.list(folder).some((name) => LOCK_NAME.test(name));
  }
  return new Map(entries);
}

/** The sessions that people have open, and the pids of the headless runs. */
export function findOpenSessions(
  configDir: string,
  reader: Reader,
): {open: OpenSession[]; headless: number[]} {
  const logs = listLiveLogs(configDir, reader);
  const entries = readEntries(configDir, reader);
  const terminals = logs
    .filter(({owner}) => owner.mode === 'terminal')
    .map(({file, owner, createdAtMs}) => ({owner, createdAtMs, shown: readShownSessions(file, reader)}));
  // A process may keep no log here, and the list of entries may lack a session, so neither is enough alone.
  const ids = new Set(
    terminals.flatMap(({shown}) =>
      [...shown.keys()].filter((id) => shown.get(id) === Infinity || entries.has(id)),
    ),
  );
  for (const [id, {wasLocked}] of entries) if (wasLocked) ids.add(id);

  const open = [...ids].flatMap((id): OpenSession[] => {
    const locks = listLiveLocks(sessionFolder(configDir, id), reader);
    const lock = locks.find(({owner}) => owner.mode !== 'headless');
    const holder = lock ?? terminals.find(({shown}) => shown.get(id) === Infinity);
    if (!holder) return [];
    const entry = entries.get(id);
    const {owner, createdAtMs} = holder;
    const openedAtMs = Math.min(entry?.openedAtMs ?? createdAtMs, lock?.createdAtMs ?? Infinity);
    const shown = terminals.find((each) => each.owner.ref.pid === owner.ref.pid)?.shown;
    const leftAtMs = shown?.get(id) ?? Number.NaN;
    return [{id, configDir, owner, openedAtMs: Math.floor(openedAtMs), isLocked: !!lock, entry, leftAtMs}];
  });
  for (const session of open)
    if (Number.isNaN(session.leftAtMs)) session.leftAtMs = guessLeftAt(session, open);
  return {open, headless: logs.flatMap(({owner}) => (owner.mode === 'headless' ? owner.ref.pid : []))};
}

/** Where the log does not say, the user left a session when the same terminal opened the next one. */
function guessLeftAt({owner, openedAtMs}: OpenSession, all: OpenSession[]): number {
  const later = all.filter((other) => other.owner.ref.pid === owner.ref.pid && other.openedAtMs > openedAtMs);
  return owner.mode === 'terminal' ? Math.min(...later.map((other) => other.openedAtMs)) : Infinity;
}
