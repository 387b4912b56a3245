import fs from 'node:fs';
import path from 'node:path';
import {DAY_MS, HOUR_MS} from '../core/time.ts';
import {removeFile, unlessMissing} from '../system/files.ts';
import {tryLock} from './lock.ts';
import {statePath} from './paths.ts';
import {isUsable, MOVED_ASIDE, moveAsideRootFile} from './recovery.ts';

/** Far longer than any write takes. */
const ABANDONED_MS = HOUR_MS;
/** A cache that is still in use is made again by the next run. The others are those of a Node that is gone. */
const CACHE_KEPT_MS = 30 * DAY_MS;

/** Clears the state folder of what killed processes, power cuts, runs as root and earlier versions of Node have left in it. */
export function cleanUpStateFolder(folder = statePath()): void {
  for (const entry of unlessMissing(() => fs.readdirSync(folder, {withFileTypes: true})) ?? []) {
    const file = path.join(folder, entry.name);
    if (file.endsWith(MOVED_ASIDE) || moveAsideRootFile(file)) continue;
    // Usage history that root owns stays where it is, and cannot be entered.
    if (!isUsable(file)) continue;
    if (entry.isDirectory()) cleanUpStateFolder(file);
    else unlessMissing(() => removeIfStale(file));
  }
}

function removeIfStale(file: string): void {
  const ageMs = Date.now() - fs.statSync(file).mtimeMs;
  const [folder] = path.relative(statePath(), file).split(path.sep);
  const isUnused =
    folder === 'probes' || folder === 'plugin-messages' || (folder === 'cache' && ageMs > CACHE_KEPT_MS);
  if (ageMs < ABANDONED_MS) return;
  // Taking a lock succeeds only when its owner is dead, and releasing it removes the file.
  if (/\.(lock|takeover)$/.test(file)) tryLock(file)?.();
  else if (file.endsWith('.draft') || isUnused) removeFile(file);
}
