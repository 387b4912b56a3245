// Processes on Linux, read from `/proc`.
import fs from 'node:fs';
import {listFolder} from '../files.ts';
import {
  bootedAtMs,
  type OpenFiles,
  type PortListener,
  type ProcessNode,
  type ProcessRef,
  START_SLACK_MS,
  unlessGone,
  type Variables,
} from './common.ts';

/** Linux counts a process's start in hundredths of a second. */
const TICK_MS = 10;
const TERMINAL_DEVICE = /^\/dev\/(?:pts\/|tty)/;
const SHELLS = /^(?:ba|da|z|k|fi|a)?sh$/;

function readProcFile(pid: number, name: string): string | undefined {
  return unlessGone(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8'));
}

export function readPidNamespace(): string {
  return fs.readlinkSync('/proc/self/ns/pid');
}

/** The fields of `/proc/PID/stat` from the state onwards, or undefined when the process is gone. */
export function readStat(pid: number): string[] | undefined {
  const stat = readProcFile(pid, 'stat');
  // The name before these fields may hold spaces and parentheses.
  return stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** In clock ticks since boot. */
export function readStart(pid: number): string | null {
  return readStat(pid)?.[19] ?? null;
}

export function readStatus({pid, start}: ProcessRef): 'alive' | 'suspended' | 'dead' {
  const stat = readStat(pid);
  // A read can also fail for lack of file descriptors, which `existsSync` does not need.
  if (!stat) return fs.existsSync(`/proc/${pid}/stat`) ? 'alive' : 'dead';
  if (stat[0] === 'Z' || (start !== null && start !== stat[19])) return 'dead';
  return stat[0] === 'T' ? 'suspended' : 'alive';
}

export function readNode(pid: number): ProcessNode | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  const device = Number(stat[4]);
  const isPseudoTerminal = ((device >> 8) & 0xfff) === 136;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return {pid, parent: Number(stat[1]), tty: isPseudoTerminal ? `/dev/pts/${minor}` : null};
}

export function parentOutsideShells(): number {
  let pid = process.ppid;
  while (SHELLS.test(fs.readFileSync(`/proc/${pid}/comm`, 'utf8').trim())) pid = Number(readStat(pid)?.[1]);
  return pid;
}

/** A process's program and arguments; none when it is gone. */
export function readAllArguments(pid: number): string[] {
  return readProcFile(pid, 'cmdline')?.replace(/\0$/, '').split('\0') ?? [];
}

/** The same without the empty arguments, with which a process that sets its title fills the rest of the space. */
export function readArguments(pid: number): string[] {
  return readAllArguments(pid).filter(Boolean);
}

export function readVariables(pid: number, names: readonly string[]): Variables {
  const pairs = readProcFile(pid, 'environ')?.split('\0') ?? [];
  const all: Variables = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  return Object.fromEntries(names.map((name) => [name, all[name]]));
}

/** The program, the libraries and the other files that a process has mapped into its memory. */
export function listMappedFiles(pid: number): string[] {
  const rows = readProcFile(pid, 'maps')?.matchAll(/ (\/.*?)(?: \(deleted\))?$/gm) ?? [];
  return [...new Set(Array.from(rows, ([, file = '']) => file))];
}

/** The path of a process's program; empty when that cannot be read. */
export function readExecutable(pid: number): string {
  return unlessGone(() => fs.readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, '')) ?? '';
}

/** Whether the process's group is the one that gets the keys of its terminal. */
export function isInForeground(pid: number): boolean {
  const stat = readStat(pid);
  return stat !== undefined && stat[2] === stat[5];
}

export function listPids(): number[] {
  return listFolder('/proc').flatMap((name) => (/^\d+$/.test(name) ? Number(name) : []));
}

export function hasNamePrefix(pid: number, prefix: string): boolean {
  return readProcFile(pid, 'comm')?.startsWith(prefix) ?? false;
}

