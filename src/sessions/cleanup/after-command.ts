import {messageOf} from '../../core/errors.ts';
import {loadBundle} from '../../store/bundles.ts';
import {logOnce} from '../../store/log.ts';
import {directReader} from '../../store/reader.ts';
import {runningSidecar, shouldReplace} from '../../store/sidecar/lifecycle.ts';
import {findAbandonedWrites, hasStoredText} from '../../store/stored-text.ts';

/**
 * Removes the conversation text that outlived its session or that strict privacy forbids. A running sidecar does so by
 * itself, so the work is left to it unless `always` is set. It never throws.
 */
export function removeStaleText({always = false} = {}): void {
  try {
    if (!hasStoredText()) return;
    if (always || shouldReplace(runningSidecar()) || findAbandonedWrites(directReader).length > 0)
      loadBundle<typeof import('../board.ts')>('feed').readBoardAndCleanUp();
  } catch (error) {
    logOnce('fault', `Stored conversation text could not be removed: ${messageOf(error)}`);
  }
}
