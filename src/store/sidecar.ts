import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {messageOf} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {build} from '../system/build.ts';
import {livenessOf, type ProcessRef, processRefSchema} from '../system/process.ts';
import {distFolder} from './bundles.ts';
import {log} from './log.ts';
import {defineRecords} from './records.ts';
import {sidecarEnv} from './sidecar-env.ts';

export {recordDesktopEnv} from './sidecar-env.ts';

/** How often the sidecar touches its claim. */
export const HEARTBEAT_MS = 15 * SECOND_MS;

/**
 * The sidecar rests for hours after each short burst of work. By default V8 keeps the young heap that the burst grew,
 * and its optimising compiler, which together add half again to the process.
 */
export const V8_FLAGS = ['--max-semi-space-size=1', '--optimize-for-size', '--no-opt'];

const claimSchema = z.lazy(() =>
  z.object({
    process: processRefSchema,
    version: z.string(),
    builtAtMs: z.number(),
    /** It was asked to leave. */
    dismissed: z.boolean(),
  }),
);

export type Claim = z.infer<typeof claimSchema>;

/** The one key of `claims`. */
export const CLAIM = 'claim';

/** Names the one sidecar. Any other that finds itself running leaves, so none is ever sent a signal. */
export const claims = defineRecords('sidecar', claimSchema);

/**
 * The sidecar that runs now, if any. Its heartbeat must be recent too: it may be frozen, its pid may have been
 * reused, or it may have died in another pid namespace.
 */
export function runningSidecar(): Claim | undefined {
  const {process: sidecar, version = '', builtAtMs = 0, dismissed = false} = claims.peek(CLAIM) ?? {};
  if (!sidecar?.pid || livenessOf(sidecar) === 'dead') return undefined;
  const claim = {process: sidecar, version, builtAtMs, dismissed};
  const beatAtMs = fs.statSync(claims.fileOf(CLAIM), {throwIfNoEntry: false})?.mtimeMs ?? 0;
  return Math.abs(Date.now() - beatAtMs) < 4 * HEARTBEAT_MS ? claim : undefined;
}

/** Whether a sidecar of this build should take over from the one that runs. */
export function shouldReplace(running: Claim | undefined): boolean {
  return !running || running.dismissed || running.builtAtMs < build.builtAtMs;
}

/** Starts the sidecar when it is missing or older. Cheap when it runs; never throws; BELLBOARD_NO_SIDECAR stops it. */
export function ensureSidecar(): void {
  try {
    if (!process.env.BELLBOARD_NO_SIDECAR && shouldReplace(runningSidecar())) spawnSidecar();
  } catch (error) {
    logFailedStart(error);
  }
}

function spawnSidecar(): void {
  const words = [...V8_FLAGS, path.join(distFolder(), 'sidecar.cjs')];
  // The shell exits at once, which orphans the sidecar: an agent kills its hook together with all descendants.
  const [program, args]: [string, string[]] =
    process.platform === 'win32'
      ? [process.execPath, words]
      : ['/bin/sh', ['-c', '"$0" "$@" &', process.execPath, ...words]];
  process
    .getBuiltinModule('node:child_process')
    .spawn(program, args, {cwd: '/', env: sidecarEnv(), detached: true, stdio: 'ignore', windowsHide: true})
    .on('error', logFailedStart)
    .unref();
}

function logFailedStart(error: unknown): void {
  log('fault', `The sidecar could not be started: ${messageOf(error)}`);
}

/** Asks the sidecar to clean up and leave, and waits for that. False when it is still there. */
export async function stopSidecar(): Promise<boolean> {
  const running = runningSidecar();
  if (!running) return true;
  claims.write(CLAIM, {...running, dismissed: true});
  return waitForExit(running.process);
}

/** Gives a sidecar that is leaving the time that it may take. False when it is still there. */
export async function waitForExit(sidecar: ProcessRef): Promise<boolean> {
  const deadline = performance.now() + 8 * SECOND_MS;
  while (livenessOf(sidecar) === 'alive') {
    if (performance.now() > deadline) return false;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return true;
}
