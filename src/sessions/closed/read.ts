import type {ClosedSession, EndedRun} from '../../core/closed-session.ts';
import {isSameJson} from '../../core/json.ts';
import type {AgentSession} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {ReadContext} from '../../store/reader.ts';
import {type Cleanup, findTextToRemove} from '../../store/stored-text.ts';
import {bootedAtMs, livenessOf, processRef} from '../../system/process/index.ts';
import {
  type ClosedEntry,
  expiresAtMs,
  isWaiting,
  mergeEntries,
  toClosedId,
  toClosedSessions,
  toNewEntries,
  withoutTitle,
} from '../model/closed-list.ts';
import {closedFiles, readEntries, resumeClaims, updateEntries, withClosedLock} from './records.ts';

const RETRY_MS = 5 * SECOND_MS;

/** The entries that this process could not store, as on a full disk. The files that they were made from may be gone. */
let unsaved: ClosedEntry[] = [];

/** Whether a closed session would be lost if this process ended now. */
export function hasUnsavedEntries(): boolean {
  return unsaved.length > 0;
}

/**
 * The closed sessions: the stored ones, and those that the sources have just found ended. The cleanups store the new
 * ones, so they must run before the sources' own cleanups remove the files of the ended runs.
 */
export function readClosed(
  live: AgentSession[],
  runs: EndedRun[],
  context: ReadContext,
): {closed: ClosedSession[]; cleanups: Cleanup[]} {
  const {reader, nowMs, settings} = context;
  const stored = readEntries(reader);
  const known = [...stored, ...unsaved];
  const added = [...unsaved, ...toNewEntries(known, runs, {nowMs, bootedAtMs: bootedAtMs()})];
  // A live reader notices late that a process has ended, so this asks the system itself.
  const isRunning = (id: string) =>
    live.some(
      (session) =>
        toClosedId(session) === id && session.pid !== null && livenessOf(processRef(session.pid)) === 'alive',
    );
  const endedIds = new Set(runs.map(toClosedId));
  const resumed = known.filter(({id, details}) => details && !endedIds.has(id) && isRunning(id));

  function update(entries: ClosedEntry[]): ClosedEntry[] {
    return mergeEntries(entries, added, nowMs).map((entry) => {
      // Another process may have stored a later run since this pass saw the session running.
      const isResumed = resumed.some(({id, runAtMs}) => id === entry.id && runAtMs === entry.runAtMs);
      if (isResumed) return {...entry, details: null};
      return settings.privacy === 'strict' ? withoutTitle(entry) : entry;
    });
  }

  const entries = update(stored);

  function save(): void {
    try {
      if (!isSameJson(entries, stored)) updateEntries(update);
      unsaved = [];
    } catch {
      unsaved = entries.filter((entry) => added.some(({id}) => id === entry.id));
      reader.wakeAt(nowMs + RETRY_MS);
    }
  }

  for (const entry of entries)
    if (entry.details) reader.wakeAt(isWaiting(entry, nowMs) ? entry.listedAtMs : expiresAtMs(entry));
  const liveIds = new Set(live.map(toClosedId));
  return {
    closed: toClosedSessions(entries.filter((entry) => !liveIds.has(entry.id) && !isWaiting(entry, nowMs))),
    cleanups: [
      save,
      // This removes a damaged list, which may still hold titles.
      ...findTextToRemove(closedFiles, reader, () => undefined),
      ...findFinishedClaims(isRunning, context),
    ],
  };
}

function findFinishedClaims(isRunning: (id: string) => boolean, {reader}: ReadContext): Cleanup[] {
  return [...resumeClaims.readAll(reader)]
    .filter(([id, claim]) => isRunning(id) || reader.liveness(claim.process) === 'dead')
    .map(([id, claim]) => () => {
      withClosedLock(() => isSameJson(resumeClaims.read(id), claim) && resumeClaims.remove(id));
    });
}
