import fs from 'node:fs';
import {environOf, parsePsEnviron} from './environ.ts';
import {listFolder} from '../files.ts';
import {bootedAtMs, parseProcessList, runPs} from './age.ts';
import {livenessOf, processRef, type ProcessRef, readStat} from './process.ts';

/** A process of this user that runs in a terminal. */
export interface ForegroundProcess {
  ref: ProcessRef;
  /** The program and its arguments. `ps` does not keep quotes, so off Linux each word counts as one. */
  args: string[];
  /** Only the variables that were asked for, since an environment holds secrets. */
  env: Record<string, string | undefined>;
  cwd: string;
  startedAtMs: number;
}

/** What a process has open. */
export interface OpenFiles {
  paths: string[];
  listensOnTcp: boolean;
}

const isLinux = process.platform === 'linux';
/** Linux counts a process's start in hundredths of a second. */
const TICK_MS = 10;

/** The pids of the processes whose program has a name that starts with `prefix`. None on Windows. */
export function findPids(prefix: string): number[] {
  if (process.platform === 'win32') return [];
  if (!isLinux) return parsePids(runPs(['-x', '-o', 'pid=,comm=']), prefix);
  const hasName = (pid: string) =>
    unlessGone(() => fs.readFileSync(`/proc/${pid}/comm`, 'utf8'))?.startsWith(prefix);
  return listFolder('/proc').flatMap((name) => (/^\d+$/.test(name) && hasName(name) ? Number(name) : []));
}

/** The processes in pid namespaces below this one, each with the pid that it has in its own. Linux only. */
export function listContainedProcesses(): {ref: ProcessRef; innerPid: number}[] {
  const pids = isLinux ? listFolder('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    const status = unlessGone(() => fs.readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
    const innerPid = /^NSpid:(?:\t\d+)+\t(\d+)$/m.exec(status)?.[1];
    return innerPid ? {ref: processRef(Number(pid)), innerPid: Number(innerPid)} : [];
  });
}

/** Picks pids from the output of `ps -o pid=,comm=`, where macOS gives each program's whole path. */
export function parsePids(output: string, prefix: string): number[] {
  const rows = [...output.matchAll(/^ *(\d+) +(?:.*\/)?(.*)$/gm)];
  return rows.flatMap(([, pid, name]) => (name?.startsWith(prefix) ? Number(pid) : []));
}

/** Undefined when the process is gone, is another user's or has no terminal, and on Windows. */
export function describeTerminalProcess(
  pid: number,
  variables: readonly string[],
): ForegroundProcess | undefined {
  const ref = processRef(pid);
  if (process.platform === 'win32' || livenessOf(ref) !== 'alive') return undefined;
  return isLinux ? unlessGone(() => describeInProc(ref, variables)) : describeByPs(ref, variables);
}

function describeInProc(ref: ProcessRef, variables: readonly string[]): ForegroundProcess | undefined {
  const folder = `/proc/${ref.pid}`;
  if (fs.statSync(folder).uid !== process.getuid?.()) return undefined;
  if (!/^\/dev\/(?:pts\/|tty)/.test(fs.readlinkSync(`${folder}/fd/1`))) return undefined;
  const env = environOf(ref.pid);
  return {
    ref,
    args: fs.readFileSync(`${folder}/cmdline`, 'utf8').split('\0').filter(Boolean),
    env: Object.fromEntries(variables.map((name) => [name, env[name]])),
    cwd: fs.readlinkSync(`${folder}/cwd`),
    startedAtMs: Math.min(Date.now(), Math.round(bootedAtMs() + Number(readStat(ref.pid)?.[19]) * TICK_MS)),
  };
}

function describeByPs(ref: ProcessRef, variables: readonly string[]): ForegroundProcess | undefined {
  const pid = String(ref.pid);
  const listed = parseTerminalProcess(
    runPs(['-ww', '-o', 'tty=,pid=,etime=,stat=,command=', '-p', pid]),
    Date.now(),
  );
  if (!listed) return undefined;
  const env = parsePsEnviron(runPs(['-Eww', '-o', 'command=', '-p', pid]), variables);
  return {ref, ...listed, env, cwd: parseLsof(runLsof(ref.pid)).cwd};
}

/** Parses the output of `ps -o tty=,pid=,etime=,stat=,command=`. A process with no terminal has `??` there. */
export function parseTerminalProcess(
  output: string,
  nowMs: number,
  isProgram = isFile,
): Pick<ForegroundProcess, 'args' | 'startedAtMs'> | undefined {
  const [, columns = '', command = ''] = /^ *[^\s?]+ +(\d+ +\S+ +\S+) +(.+)/.exec(output) ?? [];
  const [listed] = parseProcessList(columns, nowMs).values();
  // The program's own path may hold spaces, as in `/Users/me/Library/Application Support/bin/codex`.
  const words = command.split(' ');
  const length = words.findIndex((_, index) => isProgram(words.slice(0, index + 1).join(' '))) + 1 || 1;
  const args = [words.slice(0, length).join(' '), ...words.slice(length)].filter(Boolean);
  return listed && {args, startedAtMs: listed.startedAtMs};
}

function isFile(file: string): boolean {
  return file.startsWith('/') && unlessGone(() => fs.statSync(file).isFile()) === true;
}

/** Off Linux this runs `lsof`. A process that is gone has nothing open. */
export function listOpenFiles(pid: number): OpenFiles {
  if (!isLinux) return parseLsof(runLsof(pid));
  const descriptors = unlessGone(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
  const paths = descriptors.flatMap((fd) => unlessGone(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
  const sockets = unlessGone(() => fs.readFileSync(`/proc/${pid}/net/tcp`, 'utf8')) ?? '';
  // The fourth column is the state, where 0A means listening. The tenth is the socket's inode.
  const listeners = [...sockets.matchAll(/^ *(?:\S+ +){3}0A +(?:\S+ +){5}(\d+)/gm)];
  return {paths, listensOnTcp: listeners.some(([, inode]) => paths.includes(`socket:[${inode}]`))};
}

function runLsof(pid: number): string {
  const {spawnSync} = process.getBuiltinModule('node:child_process');
  const args = ['-nP', '-w', '-p', String(pid), '-F', 'fnT'];
  return spawnSync('/usr/sbin/lsof', args, {encoding: 'utf8', timeout: 2000}).stdout ?? '';
}

/** Parses the output of `lsof -F fnT`: one field a line, named by its first letter. */
export function parseLsof(output: string): OpenFiles & {cwd: string} {
  return {
    cwd: /^fcwd\nn(.*)$/m.exec(output)?.[1] ?? '',
    paths: output.split('\n').flatMap((line) => (line.startsWith('n') ? line.slice(1) : [])),
    listensOnTcp: /^TST=LISTEN$/m.test(output),
  };
}

/** A process can end between any two reads of `/proc`. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
