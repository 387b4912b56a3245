// Under `sudo -E`, this process is root but works in a user's home. What it leaves there must belong to that user.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../core/errors.ts';

/** The owner of a folder, or of its nearest parent that exists, when this process is root and the owner is not. */
function findOtherOwner(folder: string): {uid: number; gid: number} | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const stats = fs.statSync(folder, {throwIfNoEntry: false});
  if (!stats) return findOtherOwner(path.dirname(folder));
  return stats.uid === 0 ? undefined : stats;
}

/** Gives a file or folder that root has just made to the owner of the folder that it is in. */
export function inheritOwner(file: string): void {
  // Some file systems have no owners, and some containers may not change them.
  bestEffort(() => {
    const owner = findOtherOwner(path.dirname(file));
    if (owner) fs.lchownSync(file, owner.uid, owner.gid);
  });
}

/** Makes this process run as the owner of that folder, if it is root and the owner is not. */
export function becomeOwnerOf(folder: string): void {
  const owner = findOtherOwner(folder);
  if (!owner) return;
  process.setgroups?.([owner.gid]);
  process.setgid?.(owner.gid);
  process.setuid?.(owner.uid);
}
