// Processes on macOS, and on any other Unix without `/proc`, read from the output of `ps` and `lsof`.
import fs from 'node:fs';
import {bestEffort} from '../../core/errors.ts';
import type {Run} from '../run.ts';
import {
  type OpenFiles,
  type PortListener,
  type ProcessCommand,
  type ProcessNode,
  type ProcessRef,
  START_SLACK_MS,
  unlessGone,
  type Variables,
} from './common.ts';

/** A pid is not reused this quickly, so a hook or a lock that names a process this recently costs no `ps`. */
const RECENT_MS = 5000;
/** Each check for suspended processes starts `ps`, so it is rare unless one of them may be resumed at any moment. */
const RECHECK_MS = {running: 10_000, suspended: 2500};
/** A terminal's times are updated lazily, so its latest use may be this much later than they say. */
const TTY_SLACK_MS = 10_000;

interface ListedProcess {
  startedAtMs: number;
  isSuspended: boolean;
  tty?: string;
}

const listed = new Map<number, ListedProcess>();
/** The pids that were checked for suspension, and have not ended since. */
const watched = new Set<number>();
let allListedAtMs = 0;
let watchedListedAtMs = 0;

/** The output is empty when the program fails. This avoids execa, which a hook has no time to load. */
function runSync(program: string, args: string[], timeout = 2000): string {
  const {spawnSync} = process.getBuiltinModule('node:child_process');
  return spawnSync(program, args, {encoding: 'utf8', timeout, maxBuffer: Infinity}).stdout ?? '';
}

const runPs = (args: string[], timeoutMs?: number) => runSync('/bin/ps', args, timeoutMs);
const environmentArguments = (pid: number) => ['-Eww', '-o', 'command=', '-p', String(pid)];

/**
 * Parses the output of `ps -o pid=,etime=,stat=`, with or without `tty=` after it. An age reads
 * `[[days-]hours:]minutes:seconds`, and the state of a stopped process starts with `T`.
 */
export function parseProcessList(output: string, nowMs: number): Map<number, ListedProcess> {
  const rows = [...output.matchAll(/^ *(\d+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(\S+)(?: +(\S+))? *$/gm)];
  return new Map(
    rows.map((row) => {
      const [pid = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = row
        .slice(1, 6)
        .map((part) => Number(part ?? 0));
      const ageMs = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
      const tty = row[7] && !row[7].startsWith('?') ? `/dev/${row[7]}` : undefined;
      return [pid, {startedAtMs: nowMs - ageMs, isSuspended: row[6]?.startsWith('T') ?? false, tty}];
    }),
  );
}

function listProcesses(selection: string[]): void {
  const output = runPs([...selection, '-o', 'pid=,etime=,stat=,tty=']);
  for (const [pid, entry] of parseProcessList(output, Date.now())) listed.set(pid, entry);
  watchedListedAtMs = Date.now();
}

function listAllProcesses(): void {
  listed.clear();
  listProcesses(['-ax']);
  allListedAtMs = Date.now();
}

export function isAlive({pid, start}: ProcessRef): boolean {
  // A process that we may not signal belongs to another user, so the pid was reused.
  if (!unlessGone(() => process.kill(pid, 0))) return false;
  return start === null || !startedAfter(pid, Number(start));
}

function startedAfter(pid: number, atMs: number): boolean {
  if (Date.now() - atMs < RECENT_MS) return false;
  // One listing serves every process that already ran when it was taken.
  if (allListedAtMs < atMs) listAllProcesses();
  return (listed.get(pid)?.startedAtMs ?? 0) > atMs + START_SLACK_MS;
}

/** The answer may be ten seconds old. */
export function isSuspended(pid: number): boolean {
  // A command that runs once asks about all its sessions at once, and one listing answers for them.
  if (allListedAtMs === 0) listAllProcesses();
  watched.add(pid);
  const intervalMs = listed.get(pid)?.isSuspended ? RECHECK_MS.suspended : RECHECK_MS.running;
  if (Math.abs(Date.now() - watchedListedAtMs) >= intervalMs && mayHaveChanged(listed.get(pid))) {
    for (const each of watched) listed.delete(each);
    listProcesses(['-p', [...watched].join(',')]);
    for (const each of watched) if (!listed.has(each)) watched.delete(each);
  }
  return listed.get(pid)?.isSuspended ?? false;
}

/** Ctrl-Z and `fg` are typed in the process's terminal, and after a signal from elsewhere the shell writes there. */
function mayHaveChanged(entry: ListedProcess | undefined): boolean {
  if (!entry?.tty) return entry?.isSuspended ?? true;
  const times = readTtyTimes(entry);
  return (
    !times || Math.max(times.atimeMs, times.mtimeMs) > Math.min(watchedListedAtMs, Date.now()) - TTY_SLACK_MS
  );
}

function readTtyTimes({tty}: ListedProcess): fs.Stats | undefined {
  return tty === undefined ? undefined : bestEffort(() => fs.statSync(tty));
}

/** False when the process's terminal is known, and nothing was typed in it for ten seconds. This starts no program. */
export function mayHaveRecentInput(pid: number): boolean {
  const entry = listed.get(pid);
  const times = entry && readTtyTimes(entry);
  return !times || times.atimeMs > Date.now() - TTY_SLACK_MS;
}

/** Lists every process, so that a cached `run` starts `ps` only once for all ancestors. */
export async function fetchNode(pid: number, run: Run): Promise<ProcessNode | undefined> {
  const find = async (selection: string[]) =>
    new RegExp(`^ *${pid} +(\\d+) +(\\S+)`, 'm').exec(
      (await run('ps', [...selection, 'pid=,ppid=,tty='])).stdout,
    );
  // A cached list may be older than the process.
  const [, parent, tty] = (await find(['-axo'])) ?? (await find(['-p', String(pid), '-o'])) ?? [];
  return tty ? {pid, parent: Number(parent), tty: tty.startsWith('?') ? null : `/dev/${tty}`} : undefined;
}

export function readCommandLine(pid: number): string {
  return runPs(['-ww', '-o', 'args=', '-p', String(pid)], 1000).trim();
}

export async function fetchVariables(pid: number, names: readonly string[], run: Run): Promise<Variables> {
  return parseVariables((await run('ps', environmentArguments(pid))).stdout, names);
}

/** Picks variables from the output of `ps -E`, which joins them with spaces. A value ends where the next name starts. */
export function parseVariables(output: string, names: readonly string[]): Variables {
  const findValue = (name: string) => new RegExp(` ${name}=(.*?)(?= \\w+=|$)`, 'm').exec(output)?.[1];
  return Object.fromEntries(names.map((name) => [name, findValue(name)]));
}

export function findPids(prefix: string): number[] {
  return parsePids(runPs(['-x', '-o', 'pid=,comm=']), prefix);
}

/** Picks pids from the output of `ps -o pid=,comm=`, where macOS gives each program's whole path. */
export function parsePids(output: string, prefix: string): number[] {
  const rows = [...output.matchAll(/^ *(\d+) +(?:.*\/)?(.*)$/gm)];
  return rows.flatMap(([, pid, name]) => (name?.startsWith(prefix) ? Number(pid) : []));
}

/** The processes of this program that have a terminal. The options of `ps` work on Linux too. */
export async function findTerminalCommands(program: string, run: Run): Promise<ProcessCommand[]> {
  const {stdout} = await run('ps', ['-axww', '-o', 'pid=,tty=,args=']);
  const rows = [...stdout.matchAll(/^ *(\d+) +[^?\s]+ +(?:\S*\/)?(\S+)(.*)$/gm)];
  return rows.flatMap(([, pid, name, rest]) =>
    name === program ? {pid: Number(pid), args: `${name}${rest}`.split(' ')} : [],
  );
}

export function listChildren(parent: number): ProcessCommand[] {
  return parseChildren(runPs(['-axww', '-o', 'pid=,ppid=,args=']), parent);
}

/** Parses the output of `ps -o pid=,ppid=,args=`, which joins arguments with spaces. macOS writes a newline as `\012`. */
export function parseChildren(output: string, parent: number): ProcessCommand[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)].flatMap(([, pid, ppid, line = '']) => {
    if (Number(ppid) !== parent) return [];
    const text = line.replaceAll('\\012', '\n').replaceAll('\\011', '\t');
    const shellCall = /^(\S*sh) (-l?c) (.*)$/s.exec(text);
    return {pid: Number(pid), args: shellCall?.slice(1) ?? text.split(' ')};
  });
}

