/** One window of one account's usage limit. */
export interface Limit {
  agent: string;
  /** The agent's folder, as in a session's `home`. */
  account: string;
  window: '5h' | '7d';
  percent: number;
  /** `percent` is an estimate from the tokens used since the reading; show it with ≈. */
  estimated: boolean;
  readAtMs: number;
  resetsAtMs: number | null;
}

/** What the board's header shows of usage. */
export interface UsageSummary {
  /** Null until the first scan ends, or when no model used today has a price. */
  todayUsd: number | null;
  limits: Limit[];
}
