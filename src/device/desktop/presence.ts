import type {Session} from '../../core/session.ts';

/** What the probes found. What they could not find out never counts as looking. */
export interface Sighting {
  /** Null when nothing could tell. */
  idleMs: number | null;
  locked: boolean;
  /** There is no desktop, and no terminal is attached to any session or board. */
  detached: boolean;
  /** The ids of the sessions whose very pane or tab has the focus. */
  watched: Set<string>;
  /** A board has the focus. */
  atBoard: boolean;
}

export async function probePresence(_sessions: Session[]): Promise<Sighting> {
  return {idleMs: null, locked: false, detached: false, watched: new Set(), atBoard: false};
}

export async function learnWindow(_session: Session): Promise<void> {}
