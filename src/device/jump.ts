import type {Place} from '../core/place.ts';
import type {Session} from '../core/session.ts';

export interface JumpResult {
  /** `window`: the right window is in front, but the tab or pane may be another. */
  reached: 'pane' | 'window' | 'none';
  /** What happened, as a sentence; when nothing was reached, why and what to do. */
  message: string;
  /** No terminal could be opened for it, so a caller that has a terminal of its own should run this there. */
  attach?: Place['attach'];
}

/** Brings the session's terminal in front of the user who asked, and marks it seen and jumped to. Never throws. */
export async function jumpTo(_session: Session): Promise<JumpResult> {
  return {reached: 'none', message: 'Its terminal is not known.'};
}
