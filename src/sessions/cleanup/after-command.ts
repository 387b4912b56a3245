// @bundle cleanup
import {messageOf} from '../../core/errors.ts';
import {logOnce} from '../../store/log.ts';
import {directReader} from '../../store/reader.ts';
import {runningSidecar, shouldReplace} from '../../store/sidecar/lifecycle.ts';
import {findAbandonedWrites, hasStoredText} from '../../store/stored-text.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

/**
 * Removes the conversation text that outlived its session or that strict privacy forbids. A running sidecar does so by
 * itself, so the work is left to it unless `always` is set. It never throws.
 */
export async function removeStaleText({always = false} = {}): Promise<void> {
  try {
    if (!hasStoredText(AGENT_INFOS)) return;
    const isLeftToSidecar = !always && !shouldReplace(runningSidecar());
    if (isLeftToSidecar && findAbandonedWrites(AGENT_INFOS, directReader).length === 0) return;
    (await import('../board.ts')).readBoardAndCleanUp();
  } catch (error) {
    logOnce('fault', `Stored conversation text could not be removed: ${messageOf(error)}`);
  }
}
