import {isInFuture} from '../../../core/time.ts';
import {bootedAtMs} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {findLockOwner, isLockAbandoned, listLocks, type ThreadLock} from './locks.ts';
import {
  type PendingRequest,
  requestFiles,
  eventFiles,
  type HookEvents,
  type CodexProcess,
  type ThreadSnapshot,
  snapshotFiles,
} from './records.ts';
import {findLatestRollout, findRollout, isHelperSource, readHeader} from '../rollout/file.ts';

/** One conversation that Codex has open, with everything that we have stored about it. */
export interface Thread {
  id: string;
  configDir: string;
  codex: CodexProcess;
  /** When Codex opened the thread, or 0. Older records belong to an earlier run. */
  openedAtMs: number;
  rollout: string | null;
  events: HookEvents;
  requests: PendingRequest[];
  snapshot: ThreadSnapshot | undefined;
  /** The sidecar is connected to the daemon, so `snapshot` is current. */
  isConnected: boolean;
  /** The daemon has died, and its terminal is still there. */
  isOrphaned: boolean;
}

/** A thread that a person or a script started, with the subagents that work for it. */
export interface ThreadTree extends Thread {
  subagents: Thread[];
}

interface ThreadRecords {
  lock: ThreadLock | undefined;
  events: HookEvents | undefined;
  snapshot: ThreadSnapshot | undefined;
  requests: PendingRequest[];
}

/** The open threads, and cleanups for the records of closed threads. */
export function findThreadTrees(context: ReadContext): {trees: ThreadTree[]; cleanups: (() => void)[]} {
  const records = readThreadRecords(context);
  const trees = new Map<string, ThreadTree>();
  const others: [string, ThreadRecords][] = [];
  const cleanups: (() => void)[] = [];
  for (const [id, own] of records) {
    const thread = openThread(id, own, context);
    if (thread && findRootId(id, own, context) === id) trees.set(id, {...thread, subagents: []});
    else others.push([id, own]);
  }
  for (const [id, own] of others) {
    const tree = trees.get(findRootId(id, own, context) ?? '');
    if (tree) tree.subagents.push(toSubagent(tree, id, own, context));
    else cleanups.push(...findCleanups(id, own, context));
  }
  return {trees: [...trees.values()], cleanups};
}

function readThreadRecords({reader}: ReadContext): Map<string, ThreadRecords> {
  const events = eventFiles.readAll(reader);
  const snapshots = snapshotFiles.readAll(reader);
  const requests = new Map<string, PendingRequest[]>();
  for (const pending of requestFiles.readAll(reader).values())
    requests.set(pending.threadId, [...(requests.get(pending.threadId) ?? []), pending]);
  const reportedDirs = [...events.values()].flatMap(({origin}) => origin?.home ?? []);
  const configDirs = [...listConfigDirs(reader), ...reportedDirs];
  // The locks are listed last, so that a thread that has just opened never has records without a lock.
  const locks = listLocks([...new Set(configDirs)], reader);
  const ids = new Set([...events.keys(), ...snapshots.keys(), ...requests.keys(), ...locks.keys()]);
  const records = new Map<string, ThreadRecords>();
  for (const id of ids) {
    const own = {lock: locks.get(id), events: events.get(id), snapshot: snapshots.get(id)};
    records.set(id, {...own, requests: requests.get(id) ?? []});
  }
  return records;
}

function isSnapshotCurrent(snapshot: ThreadSnapshot | undefined, {reader}: ReadContext): boolean {
  return !!snapshot?.link && reader.liveness(snapshot.link) === 'alive';
}

/** A time from before the clock was set back would put all that happens now into an earlier run. */
function openedAt(lock: ThreadLock | undefined, {nowMs}: ReadContext): number {
  return lock && !isInFuture(lock.openedAtMs, nowMs) ? lock.openedAtMs : 0;
}

