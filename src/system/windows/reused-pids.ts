// Tells a process from a later one with the same pid. Only PowerShell can say when a process started, and it takes about
// a second. So the answer comes in the background, and a hook or a short command ends before PowerShell is started.
import {type ProcessRef, START_SLACK_MS} from '../process/common.ts';
import {powershellFile} from './programs.ts';

// `Get-Process` does not give the start of a system process. The slower `Get-CimInstance` does.
const PRINT_START = [
  '$start = $_.StartTime',
  "if (-not $start) { $start = (Get-CimInstance Win32_Process -Filter ('ProcessId=' + $_.Id)).CreationDate }",
  "if ($start) { '{0} {1}' -f $_.Id, $start.ToFileTimeUtc() }",
].join('; ');
const DELAY_MS = 1000;
/** A FILETIME counts steps of 100 ns since 1601. */
const MS_FROM_1601_TO_1970 = 11_644_473_600_000;

const isReusedByKey = new Map<string, boolean>();
const unchecked: ProcessRef[] = [];
const keyOf = ({pid, start}: ProcessRef) => `${pid} ${start}`;

/** Whether the pid is known to belong to a later process. Each process is checked once, and is false until then. */
export function isPidReused(ref: ProcessRef): boolean {
  const known = isReusedByKey.get(keyOf(ref));
  if (known !== undefined || ref.start === null || ref.pid === process.pid) return known ?? false;
  isReusedByKey.set(keyOf(ref), false);
  // A process that runs at the very time that `ref` names is the right one.
  if (Date.now() <= Number(ref.start) + START_SLACK_MS) return false;
  if (unchecked.push(ref) === 1) setTimeout(checkStarts, DELAY_MS).unref();
  return false;
}

/** Call this when the process has ended, so that the next use of its pid is checked again. */
export function forgetProcess(ref: ProcessRef): void {
  isReusedByKey.delete(keyOf(ref));
}

function checkStarts(): void {
  const refs = unchecked.splice(0);
  const pids = refs.map(({pid}) => Number(pid)).join(',');
  const script = `Get-Process -Id ${pids} -ErrorAction SilentlyContinue | ForEach-Object { ${PRINT_START} }`;
  const args = ['-NoProfile', '-NonInteractive', '-Command', script];
  const {execFile} = process.getBuiltinModule('node:child_process');
  execFile(powershellFile(), args, {timeout: 60_000, windowsHide: true}, (_, output) => {
    for (const ref of refs) {
      const fileTime = Number(new RegExp(String.raw`^${ref.pid} (\d+)`, 'm').exec(output)?.[1] ?? 0);
      const startedAtMs = fileTime / 10_000 - MS_FROM_1601_TO_1970;
      if (startedAtMs > Number(ref.start) + START_SLACK_MS) isReusedByKey.set(keyOf(ref), true);
    }
  }).stdin?.end();
}
