import fs from 'node:fs';
import path from 'node:path';
import {DAY_MS, MINUTE_MS} from '../../core/time.ts';
import {forgetMissingConfigDirs} from '../../agents/shared/config-dirs.ts';
import {cleanUpStateFolder} from '../../store/cleanup.ts';
import {statePath} from '../../store/paths.ts';
import {reserveFolder} from '../../store/recovery.ts';
import {replaceFile} from '../../system/files.ts';
import {logErrors} from '../../store/log.ts';
import type {StartService} from '../../core/service.ts';
import {hasUnsavedEntries} from '../closed/read.ts';

const RESERVE_FILES = 16;
const RESERVE_FILE_BYTES = 16 * 1024;

/**
 * Cleans the state folder up at the start and then daily, and keeps the reserve of disk space filled. It needs no timer:
 * nothing is left behind or used up while nothing happens.
 */
export const startCleanup: StartService = () => {
  const tasks = [
    {run: cleanUpStateFolder, everyMs: DAY_MS, ranAtMs: 0},
    {run: forgetMissingConfigDirs, everyMs: DAY_MS, ranAtMs: 0},
    {run: fillReserve, everyMs: MINUTE_MS, ranAtMs: 0},
  ];
  return {
    update() {
      for (const task of tasks) {
        if (Math.abs(Date.now() - task.ranAtMs) < task.everyMs) continue;
        task.ranAtMs = Date.now();
        logErrors('cleanup', task.run);
      }
    },
    isBusy: hasUnsavedEntries,
    stop() {},
  };
};

function fillReserve(): void {
  const files = Array.from({length: RESERVE_FILES}, (_, index) => path.join(reserveFolder(), String(index)));
  const missing = files.filter((file) => !fs.existsSync(file));
  if (missing.length === 0 || !fs.existsSync(statePath())) return;
  const {bavail, bsize} = fs.statfsSync(statePath());
  if (bavail * bsize < 2 * RESERVE_FILES * RESERVE_FILE_BYTES) return;
  // A file system that compresses would store zeros in no space at all.
  const noise = new Uint8Array(RESERVE_FILE_BYTES).map(() => Math.random() * 256);
  for (const file of missing) replaceFile(file, noise);
}
