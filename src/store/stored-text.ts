// The files in the state folder that can hold conversation text.
import fs from 'node:fs';
import path from 'node:path';
import {MINUTE_MS} from '../core/time.ts';
import {removeFile} from '../system/files.ts';
import {statePath} from './paths.ts';
import {directReader, loadModifiedAt, type Reader} from './reader.ts';
import type {Records} from './records.ts';
import {isSameJson} from '../core/json.ts';
import type {AgentInfo} from '../core/agent-info.ts';

/** A record that can hold conversation text must live in one of these folders, or in a folder directly below. */
function listTextFolders(agents: AgentInfo[]): string[] {
  return [
    'sessions',
    'requests',
    'answers',
    'replies',
    'closed',
    ...agents.map(({id}) => `live/${id}`),
    'live/hosts',
    'live/tmux',
  ];
}

/** These hold no conversation text, except the names that the user gave to sessions. */
const PATHS_WITH_NAMES = ['log.jsonl', 'log.old.jsonl', 'alerts', 'live/briefs'];

/** Far longer than a write takes. By then the writer's pid may belong to another process. */
const TEMPORARY_FILE_KEPT_MS = MINUTE_MS;

/** Removes or rewrites one file. */
export type Cleanup = () => void;

function listTextFiles(agents: AgentInfo[], reader: Reader): string[] {
  const listFiles = (folder: string): string[] =>
    reader.list(folder).flatMap((name) => {
      const file = `${folder}${path.sep}${name}`;
      // Every file of ours has an extension, and no folder has.
      return name.includes('.') ? file : listFiles(file);
    });
  return listTextFolders(agents).flatMap((folder) => listFiles(statePath(folder)));
}

/** Whether any file may hold conversation text. It only lists folders. */
export function hasStoredText(agents: AgentInfo[]): boolean {
  return listTextFiles(agents, directReader).some((file) => /\.(json|draft)$/.test(file));
}

/** Cleanups for the temporary files of writers that were killed. */
export function findAbandonedWrites(agents: AgentInfo[], reader: Reader): Cleanup[] {
  return listTextFiles(agents, reader).flatMap((file) => {
    const pid = file.endsWith('.draft') && Number(file.split('.').at(-2));
    if (!pid) return [];
    const dueAtMs = (reader.read(file, loadModifiedAt) ?? 0) + TEMPORARY_FILE_KEPT_MS;
    const isAlive = reader.liveness({pid, start: null, domain: null}) === 'alive';
    if (!isAlive || Date.now() >= dueAtMs) return () => removeFile(file);
    reader.wakeAt(dueAtMs);
    return [];
  });
}

/**
 * Cleanups that rewrite each record for which `conceal` gives a new value. They also remove the damaged records, which
 * no longer say whose they are, so that nothing else would ever remove them.
 */
export function findTextToRemove<T>(
  records: Records<T>,
  reader: Reader,
  conceal: (value: T) => T | undefined,
): Cleanup[] {
  function concealIfNeeded(value: T | undefined): T | undefined {
    const concealed = value && conceal(value);
    return concealed && !isSameJson(concealed, value) ? concealed : undefined;
  }

  function rewrite(key: string): void {
    // It may have been changed or removed since the pass read it.
    const concealed = concealIfNeeded(records.read(key));
    try {
      if (concealed) records.write(key, concealed);
    } catch {
      // A full disk must not keep the text.
      records.remove(key);
    }
  }

  const values = records.readAll(reader);
  return records.keys(reader).flatMap((key) => {
    const value = values.get(key);
    if (value === undefined) return () => records.removeIfDamaged(key);
    return concealIfNeeded(value) ? () => rewrite(key) : [];
  });
}

/** Deletes all conversation text and session names, of running sessions too. Gives the paths that could not be deleted. */
export function removeAllStoredText(agents: AgentInfo[]): string[] {
  const files = [
    ...listTextFiles(agents, directReader),
    ...[...listTextFolders(agents), ...PATHS_WITH_NAMES].map((name) => statePath(name)),
  ];
  // Each file goes by itself first, because `rmSync` stops at the first one that it may not delete.
  const kept = files.filter((file) => {
    try {
      fs.rmSync(file, {recursive: true, force: true});
      return false;
    } catch {
      return true;
    }
  });
  return kept.filter((file) => !kept.includes(path.dirname(file)));
}
