import fs from 'node:fs';

/** The processes that a sandbox started, oldest first: only they have a HOME inside it. Only Linux can list them. */
export function listProcesses(root) {
  const pids = process.platform === 'linux' ? fs.readdirSync('/proc').map(Number) : [];
  function isOurs(pid) {
    try {
      return `\0${fs.readFileSync(`/proc/${pid}/environ`, 'utf8')}`.includes(`\0HOME=${root}/`);
    } catch {
      // It ended by itself, or is another user's.
      return false;
    }
  }
  return pids.filter((pid) => pid !== process.pid && isOurs(pid)).toSorted((a, b) => a - b);
}

/** The children of a process's main thread, on Linux. */
export function listChildren(pid) {
  return fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)?.map(Number) ?? [];
}

/** Kills the container that `unshare` runs in a pane. Killing `unshare` would first send it SIGHUP, which lets it tidy up. */
export async function killContainer(pane) {
  process.kill(listChildren(await pane.pid())[0], 'SIGKILL');
}

/** Sends the signal to each process that still exists. */
export function signalEach(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}
