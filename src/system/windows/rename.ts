import fs from 'node:fs';
import {codeOf} from '../../core/errors.ts';
import {pauseSync} from '../timing.ts';

const RETRY_MS = 20;
const MAX_TRIES = 50;

/** Renames a file or folder. Windows refuses while a reader or a virus scanner has it open, so there it tries for a second. */
export function renameWithRetry(from: string, to: string): void {
  for (let tries = 1; ; tries++) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      const isInUse =
        process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(String(codeOf(error)));
      if (!isInUse || tries === MAX_TRIES) throw error;
      pauseSync(RETRY_MS);
    }
  }
}
