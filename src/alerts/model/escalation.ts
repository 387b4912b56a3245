// The timing of one alert: the first alert, reminders, corrections, retries, and escalation to remote channels.
import type {ChannelInfo} from '../../core/alert.ts';
import {LONGEST_BACKOFF_MS} from '../../core/backoff.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import type {AlertCondition} from './conditions.ts';
import {describeContent, hasRequestChanged, pickRequest} from './content.ts';
import type {AlertPlan} from './plan.ts';
import {chooseRoute, remoteChannels, type Route, whyMuted, whyQuiet} from './route.ts';
import type {AlertDelivery} from './state.ts';

/** How often to probe while a need is suppressed because the user is looking at its terminal. */
const FAST_PROBE_MS = SECOND_MS;
/** How often to probe while only the user's leaving would change anything. A board reports its own focus. */
const SLOW_PROBE_MS = 15 * SECOND_MS;

/** Decides what to do now about a condition that is listed. */
export function advance(plan: AlertPlan, condition: AlertCondition): void {
  const {entry, input} = plan;
  const {nowMs} = input;
  if (condition.seen) {
    const why = 'you have seen it';
    const isNews = !entry.isOver && !entry.silence;
    plan.withdrawAll(why);
    if (isNews) plan.suppress(why);
    entry.isOver = true;
  }
  if (!entry.isOver && nowMs >= Math.max(condition.atMs, entry.resumedAtMs ?? 0) + condition.lifeMs) {
    const deliveries = Object.values(entry.deliveries);
    if (!entry.silence && deliveries.every(({status}) => status === 'waiting'))
      plan.suppress(deliveries.length > 0 ? 'no channel delivered it in time' : 'it happened too long ago');
    entry.isOver = true;
  }
  if (condition.kind === 'done') correctReplyButtons(plan, condition);
  if (entry.isOver) return;

  const settledAtMs = (entry.reopenedAtMs ?? entry.openedAtMs) + condition.settleMs;
  const readyAtMs = Math.max(settledAtMs, condition.kind === 'wait' ? condition.atMs : 0);
  const isSettling = entry.firstFiredAtMs === null || entry.reopenedAtMs !== null;
  if (isSettling && nowMs < readyAtMs) return plan.wakeAt(readyAtMs);

  // A need is announced afresh when the mute ends. Anything else is dropped.
  const muted = whyMuted(condition, input);
  if (muted) {
    entry.isOver = condition.level !== 'need';
    return plan.restart(muted);
  }

  const isDue = entry.firstFiredAtMs === null || nextReminderAtMs(plan, condition) <= nowMs;
  const quiet = whyQuiet(input);
  if (quiet) {
    if (isDue) plan.suppress(quiet);
    withdrawDeadButtons(plan, condition);
    entry.isOver = isDue && condition.level !== 'need';
    return plan.wakeAt((Math.floor(nowMs / MINUTE_MS) + 1) * MINUTE_MS);
  }

  if (isDue) fire(plan, condition);
  if (entry.firstFiredAtMs !== null && (!isDue || input.user)) {
    correct(plan, condition);
    retry(plan, condition);
    escalate(plan, condition);
  }
  if (nextReminderAtMs(plan, condition) > nowMs) plan.wakeAt(nextReminderAtMs(plan, condition));
}

function nextReminderAtMs({entry, input}: AlertPlan, {kind}: AlertCondition): number {
  const {firstFiredAtMs, lastFiredAtMs, reopenedAtMs} = entry;
  if (firstFiredAtMs === null || lastFiredAtMs === null || (kind !== 'prompt' && kind !== 'error'))
    return Infinity;
  const delaysMs = input.settings.alerts.remindAfterMinutes.map((minutes) => minutes * MINUTE_MS);
  const times = delaysMs.map((delayMs) => firstFiredAtMs + delayMs);
  // A prompt that comes back has lost its alerts, so it gets a reminder even if the regular ones are used up.
  if (kind === 'prompt' && reopenedAtMs !== null && reopenedAtMs > lastFiredAtMs)
    times.push(reopenedAtMs + Math.min(...delaysMs));
  return Math.min(...times.filter((atMs) => atMs > lastFiredAtMs));
}

