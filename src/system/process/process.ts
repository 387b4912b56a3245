import fs from 'node:fs';
import * as z from 'zod/mini';
import {codeOf} from '../../core/errors.ts';
import {isSuspendedByPs, startedAfter} from './age.ts';

/** A pid alone is reused; with its start and its pid namespace it names one process for good. */
export const processRefSchema = z.lazy(() =>
  z.object({
    pid: z.int().check(z.positive()),
    /** On Linux, clock ticks since boot; elsewhere, a time in ms at which it already ran. Null when it is not known. */
    start: z.nullable(z.string()),
    /** On Linux, the pid namespace, such as `pid:[4026531836]`. */
    domain: z.nullable(z.string()),
  }),
);

export type ProcessRef = z.infer<typeof processRefSchema>;

/** `foreign`: the pid belongs to another namespace, so nothing here can tell. */
export type Liveness = 'alive' | 'dead' | 'foreign';

const isLinux = process.platform === 'linux';
let domain: string | null | undefined;

/** The pid namespace that this process runs in. */
export function localDomain(): string | null {
  domain ??= isLinux ? fs.readlinkSync('/proc/self/ns/pid') : null;
  return domain;
}

/** The fields of `/proc/PID/stat` from the state onwards, or undefined when the process is gone. Linux only. */
export function readStat(pid: number): string[] | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name before them may hold spaces and parentheses.
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch {
    return undefined;
  }
}

/** This process gives the same time whenever it names itself, so that its references can be compared. */
const loadedAtMs = Date.now();

/** Names a process that runs here. Off Linux, `ranAtMs` stands in for its start: a time at which it had that pid. */
export function processRef(
  pid = process.pid,
  ranAtMs = pid === process.pid ? loadedAtMs : Date.now(),
): ProcessRef {
  const start = isLinux ? (readStat(pid)?.[19] ?? null) : String(Math.floor(ranAtMs));
  return {pid, start, domain: localDomain()};
}

/** Whether that very process is stopped, as by Ctrl-Z or SIGSTOP. A suspended process is still `alive`. */
export function isSuspended(ref: ProcessRef): boolean {
  return statusOfProcess(ref) === 'suspended';
}

/** Liveness and suspension together, which on Linux take one read. */
export function statusOfProcess(ref: ProcessRef): Liveness | 'suspended' {
  if (isLinux) return statusInProc(ref);
  const liveness = livenessOf(ref);
  return liveness === 'alive' && isSuspendedByPs(ref.pid) ? 'suspended' : liveness;
}

function isForeign(ref: ProcessRef): boolean {
  return ref.domain !== null && ref.domain !== localDomain();
}

function statusInProc(ref: ProcessRef): Liveness | 'suspended' {
  if (isForeign(ref)) return 'foreign';
  const stat = readStat(ref.pid);
  // A read can also fail for lack of file descriptors, which this check does not need.
  if (!stat) return fs.existsSync(`/proc/${ref.pid}/stat`) ? 'alive' : 'dead';
  if (stat[0] === 'Z' || (ref.start !== null && ref.start !== stat[19])) return 'dead';
  return stat[0] === 'T' ? 'suspended' : 'alive';
}

/** Whether that very process still exists. */
export function livenessOf(ref: ProcessRef): Liveness {
  if (isLinux) {
    const status = statusInProc(ref);
    return status === 'suspended' ? 'alive' : status;
  }
  if (isForeign(ref)) return 'foreign';
  try {
    process.kill(ref.pid, 0);
    return ref.start !== null && startedAfter(ref.pid, Number(ref.start)) ? 'dead' : 'alive';
  } catch (error) {
    // A process that we may not signal belongs to another user, so the pid was reused.
    return codeOf(error) === 'EPERM' && process.platform === 'win32' ? 'alive' : 'dead';
  }
}

const SHELLS = /^(?:ba|da|z|k|fi|a)?sh$/;

/** The nearest ancestor that is no shell. Off Linux it is simply the parent. */
export function parentOutsideShells(): number {
  let pid = process.ppid;
  while (isLinux && SHELLS.test(fs.readFileSync(`/proc/${pid}/comm`, 'utf8').trim()))
    pid = Number(readStat(pid)?.[1]);
  return pid;
}
