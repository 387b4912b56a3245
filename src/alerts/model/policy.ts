import type {Alert, ChannelInfo} from '../../core/alert.ts';
import {LONGEST_BACKOFF_MS} from '../../core/backoff.ts';
import {listFlags} from '../../approvals/model/flags.ts';
import type {Session} from '../../core/session.ts';
import {type Cause, listCauses, noticeCause} from './conditions.ts';
import {alertOf, describeContent, pickRequest} from './content.ts';
import {advance} from './escalation.ts';
import {
  createEntry,
  findEntry,
  markSentRequests,
  outlivesCause,
  pruneHistory,
  refreshEntry,
} from './history.ts';
import {addWithdrawal, type AlertState, copyEntry, copyState, type Delivery} from './state.ts';
import {type Moment, type Send, Step} from './step.ts';

/** The key of the one alert that all finished turns share on a local channel that can replace alerts. */
const SHARED_DONE_KEY = 'done';

export interface Situation extends Moment {
  sessions: Session[];
}

/** The result of a `send` or a `withdraw` must be reported to `recordResults`, with its `attemptId`. */
export type Effect =
  | {type: 'send'; attemptId: number; channel: string; alert: Alert}
  | {type: 'withdraw'; attemptId: number; channel: string; key: string}
  | {type: 'silence'; text: string; session: string | null};

export interface Decision {
  state: AlertState;
  effects: Effect[];
  /** When to decide again although nothing changed. */
  wakeAtMs: number;
  /** How long after the last probe to make another, and to decide again with what it finds. */
  probeAfterMs: number;
}

/** The whole alert policy: from what was done so far and what holds now, what to do and when to look again. */
export function decide(previous: AlertState, situation: Situation): Decision {
  const {nowMs} = situation;
  const state = copyState(previous);
  const sessions = new Map(situation.sessions.map((session) => [session.id, session]));
  const causes = new Map(listAllCauses(state, situation, sessions).map((cause) => [cause.key, cause]));
  const steps: {step: Step; cause?: Cause}[] = [];

  for (const key of new Set([...Object.keys(state.entries), ...causes.keys()])) {
    let history = state.entries[key] ?? [];
    const cause = causes.get(key);
    const open = history.find(({closedAtMs}) => closedAtMs === null);
    const session = sessions.get(open?.sessionId ?? '');
    if (open && session) markSentRequests(open, session);
    const known = cause && findEntry(history, cause);
    const current =
      known && known !== open ? copyEntry(known) : (known ?? (cause && createEntry(cause, nowMs)));
    if (open && open !== current) {
      const step = new Step(open, situation);
      if (cause || !outlivesCause(open, session, nowMs)) close(step, cause, session);
      else withdrawButtons(step);
      steps.push({step});
    }
    if (cause && current) {
      const step = new Step(current, situation);
      refreshEntry(current, cause, nowMs);
      history = [current, ...history.filter((entry) => entry !== known)];
      advance(step, cause);
      steps.push({step, cause});
    }
    state.entries[key] = pruneHistory(history, sessions, nowMs);
    if (state.entries[key].length === 0) delete state.entries[key];
  }
  state.notices = state.notices.filter(({key}) => state.entries[key]?.[0]?.isOver === false);

  for (const {step} of steps) withdrawDisallowed(step);
  const sends = startSends(state, steps);
  const withdrawals = startWithdrawals(state, steps, nowMs);
  const silences = steps.flatMap(({step}) =>
    step.silences.map((text): Effect => ({type: 'silence', text, session: step.entry.name})),
  );
  const retryTimes = state.withdrawals.map(({status, retryAtMs}) =>
    status === 'waiting' && retryAtMs > nowMs ? retryAtMs : Infinity,
  );
  return {
    state,
    effects: [...silences, ...withdrawals, ...sends],
    wakeAtMs: Math.min(...steps.map(({step}) => step.wakeAtMs), ...retryTimes),
    probeAfterMs: Math.min(...steps.map(({step}) => step.probeAfterMs)),
  };
}

function listAllCauses(state: AlertState, situation: Situation, sessions: Map<string, Session>): Cause[] {
  const notices = state.notices.flatMap((notice) => {
    const session = notice.sessionId === null ? null : sessions.get(notice.sessionId);
    return session === undefined ? [] : noticeCause({...notice, session}, notice.atMs);
  });
  const {settings} = situation;
  return [
    ...listCauses(situation.sessions, settings.alerts.events, (request) => listFlags(request, settings)),
    ...notices,
  ];
}

/** Withdraws the alerts of a cause that has ended, or that `successor` has taken the key from. */
function close(step: Step, successor: Cause | undefined, session: Session | undefined): void {
  const {entry, moment} = step;
  const isNeed = ['prompt', 'error', 'limit', 'starting'].includes(entry.kind);
  step.withdrawAll(isNeed ? whyNeedEnded(session) : undefined);
  entry.closedAtMs = moment.nowMs;
  if (entry.kind !== 'prompt' || successor?.kind !== 'prompt') return;
  // This prompt may only be waiting behind the new one. If it comes back, the alerts that were withdrawn do too.
  for (const {name, canWithdraw, remote} of moment.channels) {
    const delivery = entry.deliveries[name];
    if (delivery && canWithdraw && remote) step.forget(name);
    else if (delivery && canWithdraw) Object.assign(delivery, {status: 'waiting', retryAtMs: 0});
  }
}

