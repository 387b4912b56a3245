// Tells without starting tmux that a server still has no client. tmux changes its socket's mode when the first attaches.
import fs from 'node:fs';
import {bestEffort} from '../../../core/errors.ts';
import {MINUTE_MS} from '../../../core/time.ts';

/** Some file systems ignore a change of mode, so tmux is asked again after this long. */
const TRUSTED_MS = MINUTE_MS;

/** By socket: its stamp at the time when its server had no client. */
const detached = new Map<string, {stamp: string; atMs: number}>();

/** Changes when the first client attaches, and when another server takes the socket. */
export function readSocketStamp(socket: string): string | undefined {
  const stats = bestEffort(() => fs.statSync(socket, {throwIfNoEntry: false}));
  return stats && `${stats.ino} ${stats.mode} ${stats.ctimeMs}`;
}

/** `stamp` must be from before tmux was asked, so that a client that attaches meanwhile is noticed. */
export function noteDetached(socket: string, stamp: string): void {
  detached.set(socket, {stamp, atMs: Date.now()});
}

export function isStillDetached(socket: string): boolean {
  const known = detached.get(socket);
  if (known && Math.abs(Date.now() - known.atMs) < TRUSTED_MS && known.stamp === readSocketStamp(socket))
    return true;
  detached.delete(socket);
  return false;
}
