/** What the self-check found out about one capability. */
export interface Result {
  capability: string;
  /**
   * `limited`: it works in part, or only by a later method. `unconfirmed`: nothing failed, and nobody confirmed it.
   * `unavailable`: this desktop or terminal has no method for it.
   */
  status: 'ok' | 'limited' | 'failed' | 'unconfirmed' | 'unavailable';
  /** Goes into the bug report, so it holds only our own words and the names of methods. */
  text: string;
  /** What other programs said. The bug report gets a redacted form. */
  errors?: string[];
  /** May name folders and sessions, so the bug report leaves it out. */
  details?: string;
  remedy?: string;
}

export type Finding = Omit<Result, 'capability'>;
