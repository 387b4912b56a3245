import type {SessionSummary} from './model/segment.ts';
import {readStatusCache} from './status-cache.ts';
import {ensureSidecar} from '../store/sidecar/lifecycle.ts';
import {AGENT_INFOS} from '../agents/registry.ts';
import {listAgentsNeedingSidecar} from '../agents/shared/resident-sidecar.ts';

/** The sessions for a status bar: from the sidecar's cache, or else from reading the board. */
export async function readSummaries(): Promise<SessionSummary[]> {
  const cached = readStatusCache();
  if (cached) return cached;
  // A bundle of its own, as even unused code costs a tenth of such a short run.
  const {readBoardAndCleanUp} = await import('./board.ts');
  const {sessions} = readBoardAndCleanUp();
  // With nothing to watch the sidecar would exit again, and a status bar would start one every few seconds.
  if (sessions.length > 0 || listAgentsNeedingSidecar(AGENT_INFOS).length > 0) ensureSidecar(AGENT_INFOS);
  return sessions;
}