/** Sends the first alert or a reminder, unless the user's presence suppresses it. */
function fire(plan: AlertPlan, condition: AlertCondition): void {
  const {entry, input} = plan;
  const route = findRoute(plan, condition, entry.watchMs ?? 0);
  if (!route) return;
  const {presence, channels, why} = route;
  const isNeed = condition.level === 'need';
  if (channels.length === 0) {
    plan.suppress(why);
    // A focused window does not prove that the user is there, so these conditions wait to see whether the user has left.
    const waits =
      isNeed || (presence === 'here' && (condition.kind === 'done' || condition.kind === 'suspended'));
    entry.isOver = !waits;
    if (entry.isOver) return;
    entry.watchMs = isNeed && presence === 'here' && !input.user?.atBoard ? FAST_PROBE_MS : SLOW_PROBE_MS;
    return plan.probeAfter(entry.watchMs);
  }
  // A user who watched the turn finish and then turned to another window already knows.
  if (condition.kind === 'done' && entry.silence && presence !== 'away') {
    entry.isOver = true;
    return;
  }

  const isReminder = entry.firstFiredAtMs !== null;
  for (const channel of [...channels, ...(isIgnored(plan) ? remoteChannels(condition, input) : [])])
    plan.send({channel, mode: 'new', why: isReminder ? `it is unanswered and ${why}` : why});
  if (isReminder) entry.reminders++;
  entry.firstFiredAtMs ??= input.nowMs;
  entry.unansweredSinceMs ??= input.nowMs;
  Object.assign(entry, {lastFiredAtMs: input.nowMs, silence: null, watchMs: null});
}

/** The push of a finished turn stays on the phone for hours, so its buttons are renewed even when the entry is over. */
function correctReplyButtons(plan: AlertPlan, condition: AlertCondition): void {
  const {entry, input} = plan;
  for (const channel of input.channels) {
    const delivery = entry.deliveries[channel.name];
    if (!delivery?.isShowing) continue;
    const wanted = describeContent(condition, entry, channel);
    if (!delivery.hasButtons && !wanted.hasButtons) continue;
    if (whyMuted(condition, input)) plan.withdraw(channel.name);
    else if (delivery.revision !== wanted.revision) plan.send({channel, mode: 'update', why: null});
  }
}

/**
 * For the quiet hours, when a push with new buttons might ring. Buttons die with a restart or a new login. Their push is
 * withdrawn, and `escalate` sends it again afterwards.
 */
function withdrawDeadButtons(plan: AlertPlan, condition: AlertCondition): void {
  if (condition.level !== 'need') return;
  for (const channel of plan.input.channels) {
    const delivery = plan.entry.deliveries[channel.name];
    if (!delivery?.isShowing || !delivery.hasButtons) continue;
    if (delivery.revision !== describeContent(condition, plan.entry, channel).revision)
      plan.forget(channel.name);
  }
}

/** Replaces a need's alerts that are out of date, because of a new request, new settings or dead buttons. */
function correct(plan: AlertPlan, condition: AlertCondition): void {
  if (condition.level !== 'need') return;
  for (const channel of plan.input.channels.filter(({canWithdraw}) => canWithdraw)) {
    const delivery = plan.entry.deliveries[channel.name];
    if (!delivery || plan.isSending(channel)) continue;
    const wanted = describeContent(condition, plan.entry, channel);
    // The request leaves the board a moment before the state changes.
    const isClosing = delivery.requestId !== null && wanted.requestId === null;
    const isChanged = condition.kind === 'prompt' && hasRequestChanged(delivery, wanted, channel);
    const isStale = delivery.isShowing && delivery.revision !== wanted.revision && !isClosing;
    if (delivery.isShowing && delivery.hasText && !channel.showsText)
      plan.send({channel, mode: 'update', why: 'it must no longer show text'});
    else if (isChanged) showNextRequest(plan, condition, channel, delivery);
    else if (isStale) plan.send({channel, mode: 'update', why: 'the earlier alert was out of date'});
  }
}

