// Everything that bellboard knows about processes. Each function chooses its platform's code by itself, because one
// object for each platform would put all of that code into the hook's bundle.
import {pickTerminalEnv, TERMINAL_VARIABLES, type TerminalEnv} from '../../core/terminal-location.ts';
import type {Run} from '../run.ts';
import type {
  ForegroundProcess,
  Liveness,
  OpenFiles,
  PortListener,
  ProcessCommand,
  ProcessNode,
  ProcessRef,
  Variables,
} from './common.ts';
import * as darwin from './darwin.ts';
import * as linux from './linux.ts';
import * as win32 from './win32.ts';

export {
  bootedAtMs,
  type ForegroundProcess,
  killGroup,
  type Liveness,
  type ProcessNode,
  type ProcessRef,
  processRefSchema,
} from './common.ts';
export {findTerminalCommands, mayHaveRecentInput} from './darwin.ts';
// Only Linux can answer these.
export {
  hasAbstractSocket,
  hasNamePrefix,
  isInForeground,
  listLockOwners,
  listMappedFiles,
  listPids,
  readAllArguments,
  readArguments,
  readExecutable,
  readInteractiveCwd,
} from './linux.ts';

const isLinux = process.platform === 'linux';
const isWindows = process.platform === 'win32';
const MAX_ANCESTORS = 64;
/** This process gives the same time whenever it names itself, so that its references can be compared. */
const loadedAtMs = Date.now();
let domain: string | null | undefined;

/** The pid namespace that this process runs in. */
export function localDomain(): string | null {
  domain ??= isLinux ? linux.readPidNamespace() : null;
  return domain;
}

/** Names a process that runs here. Off Linux, `ranAtMs` stands in for its start: a time at which it had that pid. */
export function processRef(
  pid = process.pid,
  ranAtMs = pid === process.pid ? loadedAtMs : Date.now(),
): ProcessRef {
  return {pid, start: isLinux ? linux.readStart(pid) : String(Math.floor(ranAtMs)), domain: localDomain()};
}

/** The process with this pid, if it is the one that wrote `file` at that time, and not a later one with the same pid. */
export function findWriterOf(file: string, pid: number, writtenAtMs: number): ProcessRef | undefined {
  const ref = processRef(pid, writtenAtMs);
  if (livenessOf(ref) !== 'alive') return undefined;
  return !isLinux || linux.mayHaveWritten(ref, file, writtenAtMs) ? ref : undefined;
}

/** Whether the process still exists. A suspended process is `alive`, and another one with the same pid is not. */
export function livenessOf(ref: ProcessRef): Liveness {
  if (isForeign(ref)) return 'foreign';
  if (isLinux) return linux.readStatus(ref) === 'dead' ? 'dead' : 'alive';
  return (isWindows ? win32.isAlive(ref) : darwin.isAlive(ref)) ? 'alive' : 'dead';
}

/** Liveness and suspension together, which on Linux take one read. */
export function statusOfProcess(ref: ProcessRef): Liveness | 'suspended' {
  if (isLinux && !isForeign(ref)) return linux.readStatus(ref);
  const liveness = livenessOf(ref);
  return liveness === 'alive' && !isWindows && darwin.isSuspended(ref.pid) ? 'suspended' : liveness;
}

/** Whether the process is stopped, as by Ctrl-Z or SIGSTOP. */
export function isSuspended(ref: ProcessRef): boolean {
  return statusOfProcess(ref) === 'suspended';
}

function isForeign(ref: ProcessRef): boolean {
  return ref.domain !== null && ref.domain !== localDomain();
}

/** This process's nearest ancestor that is not a shell. Off Linux it is simply the parent. */
export function parentOutsideShells(): number {
  return isLinux ? linux.parentOutsideShells() : process.ppid;
}

