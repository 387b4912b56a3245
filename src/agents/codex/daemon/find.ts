import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {processRef, type ProcessRef} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {holderOf, listLocks} from '../state/locks.ts';
import {factFiles} from '../state/records.ts';

/** The background server that one home's terminals share. */
export interface Daemon {
  home: string;
  process: ProcessRef;
  startedAtMs: number;
  /** With links resolved: the path under the home may be too long for a socket's address. */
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
  const startedAtMs = Math.floor(fs.statSync(file).mtimeMs);
  const ref = {...processRef(stated.pid, startedAtMs), ...(ticks && {start: String(ticks)})};
  return {process: ref, startedAtMs};
}

const loadSocket = (file: string) => fs.realpathSync(file);

/** The daemon of a home, while it runs. */
export function findDaemon(home: string, {reader}: ReadContext): Daemon | undefined {
  const stated = reader.read(path.join(home, 'app-server-daemon', 'daemon.pid'), loadProcess);
  if (!stated || reader.liveness(stated.process) !== 'alive') return undefined;
  const socket = reader.read(path.join(home, 'app-server-control', 'app-server-control.sock'), loadSocket);
  return socket === undefined ? undefined : {home, socket, ...stated};
}

/**
 * Whether a client has opened a thread in it. Until then nobody may connect: the daemon takes the name of its first
 * client as the originator of every thread, and sends that to the API.
 */
export function isInUse({home, process: {pid}, startedAtMs}: Daemon, look: ReadContext): boolean {
  const isItsOwn = (host: {process: ProcessRef | null} | undefined) => host?.process?.pid === pid;
  const newLocks = [...listLocks([home], look.reader).values()].filter(
    ({openedAtMs}) => openedAtMs >= startedAtMs,
  );
  return (
    newLocks.some((lock) => process.platform !== 'linux' || isItsOwn(holderOf(lock, look))) ||
    [...factFiles.readAll(look.reader).values()].some(({origin}) => isItsOwn(origin?.host))
  );
}
