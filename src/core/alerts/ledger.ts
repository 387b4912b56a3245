import * as z from 'zod/mini';
import {CHANNEL_NAMES} from '../alert.ts';
import {CAUSE_KINDS, type Cause} from './causes.ts';
import {nameOf} from './wording.ts';

const entrySchema = z.object({
  kind: z.enum(CAUSE_KINDS),
  episode: z.string(),
  sessionId: z.nullable(z.string()),
  /** For the log, once the session is gone. */
  name: z.nullable(z.string()),
  what: z.string(),
  openedAtMs: z.number(),
  raisedAtMs: z.nullable(z.number()),
  reminders: z.number(),
  /** The channels that have had it. */
  sent: z.array(z.enum(CHANNEL_NAMES)),
  /** A digest of what the banner says: the ledger holds no conversation text. */
  shown: z.string(),
  /** Its push was sent by an earlier sidecar, so the buttons no longer work. */
  isPushStale: z.boolean(),
  /** The reason that was last logged for keeping it back. */
  silence: z.nullable(z.string()),
  /** While presence keeps it back: how often to probe. */
  watchMs: z.nullable(z.number()),
  /** Nothing more will be sent. It stays in the ledger, lest the cause be taken for a new one. */
  isOver: z.boolean(),
});

/** The policy's whole memory: by key, what was done about each cause. */
export const ledgerSchema = z.record(z.string(), entrySchema);

export type Entry = z.infer<typeof entrySchema>;
export type Ledger = z.infer<typeof ledgerSchema>;

/** The entry of a cause that nothing was done about yet. */
export function openEntry({kind, episode, session, what}: Cause, nowMs: number): Entry {
  return {
    kind,
    episode,
    sessionId: session?.id ?? null,
    name: session && nameOf(session),
    what,
    openedAtMs: nowMs,
    raisedAtMs: null,
    reminders: 0,
    sent: [],
    shown: '',
    isPushStale: false,
    silence: null,
    watchMs: null,
    isOver: false,
  };
}

/** The ledger as a new sidecar takes it over. */
export function resumeLedger(ledger: Ledger): Ledger {
  return Object.fromEntries(
    Object.entries(ledger).map(([key, entry]) => [
      key,
      {...entry, isPushStale: entry.kind !== 'done' && entry.sent.includes('phone')},
    ]),
  );
}