/** The process and its ancestors, the nearest first. None on Windows. */
export async function listAncestors(pid: number, run: Run): Promise<ProcessNode[]> {
  const {platform} = process;
  if (platform === 'win32') return [];
  const ancestors: ProcessNode[] = [];
  for (let next = pid; next > 0 && ancestors.length < MAX_ANCESTORS;) {
    const found = platform === 'linux' ? linux.readNode(next) : await darwin.fetchNode(next, run);
    if (!found) break;
    ancestors.push(found);
    next = found.parent;
  }
  return ancestors;
}

/** Off Linux this runs `ps`. None on Windows. */
export function listChildren(parent: number): ProcessCommand[] {
  if (isLinux) return linux.listChildPids(parent).map((pid) => ({pid, args: linux.readArguments(pid)}));
  return isWindows ? [] : darwin.listChildren(parent);
}

/** The terminal devices of a process's children, other than the process's own. None off Linux. */
export function listChildTtys(parent: number): string[] {
  if (process.platform !== 'linux') return [];
  const inherited = linux.readNode(parent)?.tty;
  const ttys = linux.listChildPids(parent).flatMap((pid) => linux.readNode(pid)?.tty ?? []);
  return ttys.filter((tty) => tty !== inherited);
}

/** The program and its arguments, joined with spaces. Empty when the process is gone, and on Windows. */
export function readCommandLine(pid: number): string {
  if (isLinux) return linux.readArguments(pid).join(' ');
  return isWindows ? '' : darwin.readCommandLine(pid);
}

/** The terminal's variables of another process of this user. Empty off Linux, where `fetchTerminalEnv` can tell. */
export function readTerminalEnv(pid: number): TerminalEnv {
  return pickTerminalEnv(linux.readVariables(pid, TERMINAL_VARIABLES));
}

/** Like `readTerminalEnv`, for callers that can wait for `ps` off Linux. */
export async function fetchTerminalEnv(pid: number, run: Run): Promise<TerminalEnv> {
  return pickTerminalEnv(await fetchVariables(pid, TERMINAL_VARIABLES, run));
}

/** Variables of another process of this user. An environment holds secrets, so callers name what they need. */
export async function fetchVariables(pid: number, names: readonly string[], run: Run): Promise<Variables> {
  if (process.platform === 'linux') return linux.readVariables(pid, names);
  return darwin.fetchVariables(pid, names, run);
}

/** The pids of the processes whose program has a name that starts with `prefix`. None on Windows. */
export function findPids(prefix: string): number[] {
  if (isLinux) return linux.listPids().filter((pid) => linux.hasNamePrefix(pid, prefix));
  return isWindows ? [] : darwin.findPids(prefix);
}

/** The processes in pid namespaces below this one, each with the pid that it has in its own. None off Linux. */
export function listContainedProcesses(): {ref: ProcessRef; innerPid: number}[] {
  return (isLinux ? linux.listPids() : []).flatMap((pid) => {
    const innerPid = linux.readInnerPid(pid);
    return innerPid === undefined ? [] : {ref: processRef(pid), innerPid};
  });
}

/** Undefined when the process is gone, is another user's or has no terminal, and on Windows. */
export function describeTerminalProcess(
  pid: number,
  names: readonly string[],
): ForegroundProcess | undefined {
  const ref = processRef(pid);
  if (isWindows || livenessOf(ref) !== 'alive') return undefined;
  return isLinux ? linux.describeForegroundProcess(ref, names) : darwin.describeForegroundProcess(ref, names);
}

/** The numbers of a process's open files. Off Linux the list is empty. */
export const listDescriptors = linux.listDescriptors;

/** Off Linux this runs `lsof`. A process that is gone has nothing open. */
export function listOpenFiles(pid: number): OpenFiles {
  return isLinux ? linux.listOpenFiles(pid) : darwin.listOpenFiles(pid);
}

/** Finds who listens on a loopback port, without connecting. Linux searches only the pids from `listCandidates`. */
export async function findPortListener(
  port: number,
  listCandidates: () => number[],
  run: Run,
): Promise<PortListener> {
  return isLinux ? linux.findPortListener(port, listCandidates) : darwin.findPortListener(port, run);
}
