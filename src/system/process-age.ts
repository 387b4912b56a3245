import os from 'node:os';

/** `ps` counts whole seconds. */
const SLACK_MS = 2000;

let snapshot = {takenAtMs: 0, starts: new Map<number, number>()};

/** Start times by pid, from the output of `ps -axo pid=,etime=`, whose ages read `[[days-]hours:]minutes:seconds`. */
export function parseStarts(output: string, nowMs: number): Map<number, number> {
  const rows = [...output.matchAll(/^ *(\d+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)$/gm)];
  return new Map(
    rows.map((row) => {
      const [pid = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = row
        .slice(1)
        .map((part) => Number(part ?? 0));
      return [pid, nowMs - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000];
    }),
  );
}

/** When this machine last started. */
export function bootedAtMs(): number {
  return Date.now() - os.uptime() * 1000;
}

/** Where there is no `/proc`: whether the process that has this pid now began after that time, so is another one. */
export function startedAfter(pid: number, atMs: number): boolean {
  if (process.platform === 'win32') return bootedAtMs() > atMs + SLACK_MS;
  // One listing serves every process that already ran when it was taken.
  if (snapshot.takenAtMs < atMs) {
    const {spawnSync} = process.getBuiltinModule('node:child_process');
    const {stdout} = spawnSync('/bin/ps', ['-axo', 'pid=,etime='], {encoding: 'utf8', timeout: 2000});
    snapshot = {takenAtMs: Date.now(), starts: parseStarts(stdout ?? '', Date.now())};
  }
  return (snapshot.starts.get(pid) ?? 0) > atMs + SLACK_MS;
}
