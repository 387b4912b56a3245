import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {SECOND_MS} from '../../core/time.ts';
import {livenessOf, type ProcessRef, processRefSchema} from '../../system/process/index.ts';
import {distFolder, build} from '../bundles.ts';
import {isRuntimeOf, peekInstalled} from '../launcher.ts';
import {logFault} from '../log.ts';
import {defineRecord} from '../records.ts';
import {sidecarEnv} from './env.ts';
import {waitUntil} from '../../system/timing.ts';
import {backgroundStartArguments} from '../../system/windows/background.ts';
import type {AgentInfo} from '../../core/agent-info.ts';

const START_FAILED = 'The sidecar could not be started';

/** How often the sidecar sets the modification time of its pidfile. That time is its heartbeat. */
export const HEARTBEAT_MS = 15 * SECOND_MS;

/** A sidecar whose heartbeat is older than this is unresponsive. */
export const HEARTBEAT_TIMEOUT_MS = 25 * SECOND_MS;

/** How long a new sidecar waits for an unresponsive one to beat again, as it does when the machine has just woken. */
export const TAKEOVER_DELAY_MS = 5 * SECOND_MS;

/**
 * The sidecar rests for hours after each short burst of work. By default V8 keeps the young heap that the burst grew,
 * and its optimising compiler, which together add half again to the process.
 */
export const V8_FLAGS = ['--max-semi-space-size=1', '--optimize-for-size', '--no-opt'];

const pidfileSchema = z.lazy(() =>
  z.object({
    process: processRefSchema,
    version: z.string(),
    builtAtMs: z.number(),
    /** A stop was requested. The stored field keeps its name from earlier releases. */
    dismissed: z.boolean(),
    /** It has not started its work yet, because it is waiting for the previous sidecar to clean up and exit. */
    isWaiting: z.optional(z.boolean()),
  }),
);

export type Pidfile = z.infer<typeof pidfileSchema>;

/** Names the one sidecar that may run. Any other exits by itself, so none is sent a signal. It is stored as `claim`. */
export const pidfile = defineRecord('sidecar', pidfileSchema, 'claim');

/** When a new sidecar last began to wait for an unresponsive one. */
export const lastTakeover = defineRecord(
  'sidecar',
  z.lazy(() => z.object({atMs: z.number()})),
  'takeover',
);

/** `unresponsive`: it has stopped beating, because it is frozen or because it died in another pid namespace. */
export type SidecarHealth =
  | {status: 'not-running'}
  | {status: 'running' | 'unresponsive'; record: Pidfile; heartbeatAtMs: number};

/** Judges the sidecar by its heartbeat. A process that exists may still be doing nothing. */
export function sidecarHealth(): SidecarHealth {
  const {process: sidecar, version = '', builtAtMs = 0, dismissed = false} = pidfile.peek() ?? {};
  if (!sidecar?.pid) return {status: 'not-running'};
  const heartbeatAtMs = fs.statSync(pidfile.file(), {throwIfNoEntry: false})?.mtimeMs ?? 0;
  const isBeating = isRecent(heartbeatAtMs, HEARTBEAT_TIMEOUT_MS);
  // Off Linux, checking the start would cost every hook a `ps`. A pid is not reused between two heartbeats.
  const checked = isBeating && sidecar.domain === null ? {...sidecar, start: null} : sidecar;
  if (livenessOf(checked) === 'dead') return {status: 'not-running'};
  return {
    status: isBeating ? 'running' : 'unresponsive',
    record: {process: sidecar, version, builtAtMs, dismissed},
    heartbeatAtMs,
  };
}

/** The pidfile of the sidecar, if one runs and its heartbeat is recent. */
export function runningSidecar(): Pidfile | undefined {
  const health = sidecarHealth();
  return health.status === 'running' ? health.record : undefined;
}

/** Whether a new sidecar is already waiting for the unresponsive one, so that no third one is needed. */
export function isTakeoverPending(): boolean {
  return isRecent(lastTakeover.peek()?.atMs ?? 0, TAKEOVER_DELAY_MS);
}

/** The time may lie in the future, after the clock was set back. */
function isRecent(atMs: number, rangeMs: number): boolean {
  return Math.abs(Date.now() - atMs) < rangeMs;
}

/** Whether a sidecar of this build should take over from the one that runs. The installed copy's build wins. */
export function shouldReplace(running: Pidfile | undefined): boolean {
  if (!running || running.dismissed) return true;
  if (running.builtAtMs === build.builtAtMs) return false;
  const folder = peekInstalled()?.folder;
  // Before setup, the time of the build is only a way for two boards to agree.
  return folder ? isRuntimeOf(folder, build) : running.builtAtMs < build.builtAtMs;
}

/**
 * Starts a sidecar when it is missing, unresponsive or older, unless BELLBOARD_NO_SIDECAR is set. It is cheap when one
 * runs, and never throws. Gives whether it started one. A plugin passes the installed copy, as its agent may not be Node.
 */
export function ensureSidecar(agents: AgentInfo[], copy?: {folder: string; node: string}): boolean {
  try {
    if (process.env.BELLBOARD_NO_SIDECAR) return false;
    const health = sidecarHealth();
    if (health.status === 'running' && !shouldReplace(health.record)) return false;
    if (health.status === 'unresponsive' && isTakeoverPending()) return false;
    spawnSidecar(agents, copy?.folder, copy && (fs.existsSync(copy.node) ? copy.node : 'node'));
    return true;
  } catch (error) {
    logFault(START_FAILED, error);
    return false;
  }
}

/** Starts the sidecar of the build in that folder. */
export function spawnSidecar(agents: AgentInfo[], folder = distFolder(), node = process.execPath): void {
  const words = [...V8_FLAGS, path.join(folder, 'sidecar.cjs')];
  // The shell exits at once, which orphans the sidecar: an agent kills its hook together with all descendants.
  const [program, args]: [string, string[]] =
    process.platform === 'win32'
      ? [node, backgroundStartArguments(words)]
      : ['/bin/sh', ['-c', '"$0" "$@" &', node, ...words]];
  process
    .getBuiltinModule('node:child_process')
    .spawn(program, args, {
      cwd: '/',
      env: sidecarEnv(agents),
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    })
    .on('error', (error) => logFault(START_FAILED, error))
    .unref();
}

/**
 * Asks the sidecar to clean up and exit, and waits for that. False when it may still be at work. A frozen sidecar is
 * not waited for: it finds the request when it thaws, and exits before it does anything else.
 */
export async function stopSidecar(): Promise<boolean> {
  const health = sidecarHealth();
  if (health.status === 'not-running') return true;
  const {record} = health;
  pidfile.write({...record, dismissed: true});
  if (health.status === 'unresponsive') return true;
  // A process in another pid namespace cannot be seen, but it removes its pidfile last of all.
  if (livenessOf(record.process) === 'foreign') return waitUntil(() => !pidfile.peek()?.dismissed);
  return waitForExit(record.process);
}

/** Waits for a sidecar that is stopping. False when it still runs at the deadline. */
export function waitForExit(sidecar: ProcessRef): Promise<boolean> {
  return waitUntil(() => livenessOf(sidecar) !== 'alive');
}
