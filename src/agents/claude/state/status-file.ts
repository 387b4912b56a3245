import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import type {Reader} from '../../../store/reader.ts';
import {readText} from '../../../system/files.ts';
import {pauseSync} from '../../../system/timing.ts';
import {localDomain, type ProcessRef} from '../../../system/process/index.ts';

const text = z.catch(z.optional(z.string()), undefined);
const time = z.catch(z.optional(z.number()), undefined);

/** Claude Code's own `sessions/PID.json`. It is undocumented, so all but a few fields may be missing. */
const statusFileSchema = z.object({
  pid: z.int().check(z.positive()),
  sessionId: z.string(),
  cwd: z.string(),
  startedAt: time,
  sessionSince: time,
  procStart: text,
  pidDomain: text,
  kind: text,
  entrypoint: text,
  bridgeSessionId: text,
  jobId: text,
  spare: z.optional(z.unknown()),
  tmux: text,
  name: text,
  nameSource: text,
  status: text,
  waitingFor: text,
  statusUpdatedAt: time,
  promptedAt: time,
  cronRuns: z.catch(z.optional(z.array(z.object({id: z.string(), ranAt: time}))), undefined),
});

export type StatusFile = z.infer<typeof statusFileSchema> & {
  /** The status before this one, when a live reader saw it. */
  previous?: {status: string | undefined; waitingFor: string | undefined; atMs: number | undefined};
  /** When the last lasting `idle` before this status began, if a live reader saw it. No task ran then. */
  lastIdleAtMs?: number;
  /** When a live reader found the file gone. */
  removedAtMs?: number;
};

const PHASES = ['idle', 'busy', 'shell', 'waiting'] as const;

/** The current status in the status file. `shell`: the turn is over, and a background command runs. */
export interface Status {
  phase: (typeof PHASES)[number];
  waitingFor: string;
  previous: StatusFile['previous'];
  atMs: number;
}

/** Undefined when the file has no status that we know; hooks and transcript then carry on alone. */
export function toStatus(file: StatusFile | undefined): Status | undefined {
  const phase = PHASES.find((known) => known === file?.status);
  const atMs = file?.statusUpdatedAt;
  return phase && atMs !== undefined
    ? {phase, waitingFor: file?.waitingFor ?? '', previous: file?.previous, atMs}
    : undefined;
}

/**
 * The status file reads `idle` a moment before the hook says why, and flashes `idle` before a turn resumes by itself.
 * So a fresh `idle` with no reason yet is believed only after this long.
 */
export const SETTLE_MS = 250;

const TORN_READ_TRIES = 5;

function loadStatusFile(file: string, previous: StatusFile | undefined): StatusFile | undefined {
  // It is rewritten in place, so a read can find it empty or half written. The write's end brings another event.
  for (let tries = 1; ; tries++) {
    const content = readText(file);
    if (content === undefined) return previous && {removedAtMs: Date.now(), ...previous};
    const parsed = parseJson(content, statusFileSchema);
    if (parsed) return {...parsed, ...(previous && carryHistory(parsed, previous))};
    if (previous || tries === TORN_READ_TRIES) return previous;
    pauseSync(2);
  }
}

/** The file is also rewritten for a new name or prompt, which leaves the status as it was. */
function carryHistory(file: StatusFile, last: StatusFile): Pick<StatusFile, 'previous' | 'lastIdleAtMs'> {
  const {status, waitingFor, statusUpdatedAt: atMs, previous, lastIdleAtMs} = last;
  if (file.statusUpdatedAt === atMs) return {previous, lastIdleAtMs};
  const wasIdle = status === 'idle' && (file.statusUpdatedAt ?? 0) - (atMs ?? 0) >= SETTLE_MS;
  return {previous: {status, waitingFor, atMs}, lastIdleAtMs: wasIdle ? atMs : lastIdleAtMs};
}

/** A process removes its file a moment before it ends. The last content counts for this long, or the row would jump. */
const EXIT_MS = 3000;

export function readStatusFile(configDir: string, pid: number, reader: Reader): StatusFile | undefined {
  const file = reader.read(path.join(configDir, 'sessions', `${pid}.json`), loadStatusFile);
  if (file?.removedAtMs === undefined) return file;
  if (Date.now() - file.removedAtMs >= EXIT_MS) return undefined;
  reader.wakeAt(file.removedAtMs + EXIT_MS);
  return file;
}

/** The pids that have a status file. A private key lies beside each, so no other name is ever opened. */
export function listStatusFiles(configDir: string, reader: Reader): number[] {
  return reader
    .list(path.join(configDir, 'sessions'))
    .flatMap((name) => (/^\d+\.json$/.test(name) ? parseInt(name) : []));
}

/** The pid of each private key, by the key's path. Claude Code writes one before its first dialog. It is never opened. */
export function listKeyFiles(configDir: string, reader: Reader): Map<string, number> {
  const folder = path.join(configDir, 'sessions');
  const names = reader.list(folder).filter((name) => /^\d+\.\w+\.key$/.test(name));
  return new Map(names.map((name) => [`${folder}${path.sep}${name}`, parseInt(name)]));
}

let machineId: string | undefined;

/** On Windows `pidDomain` is `win32:HOST`. Gives it when it names another machine, and otherwise null. */
function otherWindowsHost(pidDomain: string | undefined): string | null {
  if (!pidDomain?.startsWith('win32:')) return null;
  // Windows also gives a machine's name in capitals, without its domain, and cut to 15 characters.
  const shorten = (host: string) => host.toLowerCase().replace(/\..*/, '').slice(0, 15);
  return shorten(pidDomain.slice('win32:'.length)) === shorten(os.hostname()) ? null : pidDomain;
}

/** The process that wrote the file, which may run in another container or on another machine that shares the folder. */
export function toProcessRef({pid, procStart, pidDomain, startedAt}: StatusFile): ProcessRef {
  const [, machine, namespace] = /^linux:([^:]*):(pid:.*)$/.exec(pidDomain ?? '') ?? [];
  if (namespace === undefined) {
    if (process.platform !== 'linux')
      return {pid, start: startedAt?.toString() ?? null, domain: otherWindowsHost(pidDomain)};
    const isOlderFormat = pidDomain === undefined;
    return {pid, start: procStart ?? null, domain: isOlderFormat ? localDomain() : pidDomain};
  }
  machineId ??= readText('/etc/machine-id')?.trim() ?? '';
  const isThisMachine = !machine || !machineId || machine === machineId;
  return {pid, start: procStart ?? null, domain: isThisMachine ? namespace : `${machine}:${namespace}`};
}
