import {isInFuture} from '../../../core/time.ts';
import {bootedAtMs} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {holderOf, listLocks, type Lock} from './locks.ts';
import {type Ask, askFiles, factFiles, type Facts, type Host, type Mirror, mirrorFiles} from './records.ts';
import {findRollout, isHelperSource, readHeader} from '../rollout/file.ts';

/** One conversation that Codex has open, with all that we hold on it. */
export interface Thread {
  id: string;
  home: string;
  host: Host;
  /** When Codex opened it, or 0. Whatever is older belongs to an earlier run. */
  openedAtMs: number;
  rollout: string | null;
  facts: Facts;
  asks: Ask[];
  mirror: Mirror | undefined;
  /** The sidecar is connected, so the mirror is current. */
  isLinked: boolean;
  /** The daemon has died, and its terminal is still there. */
  isStranded: boolean;
}

/** A thread that a person or a script started, with the subagents that work for it. */
export interface Family extends Thread {
  subagents: Thread[];
}

interface Traces {
  lock: Lock | undefined;
  facts: Facts | undefined;
  mirror: Mirror | undefined;
  asks: Ask[];
}

/** The open threads, and the removals of our files on those that have closed. */
export function findFamilies(look: ReadContext): {families: Family[]; cleanups: (() => void)[]} {
  const traces = gatherTraces(look);
  const families = new Map<string, Family>();
  const others: [string, Traces][] = [];
  const cleanups: (() => void)[] = [];
  for (const [id, own] of traces) {
    const thread = openThread(id, own, look);
    if (thread && rootOf(id, own, look) === id) families.set(id, {...thread, subagents: []});
    else others.push([id, own]);
  }
  for (const [id, own] of others) {
    const family = families.get(rootOf(id, own, look) ?? '');
    if (family) family.subagents.push(subagentOf(family, id, own, look));
    else cleanups.push(...removals(id, own, look));
  }
  return {families: [...families.values()], cleanups};
}

function gatherTraces({reader}: ReadContext): Map<string, Traces> {
  const facts = factFiles.readAll(reader);
  const mirrors = mirrorFiles.readAll(reader);
  const asks = new Map<string, Ask[]>();
  for (const ask of askFiles.readAll(reader).values())
    asks.set(ask.threadId, [...(asks.get(ask.threadId) ?? []), ask]);
  const homes = [...listConfigDirs(reader), ...[...facts.values()].flatMap(({origin}) => origin?.home ?? [])];
  // Listed last, so that a thread that the others name never looks closed only because it is new.
  const locks = listLocks([...new Set(homes)], reader);
  const ids = new Set([...facts.keys(), ...mirrors.keys(), ...asks.keys(), ...locks.keys()]);
  return new Map(
    [...ids].map((id) => [
      id,
      {lock: locks.get(id), facts: facts.get(id), mirror: mirrors.get(id), asks: asks.get(id) ?? []},
    ]),
  );
}

function isLinked(mirror: Mirror | undefined, {reader}: ReadContext): boolean {
  return !!mirror?.link && reader.liveness(mirror.link) === 'alive';
}

/** A time from before the clock was set back would put all that happens now into an earlier run. */
function openedAt(lock: Lock | undefined, {nowMs}: ReadContext): number {
  return lock && !isInFuture(lock.openedAtMs, nowMs) ? lock.openedAtMs : 0;
}

function openThread(id: string, traces: Traces, look: ReadContext): Thread | undefined {
  const {lock, asks} = traces;
  const openedAtMs = openedAt(lock, look);
  const linked = isLinked(traces.mirror, look);
  const endedAtMs = traces.facts?.end?.atMs ?? 0;
  const reportedAtMs = traces.facts?.origin?.atMs ?? 0;
  // A thread that is resumed keeps its id, and our files from before say nothing of this run.
  const facts = (reportedAtMs >= openedAtMs && reportedAtMs > endedAtMs && traces.facts) || {};
  const mirror = linked || (traces.mirror?.foundAtMs ?? 0) >= openedAtMs ? traces.mirror : undefined;
  const {origin} = facts;
  if (endedAtMs > Math.max(openedAtMs, reportedAtMs, mirror?.foundAtMs ?? 0)) return undefined;

  const home = mirror?.home ?? origin?.home ?? lock?.home;
  const host: Host | undefined = mirror
    ? {process: mirror.daemon, mode: 'daemon'}
    : (origin?.host ?? (lock && holderOf(lock, look)));
  if (home === undefined || !host) return undefined;

  const liveness = host.process && look.reader.liveness(host.process);
  const terminal = mirror?.terminal?.process;
  const isStranded = liveness === 'dead' && !!terminal && look.reader.liveness(terminal) === 'alive';
  const isHeld = linked || lock !== undefined || origin?.locked === false;
  // Nothing here can tell whether a container's process lives, but none has outlived this machine's last start.
  const runs = liveness === 'alive' || (liveness !== 'dead' && reportedAtMs > bootedAtMs());
  if (!isStranded && !(isHeld && runs)) return undefined;

  const rollout = mirror?.rollout ?? origin?.rollout ?? findRollout(home, id, look.reader);
  return {
    id,
    home,
    host,
    openedAtMs,
    rollout,
    facts,
    asks,
    mirror,
    isLinked: linked && !isStranded,
    isStranded,
  };
}

/** Undefined for a helper that belongs to no session. */
function rootOf(id: string, {facts, mirror, asks, lock}: Traces, {reader}: ReadContext): string | undefined {
  const known = facts ? id : (mirror?.rootId ?? asks[0]?.rootId);
  if (known !== undefined || !lock) return known;
  const header = readHeader(findRollout(lock.home, id, reader), reader);
  if (!isHelperSource(header?.source)) return id;
  return header?.session_id === id ? undefined : header?.session_id;
}

/** A subagent lives in its parent's process. */
function subagentOf(parent: Thread, id: string, {lock, mirror, asks}: Traces, look: ReadContext): Thread {
  const rollout = mirror?.rollout ?? findRollout(parent.home, id, look.reader);
  const openedAtMs = Math.max(openedAt(lock, look), parent.openedAtMs);
  return {...parent, id, openedAtMs, rollout, facts: {}, asks, mirror, isLinked: isLinked(mirror, look)};
}

function removals(id: string, {lock, facts, mirror, asks}: Traces, look: ReadContext): (() => void)[] {
  // Codex reports the end just before it lets go of the lock, which alone would make the thread look open.
  const holder = facts?.end && lock && holderOf(lock, look)?.process;
  const isClosing = isLinked(mirror, look) || (!!holder && look.reader.liveness(holder) === 'alive');
  if (isClosing) return [];
  const requestIds = asks.map(({request}) => request.id);
  return [
    ...(facts ? [() => factFiles.remove(id)] : []),
    ...(mirror ? [() => mirrorFiles.remove(id)] : []),
    ...requestIds.map((requestId) => () => askFiles.remove(requestId)),
  ];
}
