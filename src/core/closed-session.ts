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

/** What is stored about a closed session. The title is its only conversation text. */
export interface RunDetails extends Omit<ResumeTarget, 'label'>, Pick<ClosedSession, 'title' | 'state'> {
  /** The launch flags that are safe to repeat. */
  flags: string[];
}

/** A source's report that a process which had a conversation open has ended. It is repeated until the files are gone. */
export interface EndedRun {
  agent: string;
  conversationId: string;
  /** A time during the run. It is the same on every pass, and later for a later run or for newer evidence. */
  runAtMs: number;
  /** When the process was last known to run. */
  aliveAtMs: number;
  /** `exit` is deliberate and `abrupt` is not. With `unknown`, a late hook may still tell. */
  ending: 'exit' | 'abrupt' | 'unknown';
  /** Reads the details, which is done once for each run. Undefined when there is no conversation to resume. */
  describe(): RunDetails | undefined;
}
