import type {Look} from '../agents/agent.ts';
import type {Note} from '../core/board.ts';
import type {Session} from '../core/session.ts';

/** A session as its own machine sees it. Numbers and labels are given here, and local marks apply on top. */
export type RemoteSession = Omit<Session, 'number' | 'label'>;

/** The sessions of other machines, from the sidecar's mirrors. */
export function readHosts(_look: Look): {sessions: RemoteSession[]; unattended: number; notes: Note[]} {
  return {sessions: [], unattended: 0, notes: []};
}
