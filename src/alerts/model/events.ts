// Records what happens between two decisions of the policy. Each function returns a new state.
import type {Notice} from '../../core/alert.ts';
import {backoffMs} from '../../core/backoff.ts';
import {createNoticeCondition} from './conditions.ts';
import {createEntry} from './history.ts';
import {
  addWithdrawal,
  type AlertDelivery,
  type AlertState,
  copyState,
  listDeliveries,
  type Withdrawal,
} from './state.ts';

/** About a day of attempts, which outlasts a night offline or a daily quota that is used up. */
const MAX_WITHDRAWAL_FAILURES = 3000;
/** About an hour of attempts. After that, a withdrawal no longer keeps the sidecar running. */
const MAX_PENDING_FAILURES = 125;

/** How an attempt ended. `cancelled`: the alert was withdrawn before the channel was given it. */
export type AttemptResult =
  | {type: 'confirmed'; deliveredBy: string}
  | {type: 'failed'; reason: string}
  | {type: 'cancelled'};

export interface LogLine {
  kind: 'alert' | 'silence' | 'fault';
  text: string;
  session: string | null;
}

/** Records the results of `send` and `withdraw` effects, by attempt id. Of failures in a row, the first is logged. */
export function recordResults(
  previous: AlertState,
  results: Map<number, AttemptResult>,
  nowMs: number,
): {state: AlertState; lines: LogLine[]} {
  const state = copyState(previous);
  const lines: LogLine[] = [];

  /** Undefined when the attempt has no result. The result of an attempt that a later one replaced matches nothing. */
  function applyResult(attempt: AlertDelivery | Withdrawal): AttemptResult | undefined {
    const result = attempt.status === 'running' ? results.get(attempt.attemptId) : undefined;
    if (result) attempt.status = result.type === 'confirmed' ? 'confirmed' : 'waiting';
    if (result?.type === 'failed') attempt.retryAtMs = nowMs + backoffMs(++attempt.failures);
    return result;
  }

  const {withdrawals} = state;
  for (const withdrawal of withdrawals) {
    const result = applyResult(withdrawal);
    if (result?.type !== 'failed' || withdrawal.failures > 1) continue;
    const text = `${withdrawal.channel} could not withdraw an alert: ${result.reason}`;
    // The withdrawal may never succeed, and the log must still say why the alert ended.
    lines.push(...describeEndings([withdrawal], 'silent from now on'), {kind: 'fault', text, session: null});
  }
  state.withdrawals = withdrawals.filter(
    ({status, failures}) => status !== 'confirmed' && failures < MAX_WITHDRAWAL_FAILURES,
  );

  for (const {entry, channel, delivery} of listDeliveries(state)) {
    const result = applyResult(delivery);
    const about = `${entry.what}: ${channel}`;
    if (result?.type === 'failed' && delivery.failures === 1)
      lines.push({kind: 'fault', text: `${about} failed: ${result.reason}`, session: entry.name});
    if (result?.type !== 'confirmed') continue;
    const text = `${about} (${result.deliveredBy}), as ${delivery.why}`;
    if (delivery.why) lines.push({kind: 'alert', text, session: entry.name});
    // The channel has replaced whatever was still to be withdrawn under this key.
    if (delivery.isShowing)
      state.withdrawals = state.withdrawals.filter(
        (withdrawal) => withdrawal.channel !== channel || withdrawal.alertKey !== delivery.alertKey,
      );
  }

  const done = withdrawals.filter(
    (withdrawal) => !state.withdrawals.includes(withdrawal) && withdrawal.failures < MAX_WITHDRAWAL_FAILURES,
  );
  return {state, lines: [...describeEndings(done, 'withdrawn', state.withdrawals), ...lines]};
}

/** One line for each alert that ended with these withdrawals, unless it also waits for one of `pending`. */
function describeEndings(withdrawals: Withdrawal[], outcome: string, pending: Withdrawal[] = []): LogLine[] {
  const listEndings = (list: Withdrawal[]) =>
    new Map(
      list.flatMap(({endings = []}) => endings.map((ending) => [JSON.stringify(ending), ending] as const)),
    );
  const waiting = listEndings(pending);
  return [...listEndings(withdrawals)]
    .filter(([key]) => !waiting.has(key))
    .map(([, {session, what, why}]) => ({kind: 'silence', text: `${what}: ${outcome}, as ${why}`, session}));
}

/**
 * Records that a button of an alert was pressed, which uses the alert up. `answeredId` is the request that now has an
 * answer. If it is null, the request still waits and is sent to that channel again.
 */
export function recordButtonPress(
  previous: AlertState,
  channel: string,
  alertKey: string,
  answeredId: string | null,
): AlertState {
  const state = copyState(previous);
  const entry = state.entries[alertKey]?.find(({deliveries}) => deliveries[channel]?.isShowing);
  if (entry) {
    delete entry.deliveries[channel];
    entry.answeredOn = channel;
    if (answeredId !== null) entry.answeredIds = [...entry.answeredIds, answeredId];
  }
  addWithdrawal(state, channel, alertKey);
  return state;
}

/** Adds a service's notice, unless one with its key is known. */
export function addNotice(state: AlertState, notice: Notice, nowMs: number): AlertState {
  const {key, title, body, session} = notice;
  if (state.entries[key]) return state;
  return {
    ...state,
    entries: {...state.entries, [key]: [createEntry(createNoticeCondition(notice, nowMs), nowMs)]},
    notices: [...state.notices, {key, title, body, sessionId: session?.id ?? null, atMs: nowMs}],
  };
}

/** The state as a new sidecar takes it over: whatever no channel confirmed is tried again, and buttons are renewed. */
export function resumeState(stored: AlertState, nowMs: number): AlertState {
  const state = copyState(stored);
  for (const {entry, delivery} of listDeliveries(state)) {
    if (delivery.isShowing && delivery.hasButtons) delivery.revision = '';
    if (delivery.status === 'confirmed') continue;
    Object.assign(delivery, {status: 'waiting', retryAtMs: 0});
    entry.resumedAtMs = nowMs;
  }
  for (const entry of Object.values(state.entries).flat()) {
    const isUndecided = entry.closedAtMs === null && entry.firstFiredAtMs === null && entry.silence === null;
    if (isUndecided) entry.resumedAtMs = nowMs;
  }
  for (const withdrawal of state.withdrawals) Object.assign(withdrawal, {status: 'waiting', retryAtMs: 0});
  return state;
}

/** Whether a delivery or a withdrawal is still to be done. */
export function hasPendingWork(state: AlertState): boolean {
  return (
    state.withdrawals.some(({failures}) => failures < MAX_PENDING_FAILURES) ||
    listDeliveries(state).some(
      ({entry, delivery}) => entry.closedAtMs === null && !entry.isOver && delivery.status !== 'confirmed',
    )
  );
}