function whyNeedEnded(session: Session | undefined): string {
  return session?.process === 'suspended' ? 'the agent is suspended' : 'it no longer waits';
}

/** Buttons cannot answer while the link to the session's host is down. The request gets new ones when it is back. */
function withdrawButtons(step: Step): void {
  for (const [name, {hasButtons}] of Object.entries(step.entry.deliveries)) if (hasButtons) step.forget(name);
}

/** Withdraws from channels that were switched off, and withdraws text that may not be shown and was not replaced. */
function withdrawDisallowed(step: Step): void {
  const {entry, moment} = step;
  for (const channel of moment.channels) {
    const delivery = entry.deliveries[channel.name];
    if (!delivery) continue;
    if (!channel.isEnabled) step.forget(channel.name);
    else if (delivery.isShowing && delivery.hasText && channel.canWithdraw && !channel.showsText) {
      if (step.isSending(channel)) continue;
      step.withdraw(channel.name);
      // A need gets its alert back, without the text, as soon as alerts may be sent again.
      if (entry.kind === 'prompt') Object.assign(delivery, {status: 'waiting', retryAtMs: 0});
    }
  }
}

/** Records each send as running, and gives its effect. Alerts that come together play one sound, the most urgent. */
function startSends(state: AlertState, steps: {step: Step; cause?: Cause}[]): Effect[] {
  const sends = steps
    .flatMap(({step, cause}) => (cause ? step.sends.map((send) => ({step, cause, send})) : []))
    .toSorted((a, b) => Number(b.cause.level === 'need') - Number(a.cause.level === 'need'));
  const soundAttempts = new Map<string, number>();

  return sends.flatMap(({step, cause, send}): Effect[] => {
    const {entry} = step;
    const {channel} = send;
    const sharedAttemptId = soundAttempts.get(channel.name);
    const attemptId = sharedAttemptId ?? ++state.lastAttemptId;
    const request = pickRequest(cause, entry, channel);
    const delivery = startDelivery(step, cause, send, attemptId);
    entry.deliveries[channel.name] = delivery;
    if (sharedAttemptId !== undefined) return [];
    if (channel.playsSound) soundAttempts.set(channel.name, attemptId);

    const alert = {...alertOf(cause, entry.reminders), key: delivery.alertKey, id: delivery.alertId, request};
    const others =
      alert.key === SHARED_DONE_KEY ? showingUnder(state, channel.name, alert.key).length - 1 : 0;
    if (others > 0) alert.title += `, and ${others} more`;
    return [{type: 'send', attemptId, channel: channel.name, alert}];
  });
}

function startDelivery({entry, moment}: Step, cause: Cause, send: Send, attemptId: number): Delivery {
  const earlier = send.mode === 'new' ? undefined : entry.deliveries[send.channel.name];
  const retried = send.mode === 'retry' ? earlier : undefined;
  // The log must still get its line when an alert is corrected before its channel has confirmed it.
  const unloggedWhy = earlier?.status === 'confirmed' ? null : earlier?.why;
  if (send.mode === 'retry') entry.watchMs = null;
  return {
    ...describeContent(cause, entry, send.channel),
    status: 'running',
    attemptId,
    failures: retried?.failures ?? 0,
    retryAtMs: 0,
    alertKey: keyOn(send.channel, cause),
    alertId: earlier?.alertId ?? `${moment.nowMs}-${attemptId}`,
    why: unloggedWhy ?? (send.mode === 'retry' ? null : send.why),
    isShowing: true,
    isUpdate: retried?.isUpdate ?? send.mode === 'update',
  };
}

function keyOn({canWithdraw, remote}: ChannelInfo, {kind, key}: Cause): string {
  return kind === 'done' && canWithdraw && !remote ? SHARED_DONE_KEY : key;
}

/** The deliveries that a channel shows under an alert key. Only open entries have any. */
function showingUnder({entries}: AlertState, channel: string, alertKey: string): Delivery[] {
  const histories = alertKey === SHARED_DONE_KEY ? Object.values(entries) : [entries[alertKey] ?? []];
  return histories.flatMap(([newest]) => {
    const delivery = newest?.deliveries[channel];
    return delivery?.alertKey === alertKey && delivery.isShowing ? delivery : [];
  });
}

/** Records each withdrawal that is due as running, and gives its effect. */
function startWithdrawals(state: AlertState, steps: {step: Step}[], nowMs: number): Effect[] {
  for (const {channel, alertKey} of steps.flatMap(({step}) => step.withdrawals)) {
    // The shared alert stays until the last of its finished turns has ended.
    if (alertKey !== SHARED_DONE_KEY || showingUnder(state, channel, alertKey).length === 0)
      addWithdrawal(state, channel, alertKey);
  }
  return state.withdrawals.flatMap((withdrawal): Effect[] => {
    const {channel, alertKey, status} = withdrawal;
    withdrawal.retryAtMs = Math.min(withdrawal.retryAtMs, nowMs + LONGEST_BACKOFF_MS);
    if (status !== 'waiting' || nowMs < withdrawal.retryAtMs) return [];
    // A newer alert with the same key is on its way. It replaces the old one, and must not be withdrawn itself.
    if (showingUnder(state, channel, alertKey).some((delivery) => delivery.status === 'running')) return [];
    Object.assign(withdrawal, {status: 'running', attemptId: ++state.lastAttemptId});
    return [{type: 'withdraw', attemptId: withdrawal.attemptId, channel, key: alertKey}];
  });
}
