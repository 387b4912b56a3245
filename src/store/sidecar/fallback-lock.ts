// The empty file that a sidecar holds while it cannot write its pidfile. Its modification time is the heartbeat.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {digest} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {removeFile} from '../../system/files.ts';
import {statePath} from '../paths.ts';

export const LOCK_BEAT_MS = SECOND_MS;

/** The second path is for a state folder in which not even an empty file can be made. */
export const lockFiles = (): string[] => [
  statePath('unclaimed-sidecar'),
  path.join(os.tmpdir(), `bellboard-sidecar-${digest(statePath())}`),
];

/** Anyone can make a file of that name in the temporary folder, and such a file must not stop this user's alerts. */
export function statOwnFile(file: string): fs.Stats | undefined {
  const stats = fs.existsSync(file) ? fs.lstatSync(file, {throwIfNoEntry: false}) : undefined;
  return stats?.uid === (process.getuid?.() ?? 0) ? stats : undefined;
}

/** Whether a sidecar works without a pidfile right now. */
export function isFallbackSidecarRunning(): boolean {
  return lockFiles().some(
    (file) => Math.abs(Date.now() - (statOwnFile(file)?.mtimeMs ?? 0)) < 5 * LOCK_BEAT_MS,
  );
}

/** Ends a sidecar that works without a pidfile. It exits at its next heartbeat, when it finds its file gone. */
export async function stopFallbackSidecar(): Promise<void> {
  const held = lockFiles().filter(statOwnFile);
  for (const file of held) removeFile(file);
  if (held.length > 0) await pause(2 * LOCK_BEAT_MS);
}
