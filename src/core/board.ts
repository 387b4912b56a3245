import type {Session} from './session.ts';
import type {Settings} from '../settings/model/schema.ts';
import type {UsageSummary} from '../usage/model/summary.ts';

export type Presence = 'here' | 'nearby' | 'away';

/** Something about bellboard itself that the user should know, such as missing hooks or an unreachable phone. */
export interface Note {
  /** `setup` marks the note that the setup key resolves. */
  id: string;
  level: 'info' | 'warning';
  /** One clean line, with the remedy. */
  text: string;
}

/** Everything that a view or an alert is made from, at one moment. */
export interface Board {
  /** The most urgent first. */
  sessions: Session[];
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