function showNextRequest(
  plan: AlertPlan,
  condition: AlertCondition,
  channel: ChannelInfo,
  shown: AlertDelivery,
): void {
  const {entry, input} = plan;
  const route = findRoute(plan, condition, 0);
  if (!route) return;
  const isRouted = route.channels.includes(channel);
  if (!channel.remote && isRouted) return plan.send({channel, mode: 'update', why: null});
  if (isRouted || (channel.remote && condition.requests.some(({id}) => id === shown.requestId)))
    return plan.send({channel, mode: 'new', why: 'another request waits'});

  // The user is answering at the computer, and sees the next request there.
  if (route.channels.length === 0 && entry.answeredOn === null) {
    plan.restart(route.why);
    return plan.wakeAt(input.nowMs);
  }
  plan.forget(channel.name);
  if (channel.remote) Object.assign(entry, {unansweredSinceMs: input.nowMs, answeredOn: null});
}

/** Repeats the attempts that failed. A local channel waits while the user's presence does not call for it. */
function retry(plan: AlertPlan, condition: AlertCondition): void {
  const {entry, input} = plan;
  for (const channel of input.channels) {
    const delivery = entry.deliveries[channel.name];
    if (delivery?.status !== 'waiting' || plan.isSending(channel)) continue;
    delivery.retryAtMs = Math.min(delivery.retryAtMs, input.nowMs + LONGEST_BACKOFF_MS);
    if (input.nowMs < delivery.retryAtMs) plan.wakeAt(delivery.retryAtMs);
    else if (channel.remote || (delivery.isUpdate && delivery.isShowing)) plan.send({channel, mode: 'retry'});
    else {
      const route = findRoute(plan, condition, entry.watchMs ?? 0);
      if (route?.channels.includes(channel)) plan.send({channel, mode: 'retry'});
      else if (route) plan.probeAfter((entry.watchMs ??= SLOW_PROBE_MS));
    }
  }
}

/**
 * Sends the alert to the remote channels that have not had it, once the user has ignored it or its route includes them.
 * The route changes when the user leaves, or with the settings, as when a damaged file is repaired.
 */
function escalate(plan: AlertPlan, condition: AlertCondition): void {
  const {entry, input} = plan;
  if (condition.level === 'notice' || entry.firstFiredAtMs === null) return;
  for (const channel of remoteChannels(condition, input)) {
    if (entry.deliveries[channel.name] || plan.isSending(channel)) continue;
    if (entry.answeredOn === channel.name) {
      if (pickRequest(condition, entry, channel))
        plan.send({channel, mode: 'new', why: 'you pressed a button'});
      continue;
    }
    const route = findRoute(plan, condition, SLOW_PROBE_MS);
    if (route?.channels.includes(channel)) plan.send({channel, mode: 'new', why: route.why});
    else if (route?.presence === 'nearby' && isIgnored(plan))
      plan.send({channel, mode: 'new', why: 'it went unanswered'});
    else plan.probeAfter(SLOW_PROBE_MS);
  }
}

function isIgnored({entry: {unansweredSinceMs}, input: {nowMs, settings}}: AlertPlan): boolean {
  const waitMs = settings.alerts.phoneAfterMinutes * MINUTE_MS;
  return unansweredSinceMs !== null && nowMs - unansweredSinceMs >= waitMs;
}

/** The route according to the probe that was just made. If no probe covered this session, it asks for one. */
function findRoute(plan: AlertPlan, condition: AlertCondition, probeAfterMs: number): Route | undefined {
  const {user} = plan.input;
  if (user && (!condition.session || user.watching.has(condition.session.id)))
    return chooseRoute(condition, user, plan.input);
  plan.probeAfter(probeAfterMs);
  return undefined;
}
