import fs from 'node:fs';
import * as z from 'zod/mini';
import {codeOf} from '../core/errors.ts';
import {startedAfter} from './process-age.ts';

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

/** Names a process that runs here now. */
export function processRef(pid = process.pid): ProcessRef {
  return {pid, start: (isLinux && readStat(pid)?.[19]) || null, domain: localDomain()};
}

/** Whether that very process still runs. */
export function livenessOf(ref: ProcessRef): Liveness {
  if (ref.domain !== null && ref.domain !== localDomain()) return 'foreign';
  if (isLinux) {
    const stat = readStat(ref.pid);
    const runs = stat !== undefined && stat[0] !== 'Z' && (ref.start === null || ref.start === stat[19]);
    return runs ? 'alive' : 'dead';
  }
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