function openThread(id: string, records: ThreadRecords, context: ReadContext): Thread | undefined {
  const {lock, requests} = records;
  const openedAtMs = openedAt(lock, context);
  const isConnected = isSnapshotCurrent(records.snapshot, context);
  const endedAtMs = records.events?.end?.atMs ?? 0;
  const reportedAtMs = records.events?.origin?.atMs ?? 0;
  // A resumed thread keeps its id, so records from before `openedAtMs` are ignored.
  const events = (reportedAtMs >= openedAtMs && reportedAtMs > endedAtMs && records.events) || {};
  const snapshot =
    isConnected || (records.snapshot?.foundAtMs ?? 0) >= openedAtMs ? records.snapshot : undefined;
  const {origin} = events;
  if (endedAtMs > Math.max(openedAtMs, reportedAtMs, snapshot?.foundAtMs ?? 0)) return undefined;

  const configDir = snapshot?.home ?? origin?.home ?? lock?.configDir;
  const codex: CodexProcess | undefined = snapshot
    ? {process: snapshot.daemon, mode: 'daemon'}
    : (origin?.host ?? (lock && findLockOwner(lock, context)));
  if (configDir === undefined || !codex) return undefined;

  const liveness = codex.process && context.reader.liveness(codex.process);
  const terminal = snapshot?.terminal?.process;
  const isOrphaned = liveness === 'dead' && !!terminal && context.reader.liveness(terminal) === 'alive';
  const isHeld = isConnected || lock !== undefined || origin?.locked === false;
  // We cannot tell whether a process in a container is alive, but it cannot have survived a reboot.
  const runs = liveness === 'alive' || (liveness !== 'dead' && reportedAtMs > bootedAtMs());
  if (!isOrphaned && !(isHeld && runs)) return undefined;
  if (!codex.process && lock && isLockAbandoned(lock, context.reader)) return undefined;

  const rollout = findLatestRollout(
    configDir,
    id,
    snapshot?.rollout ?? origin?.rollout ?? null,
    context.reader,
  );
  return {
    id,
    configDir,
    codex,
    openedAtMs,
    rollout,
    events,
    requests,
    snapshot,
    isConnected: isConnected && !isOrphaned,
    isOrphaned,
  };
}

/** Undefined for a helper that belongs to no session. */
function findRootId(id: string, records: ThreadRecords, {reader}: ReadContext): string | undefined {
  const {events, snapshot, requests, lock} = records;
  const known = events ? id : (snapshot?.rootId ?? requests[0]?.rootId);
  if (known !== undefined || !lock) return known;
  const header = readHeader(findRollout(lock.configDir, id, reader), reader);
  if (!isHelperSource(header?.source)) return id;
  return header?.session_id === id ? undefined : header?.session_id;
}

/** A subagent lives in its parent's process. */
function toSubagent(parent: Thread, id: string, records: ThreadRecords, context: ReadContext): Thread {
  const {lock, snapshot, requests} = records;
  const rollout = snapshot?.rollout ?? findRollout(parent.configDir, id, context.reader);
  const openedAtMs = Math.max(openedAt(lock, context), parent.openedAtMs);
  const isConnected = isSnapshotCurrent(snapshot, context);
  return {...parent, id, openedAtMs, rollout, events: {}, requests, snapshot, isConnected};
}

function findCleanups(id: string, records: ThreadRecords, context: ReadContext): (() => void)[] {
  const {lock, events, snapshot, requests} = records;
  // Codex reports the end just before it releases the lock. Without `end`, the locked thread would look open.
  const owner = events?.end && lock && findLockOwner(lock, context)?.process;
  const isClosing =
    isSnapshotCurrent(snapshot, context) || (!!owner && context.reader.liveness(owner) === 'alive');
  if (isClosing) return [];
  return [
    ...(events ? [() => eventFiles.remove(id)] : []),
    ...(snapshot ? [() => snapshotFiles.remove(id)] : []),
    ...requests.map((pending) => () => requestFiles.remove(pending.request.id)),
  ];
}
