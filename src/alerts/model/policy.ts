import {listFlags} from '../../approvals/model/flags.ts';
import type {Alert} from '../../core/alert.ts';
import {LONGEST_BACKOFF_MS} from '../../core/backoff.ts';
import type {Session} from '../../core/session.ts';
import {type AlertCondition, createNoticeCondition, listConditions} from './conditions.ts';
import {describeContent, pickRequest, toAlert} from './content.ts';
import {advance} from './escalation.ts';
import {
  createEntry,
  findEntry,
  markSentRequests,
  outlivesCondition,
  pruneHistory,
  refreshEntry,
} from './history.ts';
import {AlertPlan, type PolicyInput, type Send} from './plan.ts';
import {addWithdrawal, type AlertDelivery, type AlertState, copyEntry, copyState} from './state.ts';

/** The key of the one alert that all finished turns share on a local channel that can replace alerts. */
const SHARED_DONE_KEY = 'done';

/** The result of a `send` or a `withdraw` must be reported to `recordResults`, with its `attemptId`. */
export type AlertEffect =
  | {type: 'send'; attemptId: number; channel: string; alert: Alert}
  | {type: 'withdraw'; attemptId: number; channel: string; key: string}
  | {type: 'silence'; text: string; session: string | null};

export interface PolicyDecision {
  state: AlertState;
  effects: AlertEffect[];
  /** When to decide again although nothing changed. */
  wakeAtMs: number;
  /** How long after the last probe to make another, and to decide again with what it finds. */
  probeAfterMs: number;
}

/** The plan for one entry. `condition` is missing if the condition has ended. */
type PlannedEntry = {plan: AlertPlan; condition?: AlertCondition};

/** The whole alert policy: from the stored state and the input, it decides what to do and when to decide again. */
export function decide(previous: AlertState, input: PolicyInput): PolicyDecision {
  const {nowMs} = input;
  const state = copyState(previous);
  const sessions = new Map(input.sessions.map((session) => [session.id, session]));
  const conditions = new Map(
    listAllConditions(state, input, sessions).map((condition) => [condition.key, condition]),
  );
  const plans: PlannedEntry[] = [];

  for (const key of new Set([...Object.keys(state.entries), ...conditions.keys()])) {
    let history = state.entries[key] ?? [];
    const condition = conditions.get(key);
    const open = history.find(({closedAtMs}) => closedAtMs === null);
    const session = sessions.get(open?.sessionId ?? '');
    if (open && session) markSentRequests(open, session);
    const known = condition && findEntry(history, condition);
    const current =
      known && known !== open ? copyEntry(known) : (known ?? (condition && createEntry(condition, nowMs)));
    if (open && open !== current) {
      const plan = new AlertPlan(open, input);
      if (condition || !outlivesCondition(open, session, nowMs)) close(plan, condition, session);
      else withdrawButtons(plan);
      plans.push({plan});
    }
    if (condition && current) {
      const plan = new AlertPlan(current, input);
      refreshEntry(current, condition, nowMs);
      history = [current, ...history.filter((entry) => entry !== known)];
      advance(plan, condition);
      plans.push({plan, condition});
    }
    state.entries[key] = pruneHistory(history, sessions, nowMs);
    if (state.entries[key].length === 0) delete state.entries[key];
  }
  state.notices = state.notices.filter(({key}) => state.entries[key]?.[0]?.isOver === false);

  for (const {plan} of plans) withdrawDisallowed(plan);
  const sends = startSends(state, plans);
  const withdrawals = startWithdrawals(state, plans, nowMs);
  const silences = plans.flatMap(({plan}) =>
    plan.silences.map((text): AlertEffect => ({type: 'silence', text, session: plan.entry.name})),
  );
  const retryTimes = state.withdrawals.map(({status, retryAtMs}) =>
    status === 'waiting' && retryAtMs > nowMs ? retryAtMs : Infinity,
  );
  return {
    state,
    effects: [...silences, ...withdrawals, ...sends],
    wakeAtMs: Math.min(...plans.map(({plan}) => plan.wakeAtMs), ...retryTimes),
    probeAfterMs: Math.min(...plans.map(({plan}) => plan.probeAfterMs)),
  };
}

function listAllConditions(state: AlertState, input: PolicyInput, sessions: Map<string, Session>) {
  const notices = state.notices.flatMap((notice) => {
    const session = notice.sessionId === null ? null : sessions.get(notice.sessionId);
    return session === undefined ? [] : createNoticeCondition({...notice, session}, notice.atMs);
  });
  const {settings} = input;
  return [
    ...listConditions(input.sessions, settings.alerts.events, (request) => listFlags(request, settings)),
    ...notices,
  ];
}

/** Withdraws the alerts of a condition that has ended, or that `successor` has taken the key from. */
function close(plan: AlertPlan, successor: AlertCondition | undefined, session: Session | undefined): void {
  const {entry, input} = plan;
  const whyEnded = session?.process === 'suspended' ? 'the agent is suspended' : 'it no longer waits';
  const isNeed = ['prompt', 'error', 'limit', 'starting'].includes(entry.kind);
  plan.withdrawAll(isNeed ? whyEnded : undefined);
  entry.closedAtMs = input.nowMs;
  if (entry.kind !== 'prompt' || successor?.kind !== 'prompt') return;
  // This prompt may only be waiting behind the new one. If it comes back, the alerts that were withdrawn do too.
  for (const {name, canWithdraw, remote} of input.channels) {
    const delivery = entry.deliveries[name];
    if (delivery && canWithdraw && remote) plan.forget(name);
    else if (delivery && canWithdraw) Object.assign(delivery, {status: 'waiting', retryAtMs: 0});
  }
}

