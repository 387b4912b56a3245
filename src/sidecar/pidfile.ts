import fs from 'node:fs';
import path from 'node:path';
import {AGENT_INFOS} from '../agents/registry.ts';
import {bestEffort, codeOf} from '../core/errors.ts';
import type {StartService} from '../core/service.ts';
import {build} from '../store/bundles.ts';
import {installedFile, isRuntimeOf, peekInstalled} from '../store/launcher.ts';
import {watchWith} from '../store/live-reader.ts';
import {withLock} from '../store/lock.ts';
import {log} from '../store/log.ts';
import {
  isTakeoverPending,
  lastTakeover,
  type Pidfile,
  pidfile,
  runningSidecar,
  shouldReplace,
  sidecarHealth,
  spawnSidecar,
  TAKEOVER_DELAY_MS,
  waitForExit,
} from '../store/sidecar/lifecycle.ts';
import {processRef} from '../system/process/index.ts';
import {waitUntil} from '../system/timing.ts';
import {namesDeletedFolder} from '../system/windows/watch.ts';
import {holdFallbackLock, runsWithoutPidfile} from './fallback-lock.ts';

const self = processRef();

function isMine({process: {pid, start, domain}}: Pidfile): boolean {
  return pid === self.pid && start === self.start && domain === self.domain;
}

/** Makes this process the only sidecar. Resolves to false when another sidecar should keep running. */
export async function becomeSidecar(): Promise<boolean> {
  const before = sidecarHealth();
  if (before.status === 'unresponsive' && !(await staysUnresponsive(before.record))) return false;
  const taken = takePidfile();
  if (!taken) return false;
  const frozenPid = before.status === 'unresponsive' && before.record.process.pid;
  if (frozenPid)
    log('fault', `The sidecar with process id ${frozenPid} stopped responding, and was replaced.`);
  if (!taken.displaced) return true;
  // The two must not share a serial port or a connection, nor both decide an alert.
  await waitForExit(taken.displaced.process);
  return withPidfileLock(() => {
    const status = pidfileStatus();
    if (status === 'held') writePidfile({isWaiting: false});
    if (status === 'stop-requested') releasePidfile();
    return status === 'held' || status === 'missing';
  });
}

/** Every heartbeat is old when the machine has just woken, so the running sidecar gets time to beat again. */
async function staysUnresponsive({dismissed: wasStopRequested}: Pidfile): Promise<boolean> {
  if (isTakeoverPending()) return false;
  // The running sidecar watches this folder, so the write also wakes it.
  lastTakeover.write({atMs: Date.now()});
  await waitUntil(() => sidecarHealth().status !== 'unresponsive', TAKEOVER_DELAY_MS);
  lastTakeover.remove();
  // `uninstall` may have run meanwhile.
  const isStopRequested = pidfile.peek()?.dismissed === true;
  return (wasStopRequested || !isStopRequested) && shouldReplace(runningSidecar());
}

/** Takes the pidfile, unless a sidecar as new as this one runs. The `displaced` sidecar then exits by itself. */
export function takePidfile(): {displaced: Pidfile | undefined} | undefined {
  return withPidfileLock(() => {
    const displaced = runningSidecar();
    if (!shouldReplace(displaced)) return undefined;
    writePidfile({isWaiting: displaced !== undefined});
    return pidfileStatus() === 'held' ? {displaced} : undefined;
  });
}

function withPidfileLock<T>(work: () => T): T {
  return withLock(`${pidfile.file()}.lock`, work);
}

function writePidfile({isWaiting}: {isWaiting: boolean}): void {
  pidfile.write({process: self, ...build, dismissed: false, isWaiting});
}

/**
 * What the pidfile says about this sidecar.
 * - `stop-requested`: it names this sidecar, and its stored field `dismissed` is set.
 * - `handing-over`: another sidecar has the pidfile, and waits for this one to clean up.
 * - `replaced`: another sidecar is already at work.
 * - `missing`: the pidfile was deleted or damaged, and nobody has taken it since.
 */
export function pidfileStatus(): 'held' | 'stop-requested' | 'handing-over' | 'replaced' | 'missing' {
  if (runsWithoutPidfile()) return 'held';
  const stored = pidfile.read();
  if (!stored) return 'missing';
  if (!isMine(stored)) return stored.isWaiting ? 'handing-over' : 'replaced';
  return stored.dismissed ? 'stop-requested' : 'held';
}

/** Makes one heartbeat, which shows that this sidecar still works. */
export function touchPidfile(): void {
  if (runsWithoutPidfile()) return;
  const now = new Date();
  try {
    fs.utimesSync(pidfile.file(), now, now);
  } catch (error) {
    // On a disk that has turned read-only the pidfile goes stale. Without the lock, a second sidecar would then start.
    if (codeOf(error) !== 'EROFS') throw error;
    if (!holdFallbackLock(takePidfile, error)) process.exit(0);
  }
}

/** Removes this sidecar's pidfile, so that the next hook starts a sidecar. */
export function releasePidfile(): void {
  const status = pidfileStatus();
  if (status === 'held' || status === 'stop-requested') pidfile.remove();
}

/** Calls back when the pidfile or the recorded desktop may have changed. Without events, the heartbeat finds out. */
export function watchPidfile(onChange: () => void): fs.FSWatcher | undefined {
  return bestEffort(() => {
    const watcher = fs.watch(path.dirname(pidfile.file()), (_, name) => {
      if (namesDeletedFolder(name)) watcher.close();
      onChange();
    });
    return watcher.on('error', onChange);
  });
}

const loadFolder = (file: string) => peekInstalled(file)?.folder;

/** Hands over to the installed sidecar when that is another build, as after an upgrade or a rollback. */
export const startHandover: StartService = () => {
  const watcher = watchWith((reader) => {
    const folder = reader.read(installedFile(), loadFolder);
    if (!folder || isRuntimeOf(folder, build) || !fs.existsSync(path.join(folder, 'sidecar.cjs'))) return;
    const running = runningSidecar();
    if (running?.process.pid !== process.pid || running.dismissed) return;
    pidfile.write({...running, dismissed: true});
    spawnSidecar(AGENT_INFOS, folder);
  });
  return {update() {}, stop: () => watcher.stop()};
};