export function describeForegroundProcess(ref: ProcessRef, names: readonly string[]) {
  const output = runPs(['-ww', '-o', 'tty=,pid=,etime=,stat=,command=', '-p', String(ref.pid)]);
  const found = parseForegroundProcess(output, Date.now());
  if (!found) return undefined;
  const env = parseVariables(runPs(environmentArguments(ref.pid)), names);
  return {ref, ...found, env, cwd: listOpenFiles(ref.pid).cwd};
}

/** Parses the output of `ps -o tty=,pid=,etime=,stat=,command=`. A process with no terminal has `??` there. */
export function parseForegroundProcess(output: string, nowMs: number, isProgram = isFile) {
  const [, columns = '', command = ''] = /^ *[^\s?]+ +(\d+ +\S+ +\S+) +(.+)/.exec(output) ?? [];
  const [found] = parseProcessList(columns, nowMs).values();
  // The program's own path may hold spaces, as in `/Users/me/Library/Application Support/bin/codex`.
  const words = command.split(' ');
  const length = words.findIndex((_, index) => isProgram(words.slice(0, index + 1).join(' '))) + 1 || 1;
  const args = [words.slice(0, length).join(' '), ...words.slice(length)].filter(Boolean);
  return found && {args, startedAtMs: found.startedAtMs};
}

function isFile(file: string): boolean {
  return file.startsWith('/') && unlessGone(() => fs.statSync(file).isFile()) === true;
}

export function listOpenFiles(pid: number): OpenFiles & {cwd: string} {
  return parseLsof(runSync('/usr/sbin/lsof', ['-nP', '-w', '-p', String(pid), '-F', 'fnT']));
}

/** Parses the output of `lsof -F fnT`: one field a line, named by its first letter. */
export function parseLsof(output: string): OpenFiles & {cwd: string} {
  return {
    cwd: /^fcwd\nn(.*)$/m.exec(output)?.[1] ?? '',
    paths: output.split('\n').flatMap((line) => (line.startsWith('n') ? line.slice(1) : [])),
    listensOnTcp: /^TST=LISTEN$/m.test(output),
  };
}

export async function findPortListener(port: number, run: Run): Promise<PortListener> {
  const {stdout, reason} = await run('lsof', ['-nP', '-w', `-iTCP:${port}`, '-sTCP:LISTEN', '-Fp']);
  const pid = Number(/^p(\d+)$/m.exec(stdout)?.[1]);
  if (pid) return pid;
  // Finding nothing is the one failure that lsof does not explain.
  return reason.endsWith('exit 1') ? 'gone' : 'unknown';
}
