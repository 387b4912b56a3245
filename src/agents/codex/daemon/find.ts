import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {listOpenFiles, processRef, type ProcessRef} from '../../../system/process/index.ts';
import {loadModifiedAt, type ReadContext} from '../../../store/reader.ts';
import {findLockOwner, listLocks, type ThreadLock} from '../state/locks.ts';
import {eventFiles} from '../state/records.ts';

/** The background server that all terminals of one config folder share. */
export interface Daemon {
  configDir: string;
  process: ProcessRef;
  startedAtMs: number;
  /** The real path, because the path inside the config folder may be too long for a socket address. */
  socket: string;
}

const pidSchema = z.lazy(() =>
  z.object({
    pid: z.int().check(z.positive()),
    processIdentity: z.catch(z.optional(z.object({startTicks: z.number()})), undefined),
  }),
);

function loadProcess(file: string): Pick<Daemon, 'process' | 'startedAtMs'> | undefined {
  const stated = parseJson(fs.readFileSync(file, 'utf8'), pidSchema);
  if (!stated) return undefined;
  // The file outlives a crash, and its pid may be another process's by now.
  const ticks = process.platform === 'linux' && stated.processIdentity?.startTicks;
  const startedAtMs = loadModifiedAt(file);
  const ref = {...processRef(stated.pid, startedAtMs), ...(ticks && {start: String(ticks)})};
  return {process: ref, startedAtMs};
}

const loadSocket = (file: string) => fs.realpathSync(file);

export function findDaemon(configDir: string, {reader}: ReadContext): Daemon | undefined {
  const stated = reader.read(path.join(configDir, 'app-server-daemon', 'daemon.pid'), loadProcess);
  if (!stated || reader.liveness(stated.process) !== 'alive') return undefined;
  const link = path.join(configDir, 'app-server-control', 'app-server-control.sock');
  const socket = reader.read(link, loadSocket);
  return socket === undefined ? undefined : {configDir, socket, ...stated};
}

/**
 * Whether a client has opened a thread in the daemon. We must not connect before that: the daemon takes the name of its
 * first client as the originator of every thread, and sends that name to the API.
 */
export function isInUse({configDir, process: daemon, startedAtMs}: Daemon, context: ReadContext): boolean {
  const isItsOwn = (codex: {process: ProcessRef | null} | undefined) => codex?.process?.pid === daemon.pid;
  const newLocks = [...listLocks([configDir], context.reader).values()].filter(
    ({openedAtMs}) => openedAtMs >= startedAtMs,
  );
  const holds = (lock: ThreadLock) =>
    process.platform === 'darwin'
      ? hasLockOpen(daemon, lock)
      : process.platform !== 'linux' || isItsOwn(findLockOwner(lock, context));
  return (
    newLocks.some(holds) ||
    [...eventFiles.readAll(context.reader).values()].some(({origin}) => isItsOwn(origin?.host))
  );
}

/** The names of the files that each daemon had open. They are listed again only for a lock that is newer. */
const openFiles = new Map<number, {atMs: number; names: string[]}>();

function hasLockOpen({pid}: ProcessRef, {file, openedAtMs}: ThreadLock): boolean {
  if ((openFiles.get(pid)?.atMs ?? 0) <= openedAtMs) {
    const atMs = Math.max(Date.now(), openedAtMs + 1);
    openFiles.set(pid, {atMs, names: listOpenFiles(pid).paths.map((each) => path.basename(each))});
  }
  return openFiles.get(pid)?.names.includes(path.basename(file)) ?? false;
}