export function listChildPids(pid: number): number[] {
  const threads = unlessGone(() => fs.readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.flatMap((id) => readProcFile(pid, `task/${id}/children`)?.match(/\d+/g) ?? []).map(Number);
}

/** The pid that a process has in its own pid namespace, if that is below this one. */
export function readInnerPid(pid: number): number | undefined {
  const digits = /^NSpid:(?:\t\d+)+\t(\d+)$/m.exec(readProcFile(pid, 'status') ?? '')?.[1];
  return digits ? Number(digits) : undefined;
}

/** The working folder of a process whose standard input is a terminal. Undefined for any other process. */
export function readInteractiveCwd(pid: number): string | undefined {
  return unlessGone(() => (isOnTerminal(pid, 0) ? fs.readlinkSync(`/proc/${pid}/cwd`) : undefined));
}

function isOnTerminal(pid: number, descriptor: number): boolean {
  return TERMINAL_DEVICE.test(fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`));
}

export function describeForegroundProcess(ref: ProcessRef, names: readonly string[]) {
  const {pid} = ref;
  return unlessGone(() => {
    if (fs.statSync(`/proc/${pid}`).uid !== process.getuid?.() || !isOnTerminal(pid, 1)) return undefined;
    return {
      ref,
      args: readArguments(pid),
      env: readVariables(pid, names),
      cwd: fs.readlinkSync(`/proc/${pid}/cwd`),
      startedAtMs: Math.min(Date.now(), Math.round(bootedAtMs() + Number(ref.start) * TICK_MS)),
    };
  });
}

export function mayHaveWritten({pid, start}: ProcessRef, file: string, writtenAtMs: number): boolean {
  if (bootedAtMs() + Number(start) * TICK_MS <= writtenAtMs + START_SLACK_MS) return true;
  // When the clock jumps ahead, as in a virtual machine that wakes, every process seems to have started later.
  return listOpenPaths(pid).includes(unlessGone(() => fs.realpathSync(file)) ?? file);
}

export function listOpenFiles(pid: number): OpenFiles {
  const paths = listOpenPaths(pid);
  const sockets = parseListeningSockets(readProcFile(pid, 'net/tcp') ?? '');
  return {paths, listensOnTcp: sockets.some(({path}) => paths.includes(path))};
}

export function findPortListener(port: number, listCandidates: () => number[]): PortListener {
  const loopback = `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const sockets = parseListeningSockets(fs.readFileSync('/proc/net/tcp', 'utf8'));
  const socket = sockets.find(({address}) => address === loopback);
  if (!socket) return 'gone';
  return listCandidates().find((pid) => listOpenPaths(pid).includes(socket.path)) ?? 'unknown';
}

export function listDescriptors(pid: number): string[] {
  return unlessGone(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
}

function listOpenPaths(pid: number): string[] {
  return listDescriptors(pid).flatMap(
    (fd) => unlessGone(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [],
  );
}

/** In `net/tcp`, the second column is the address, the fourth the state (0A is listening), and the tenth the inode. */
function parseListeningSockets(table: string): {address: string; path: string}[] {
  const rows = [...table.matchAll(/^ *\S+ +(\S+) +\S+ +0A +(?:\S+ +){5}(\d+)/gm)];
  return rows.map(([, address = '', inode]) => ({address, path: `socket:[${inode}]`}));
}

/** The processes that hold an exclusive `flock` on a file with this file's inode, on any file system. */
export function listLockOwners(file: string): number[] {
  // Some file systems give another device number in `/proc/locks` than in `stat`, so only the inode is compared.
  const {ino} = fs.statSync(file, {bigint: true});
  const line = new RegExp(`^\\d+: FLOCK +\\w+ +WRITE +(\\d+) \\w+:\\w+:${ino} `, 'gm');
  return [...fs.readFileSync('/proc/locks', 'utf8').matchAll(line)].map(([, pid]) => Number(pid));
}

export function hasAbstractSocket(name: string): boolean {
  return unlessGone(() => fs.readFileSync('/proc/net/unix', 'utf8'))?.includes(` @${name}\n`) ?? false;
}
