import os from 'node:os';

/** `ps` counts whole seconds. */
const SLACK_MS = 2000;
/** A pid is not reused this quickly, so a hook or a lock that names a process this recently costs no `ps`. */
const RECENT_MS = 5000;
/** Each check for suspended processes starts `ps`, so it is rare unless one of them may be resumed at any moment. */
const RECHECK_MS = {running: 10_000, suspended: 2500};

/** What `ps` says about one process. */
interface ListedProcess {
  startedAtMs: number;
  isSuspended: boolean;
}

const listed = new Map<number, ListedProcess>();
/** The pids that were checked for suspension, and have not ended since. */
const watched = new Set<number>();
let allListedAtMs = 0;
let watchedListedAtMs = 0;

/**
 * Parses the output of `ps -o pid=,etime=,stat=`. An age reads `[[days-]hours:]minutes:seconds`, and the state of a
 * stopped process starts with `T`.
 */
export function parseProcessList(output: string, nowMs: number): Map<number, ListedProcess> {
  const rows = [...output.matchAll(/^ *(\d+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(\S+) *$/gm)];
  return new Map(
    rows.map((row) => {
      const [pid = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = row
        .slice(1, 6)
        .map((part) => Number(part ?? 0));
      const ageMs = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
      return [pid, {startedAtMs: nowMs - ageMs, isSuspended: row[6]?.startsWith('T') ?? false}];
    }),
  );
}

/** Runs `ps` and waits for its output, which is empty when it fails. */
export function runPs(args: string[]): string {
  const {spawnSync} = process.getBuiltinModule('node:child_process');
  return spawnSync('/bin/ps', args, {encoding: 'utf8', timeout: 2000, maxBuffer: Infinity}).stdout ?? '';
}

function listProcesses(selection: string[]): void {
  const output = runPs([...selection, '-o', 'pid=,etime=,stat=']);
  for (const [pid, entry] of parseProcessList(output, Date.now())) listed.set(pid, entry);
  watchedListedAtMs = Date.now();
}

function listAllProcesses(): void {
  listed.clear();
  listProcesses(['-ax']);
  allListedAtMs = Date.now();
}

/** When this machine last started. */
export function bootedAtMs(): number {
  return Date.now() - os.uptime() * 1000;
}

/** Where there is no `/proc`: whether the process that has this pid now began after that time, so is another one. */
export function startedAfter(pid: number, atMs: number): boolean {
  if (process.platform === 'win32') return bootedAtMs() > atMs + SLACK_MS;
  if (Date.now() - atMs < RECENT_MS) return false;
  // One listing serves every process that already ran when it was taken.
  if (allListedAtMs < atMs) listAllProcesses();
  return (listed.get(pid)?.startedAtMs ?? 0) > atMs + SLACK_MS;
}

/** Where there is no `/proc`: whether the process is stopped. The answer may be ten seconds old. */
export function isSuspendedByPs(pid: number): boolean {
  if (process.platform === 'win32') return false;
  // A command that runs once asks about all its sessions at once, and one listing answers for them.
  if (allListedAtMs === 0) listAllProcesses();
  watched.add(pid);
  const intervalMs = listed.get(pid)?.isSuspended ? RECHECK_MS.suspended : RECHECK_MS.running;
  if (Math.abs(Date.now() - watchedListedAtMs) >= intervalMs) {
    for (const each of watched) listed.delete(each);
    listProcesses(['-p', [...watched].join(',')]);
    for (const each of watched) if (!listed.has(each)) watched.delete(each);
  }
  return listed.get(pid)?.isSuspended ?? false;
}
