/** One entry of the log, as it is stored and as `bellboard log --json` prints it. */
export interface LogEntry {
  atMs: number;
  /** `silence` is an alert that was not sent, or was withdrawn. */
  kind: 'alert' | 'silence' | 'answer' | 'fault';
  /** The session's label. */
  session: string | null;
  /** What happened, and why. Never conversation text. */
  text: string;
}
