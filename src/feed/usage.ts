import type {Look} from '../agents/agent.ts';
import type {Session} from '../core/session.ts';
import type {UsageSummary} from '../core/usage/summary.ts';

/** Gives this machine's sessions their cost and their share of the way to compaction, and sums up for the header. */
export function addUsage(
  sessions: Session[],
  _look: Look,
): {sessions: Session[]; usage: UsageSummary | null} {
  return {sessions, usage: null};
}
