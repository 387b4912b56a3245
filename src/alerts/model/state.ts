import * as z from 'zod/mini';
import {CONDITION_KINDS} from './conditions.ts';

/** Bounds the state while a channel keeps failing. */
const MAX_ENDINGS = 20;

const time = () => z.nullable(z.number());

const attemptFields = {
  /** `waiting`: to be tried at `retryAtMs`. `running`: handed to the channel. `confirmed`: the channel did it. */
  status: z.enum(['waiting', 'running', 'confirmed']),
  /** Matches the channel's result to the latest attempt. */
  attemptId: z.number(),
  failures: z.number(),
  retryAtMs: z.number(),
};

/** One alert on one channel. */
const deliverySchema = z.object({
  ...attemptFields,
  /** The `key` and `id` of the `Alert` that the channel was given. */
  alertKey: z.string(),
  alertId: z.string(),
  /** Why it is sent, for the log. Null for a correction that is not worth a line. */
  why: z.nullable(z.string()),
  /** It has not been withdrawn. An attempt that failed may have arrived too. */
  isShowing: z.boolean(),
  /** It corrects an alert that is already showing. */
  isUpdate: z.boolean(),
  hasText: z.boolean(),
  hasButtons: z.boolean(),
  requestId: z.nullable(z.string()),
  /** Digests of what it says, and of the settings that it was made with. */
  content: z.string(),
  revision: z.string(),
});

/** What was done about one condition. */
const entrySchema = z.object({
  kind: z.enum(CONDITION_KINDS),
  episode: z.string(),
  /** The requests that it has covered, as `requestTags` names them. */
  requestTags: z.array(z.string()),
  sessionId: z.nullable(z.string()),
  /** The session's name and the kind of condition, for the log. */
  name: z.nullable(z.string()),
  what: z.string(),
  openedAtMs: z.number(),
  /** When the condition stopped being listed. Null while it is open. */
  closedAtMs: time(),
  /** When the condition came back after being closed. */
  reopenedAtMs: time(),
  /** When its session left the board. */
  missingSinceMs: time(),
  /** When a new sidecar took it over undelivered. Its life is counted from then. */
  resumedAtMs: time(),
  /** When it was first sent, and when it or its latest reminder was. */
  firstFiredAtMs: time(),
  lastFiredAtMs: time(),
  reminders: z.number(),
  /** The wait for `alerts.phoneAfterMinutes` starts here. */
  unansweredSinceMs: time(),
  /** By channel. */
  deliveries: z.record(z.string(), deliverySchema),
  /** The channel whose button was pressed last. It gets the session's next request at once. */
  answeredOn: z.nullable(z.string()),
  /** The requests that a button has answered. The board can list them as open for a moment longer. */
  answeredIds: z.array(z.string()),
  /** The reason that was last logged for suppressing it. */
  silence: z.nullable(z.string()),
  /** While the user's presence suppresses it: how often to probe. */
  watchMs: time(),
  /** Nothing more will be sent for it. */
  isOver: z.boolean(),
});

/** Which alert ended and why, for the log. */
const endingSchema = z.object({session: z.nullable(z.string()), what: z.string(), why: z.string()});

const withdrawalSchema = z.object({
  ...attemptFields,
  channel: z.string(),
  alertKey: z.string(),
  /** Each is logged as withdrawn once every withdrawal that lists it is done. */
  endings: z.optional(z.array(endingSchema)),
});

const noticeSchema = z.object({
  key: z.string(),
  title: z.string(),
  body: z.string(),
  sessionId: z.nullable(z.string()),
  atMs: z.number(),
});

/** Everything that the policy remembers. It is stored for the next sidecar, and holds no conversation text. */
export const alertStateSchema = z.object({
  /** By the condition's key, the newest first. Only the first can be open. */
  entries: z.record(z.string(), z.array(entrySchema)),
  /** The withdrawals that no channel has confirmed yet. */
  withdrawals: z.array(withdrawalSchema),
  /** The services' notices, for as long as they may be sent. */
  notices: z.array(noticeSchema),
  lastAttemptId: z.number(),
});

export type AlertState = z.infer<typeof alertStateSchema>;
export type AlertEntry = z.infer<typeof entrySchema>;
export type AlertDelivery = z.infer<typeof deliverySchema>;
export type AlertEnding = z.infer<typeof endingSchema>;
export type Withdrawal = z.infer<typeof withdrawalSchema>;

export const EMPTY_STATE: AlertState = {entries: {}, withdrawals: [], notices: [], lastAttemptId: 0};

/** A copy of the entry whose fields and deliveries can be assigned to. */
export function copyEntry(entry: AlertEntry): AlertEntry {
  const deliveries = Object.entries(entry.deliveries).map(([name, delivery]) => [name, {...delivery}]);
  return {...entry, deliveries: Object.fromEntries(deliveries)};
}

/**
 * The policy changes only a copy of the state, so it stays pure. Closed entries that have nothing left to deliver
 * are shared with the original, so call `copyEntry` before changing one.
 */
export function copyState(state: AlertState): AlertState {
  const isFinished = ({closedAtMs, deliveries}: AlertEntry) =>
    closedAtMs !== null && Object.values(deliveries).every(({status}) => status === 'confirmed');
  const entries = Object.entries(state.entries).map(([key, history]) => [
    key,
    history.map((entry) => (isFinished(entry) ? entry : copyEntry(entry))),
  ]);
  return {
    ...state,
    entries: Object.fromEntries(entries),
    withdrawals: state.withdrawals.map((withdrawal) => ({...withdrawal})),
  };
}

/** Every delivery in the state, with its channel and its entry. */
export function listDeliveries({entries}: AlertState) {
  return Object.values(entries)
    .flat()
    .flatMap((entry) =>
      Object.entries(entry.deliveries).map(([channel, delivery]) => ({entry, channel, delivery})),
    );
}

/** Asks for an alert to be withdrawn, in place of any earlier such request. */
export function addWithdrawal(
  state: AlertState,
  channel: string,
  alertKey: string,
  ending?: AlertEnding,
): void {
  const earlier = state.withdrawals.find((other) => other.channel === channel && other.alertKey === alertKey);
  const endings = [...(earlier?.endings ?? []), ...(ending ? [ending] : [])].slice(-MAX_ENDINGS);
  state.withdrawals = [
    ...state.withdrawals.filter((other) => other !== earlier),
    {channel, alertKey, endings, status: 'waiting', attemptId: 0, failures: 0, retryAtMs: 0},
  ];
}
