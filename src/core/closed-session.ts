import type {SessionState} from './session.ts';

/** A conversation on this machine that can be opened again. */
export interface ResumeTarget {
  agent: string;
  conversationId: string;
  /** The agent's own folder, which stands for the account. */
  configDir: string;
  /** The folder that the session worked in. */
  cwd: string;
  /** The name to use in messages. */
  label: string;
}

/** A session that ended without a deliberate exit. It never alerts, and is never a need. */
export interface ClosedSession extends ResumeTarget {
  /** Differs from the id of every running session, and is safe as a file name. */
  id: string;
  /** Only this machine's closed sessions are listed. */
  host: null;
  /** The folder's name. */
  project: string;
  /** Null when it had none, and under strict privacy. */
  title: string | null;
  /** The last state that is known. */
  state: SessionState;
  /** When it ended, or was last known to run if nothing saw it end. */
  closedAtMs: number;
}