/** Buttons cannot answer while the connection to the session's host is down. The request gets new ones when it is back. */
function withdrawButtons(plan: AlertPlan): void {
  for (const [name, {hasButtons}] of Object.entries(plan.entry.deliveries)) if (hasButtons) plan.forget(name);
}

/** Withdraws from channels that were switched off, and withdraws text that may not be shown and was not replaced. */
function withdrawDisallowed(plan: AlertPlan): void {
  const {entry, input} = plan;
  for (const channel of input.channels) {
    const delivery = entry.deliveries[channel.name];
    if (!delivery) continue;
    if (!channel.isEnabled) plan.forget(channel.name);
    else if (delivery.isShowing && delivery.hasText && channel.canWithdraw && !channel.showsText) {
      if (plan.isSending(channel)) continue;
      plan.withdraw(channel.name);
      // A need gets its alert back, without the text, as soon as alerts may be sent again.
      if (entry.kind === 'prompt') Object.assign(delivery, {status: 'waiting', retryAtMs: 0});
    }
  }
}

/** Records each send as running, and gives its effect. Alerts that come together play one sound, the most urgent. */
function startSends(state: AlertState, plans: PlannedEntry[]): AlertEffect[] {
  const sends = plans
    .flatMap(({plan, condition}) =>
      condition ? [...plan.sends.values()].map((send) => ({plan, condition, send})) : [],
    )
    .toSorted((a, b) => Number(b.condition.level === 'need') - Number(a.condition.level === 'need'));
  const soundAttempts = new Map<string, number>();

  return sends.flatMap(({plan, condition, send}): AlertEffect[] => {
    const {entry} = plan;
    const {channel} = send;
    const sharedAttemptId = soundAttempts.get(channel.name);
    const attemptId = sharedAttemptId ?? ++state.lastAttemptId;
    const request = pickRequest(condition, entry, channel);
    const delivery = startDelivery(plan, condition, send, attemptId);
    entry.deliveries[channel.name] = delivery;
    if (sharedAttemptId !== undefined) return [];
    if (channel.playsSound) soundAttempts.set(channel.name, attemptId);

    const {alertKey: key, alertId: id} = delivery;
    const alert = {...toAlert(condition, entry.reminders), key, id, request};
    const others = key === SHARED_DONE_KEY ? showingUnder(state, channel.name, key).length - 1 : 0;
    if (others > 0) alert.title += `, and ${others} more`;
    return [{type: 'send', attemptId, channel: channel.name, alert}];
  });
}

function startDelivery(
  {entry, input}: AlertPlan,
  condition: AlertCondition,
  send: Send,
  attemptId: number,
): AlertDelivery {
  const earlier = send.mode === 'new' ? undefined : entry.deliveries[send.channel.name];
  const retried = send.mode === 'retry' ? earlier : undefined;
  const isShared = condition.kind === 'done' && send.channel.canWithdraw && !send.channel.remote;
  // The log must still get its line when an alert is corrected before its channel has confirmed it.
  const unloggedWhy = earlier?.status === 'confirmed' ? null : earlier?.why;
  if (send.mode === 'retry') entry.watchMs = null;
  return {
    ...describeContent(condition, entry, send.channel),
    status: 'running',
    attemptId,
    failures: retried?.failures ?? 0,
    retryAtMs: 0,
    alertKey: isShared ? SHARED_DONE_KEY : condition.key,
    alertId: earlier?.alertId ?? `${input.nowMs}-${attemptId}`,
    why: unloggedWhy ?? (send.mode === 'retry' ? null : send.why),
    isShowing: true,
    isUpdate: retried?.isUpdate ?? send.mode === 'update',
  };
}

/** The deliveries that a channel shows under an alert key. Only open entries have any. */
function showingUnder({entries}: AlertState, channel: string, alertKey: string): AlertDelivery[] {
  const histories = alertKey === SHARED_DONE_KEY ? Object.values(entries) : [entries[alertKey] ?? []];
  return histories.flatMap(([newest]) => {
    const delivery = newest?.deliveries[channel];
    return delivery?.alertKey === alertKey && delivery.isShowing ? delivery : [];
  });
}

/** Records each withdrawal that is due as running, and gives its effect. */
function startWithdrawals(state: AlertState, plans: PlannedEntry[], nowMs: number): AlertEffect[] {
  for (const {plan} of plans) {
    const {ending} = plan;
    // The shared alert stays until the last of its finished turns has ended.
    const due = plan.withdrawals.filter(
      ({channel, alertKey}) =>
        alertKey !== SHARED_DONE_KEY || showingUnder(state, channel, alertKey).length === 0,
    );
    for (const {channel, alertKey, canWithdraw} of due)
      addWithdrawal(state, channel, alertKey, canWithdraw ? ending : undefined);
    if (ending && !due.some(({canWithdraw}) => canWithdraw))
      plan.silences.push(`${ending.what}: silent from now on, as ${ending.why}`);
  }
  return state.withdrawals.flatMap((withdrawal): AlertEffect[] => {
    const {channel, alertKey, status} = withdrawal;
    withdrawal.retryAtMs = Math.min(withdrawal.retryAtMs, nowMs + LONGEST_BACKOFF_MS);
    if (status !== 'waiting' || nowMs < withdrawal.retryAtMs) return [];
    // A newer alert with the same key is on its way. It replaces the old one, and must not be withdrawn itself.
    if (showingUnder(state, channel, alertKey).some((delivery) => delivery.status === 'running')) return [];
    Object.assign(withdrawal, {status: 'running', attemptId: ++state.lastAttemptId});
    return [{type: 'withdraw', attemptId: withdrawal.attemptId, channel, key: alertKey}];
  });
}
