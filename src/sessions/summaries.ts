import type {SessionSummary} from './model/segment.ts';
import {readStatusCache} from './status-cache.ts';
import {ensureSidecar} from '../store/sidecar/lifecycle.ts';

/** The sessions for a status bar: as the sidecar has them on file, else worked out afresh. */
export async function readSummaries(): Promise<SessionSummary[]> {
  const briefs = readStatusCache();
  if (briefs) return briefs;
  // A bundle of its own, as even unused code costs a tenth of such a short run.
  const {readBoardAndCleanUp} = await import('./board.ts');
  const {sessions} = readBoardAndCleanUp();
  // With nothing to watch it would leave again, and a bar would start one every few seconds.
  if (sessions.length > 0) ensureSidecar();
  return sessions;
}
