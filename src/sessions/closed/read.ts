import type {ClosedSession, EndedRun} from '../../core/closed-session.ts';
import {isSameJson} from '../../core/json.ts';
import type {AgentSession} from '../../core/session.ts';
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
  const added = toNewEntries(stored, runs, {nowMs, bootedAtMs: bootedAtMs()});
  // A live reader notices late that a process has ended, so this asks the system itself.
  const isRunning = (id: string) =>
    live.some(
      (session) =>
        toClosedId(session) === id && session.pid !== null && livenessOf(processRef(session.pid)) === 'alive',
    );
  const endedIds = new Set(runs.map(toClosedId));
  const resumed = stored.filter(({id, details}) => details && !endedIds.has(id) && isRunning(id));

  function update(entries: ClosedEntry[]): ClosedEntry[] {
    return mergeEntries(entries, added, nowMs).map((entry) => {
      // Another process may have stored a later run since this pass saw the session running.
      const isResumed = resumed.some(({id, runAtMs}) => id === entry.id && runAtMs === entry.runAtMs);
      if (isResumed) return {...entry, details: null};
      return settings.privacy === 'strict' ? withoutTitle(entry) : entry;
    });
  }

  const entries = update(stored);
  for (const entry of entries)
    if (entry.details) reader.wakeAt(isWaiting(entry, nowMs) ? entry.listedAtMs : expiresAtMs(entry));
  const liveIds = new Set(live.map(toClosedId));
  return {
    closed: toClosedSessions(entries.filter((entry) => !liveIds.has(entry.id) && !isWaiting(entry, nowMs))),
    cleanups: [
      ...(isSameJson(entries, stored) ? [] : [() => updateEntries(update)]),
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
