import type {ClosedSession} from './closed-session.ts';
import type {Session} from './session.ts';
import type {Settings} from './settings.ts';

export type Presence = 'here' | 'nearby' | 'away';

/** Something about bellboard itself that the user should know, such as missing hooks or an unreachable phone. */
export interface Note {
  /** `setup` marks the note that the setup key resolves. */
  id: string;
  level: 'info' | 'warning';
  /** One clean line, with the remedy. */
  text: string;
}

/** One window of one account's usage limit. */
export interface RateLimit {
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
  /** `todayUsd` leaves out a model that has no price. */
  isPartial?: boolean;
  /** How far a long scan has come, from 0 to 1. */
  scanned?: number;
  limits: RateLimit[];
}

/** Everything that a view or an alert is made from, at one moment. */
export interface Board {
  /** The most urgent first. */
  sessions: Session[];
  /** The most recently closed first. */
  closed: ClosedSession[];
  /** Scripted runs, which have no row. */
  unattended: number;
  notes: Note[];
  /** The user muted everything. */
  muted: boolean;
  /** Null when no sidecar has said. */
  presence: Presence | null;
  usage: UsageSummary | null;
  settings: Settings;
}
