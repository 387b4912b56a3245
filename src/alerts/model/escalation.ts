// The timing of one alert: the first alert, reminders, corrections, retries, and escalation to remote channels.
import type {ChannelInfo} from '../../core/alert.ts';
import {LONGEST_BACKOFF_MS} from '../../core/backoff.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import type {Cause} from './conditions.ts';
import {describeContent, hasRequestChanged, pickRequest} from './content.ts';
import {remoteChannels, type Route, routeOf, whyMuted, whyQuiet} from './route.ts';
import type {Delivery} from './state.ts';
import type {Step} from './step.ts';

/** How often to probe while a need is suppressed because the user is looking at its terminal. */
const FAST_PROBE_MS = SECOND_MS;
/** How often to probe while only the user's leaving would change anything. A board reports its own focus. */
const SLOW_PROBE_MS = 15 * SECOND_MS;

/** Decides what to do now about a cause that is listed. */
export function advance(step: Step, cause: Cause): void {
  const {entry, moment} = step;
  const {nowMs} = moment;
  if (cause.seen) {
    const why = 'you have seen it';
    const isNews = !entry.isOver && !entry.silence;
    step.withdrawAll(why);
    if (isNews) step.suppress(why);
    entry.isOver = true;
  }
  if (!entry.isOver && nowMs >= Math.max(cause.atMs, entry.resumedAtMs ?? 0) + cause.lifeMs) {
    const deliveries = Object.values(entry.deliveries);
    if (!entry.silence && deliveries.every(({status}) => status === 'waiting'))
      step.suppress(deliveries.length > 0 ? 'no channel delivered it in time' : 'it happened too long ago');
    entry.isOver = true;
  }
  if (entry.isOver) return;

  const settledAtMs = (entry.reopenedAtMs ?? entry.openedAtMs) + cause.settleMs;
  const readyAtMs = Math.max(settledAtMs, cause.kind === 'wait' ? cause.atMs : 0);
  const isSettling = entry.firstFiredAtMs === null || entry.reopenedAtMs !== null;
  if (isSettling && nowMs < readyAtMs) return step.wakeAt(readyAtMs);

  // A need is announced afresh when the mute ends. Anything else is dropped.
  const muted = whyMuted(cause, moment);
  if (muted) {
    entry.isOver = cause.level !== 'need';
    return step.restart(muted);
  }

  const isDue = entry.firstFiredAtMs === null || nextReminderAtMs(step, cause) <= nowMs;
  const quiet = whyQuiet(moment);
  if (quiet) {
    if (isDue) step.suppress(quiet);
    entry.isOver = isDue && cause.level !== 'need';
    return step.wakeAt((Math.floor(nowMs / MINUTE_MS) + 1) * MINUTE_MS);
  }

  if (isDue) fire(step, cause);
  if (entry.firstFiredAtMs !== null && (!isDue || moment.where)) {
    correct(step, cause);
    retry(step, cause);
    escalate(step, cause);
  }
  if (nextReminderAtMs(step, cause) > nowMs) step.wakeAt(nextReminderAtMs(step, cause));
}

function nextReminderAtMs({entry, moment}: Step, {kind}: Cause): number {
  const {firstFiredAtMs, lastFiredAtMs, reopenedAtMs} = entry;
  if (firstFiredAtMs === null || lastFiredAtMs === null || (kind !== 'prompt' && kind !== 'error'))
    return Infinity;
  const delaysMs = moment.settings.alerts.remindAfterMinutes.map((minutes) => minutes * MINUTE_MS);
  const times = delaysMs.map((delayMs) => firstFiredAtMs + delayMs);
  // A prompt that comes back has lost its alerts, so it gets a reminder even if the regular ones are used up.
  if (kind === 'prompt' && reopenedAtMs !== null && reopenedAtMs > lastFiredAtMs)
    times.push(reopenedAtMs + Math.min(...delaysMs));
  return Math.min(...times.filter((atMs) => atMs > lastFiredAtMs));
}

/** Sends the first alert or a reminder, unless the user's presence suppresses it. */
function fire(step: Step, cause: Cause): void {
  const {entry, moment} = step;
  const route = findRoute(step, cause, entry.watchMs ?? 0);
  if (!route) return;
  const {presence, channels, why} = route;
  const isNeed = cause.level === 'need';
  if (channels.length === 0) {
    step.suppress(why);
    // A focused window does not prove that the user is there, so these wait to see whether the user has left.
    const waits = isNeed || (presence === 'here' && (cause.kind === 'done' || cause.kind === 'suspended'));
    entry.isOver = !waits;
    if (entry.isOver) return;
    entry.watchMs = isNeed && presence === 'here' && !moment.where?.atBoard ? FAST_PROBE_MS : SLOW_PROBE_MS;
    return step.probeAfter(entry.watchMs);
  }
  // A user who watched the turn finish and then turned to another window already knows.
  if (cause.kind === 'done' && entry.silence && presence !== 'away') {
    entry.isOver = true;
    return;
  }

  const isReminder = entry.firstFiredAtMs !== null;
  for (const channel of [...channels, ...(isIgnored(step) ? remoteChannels(cause, moment) : [])])
    step.send({channel, mode: 'new', why: isReminder ? `it is unanswered and ${why}` : why});
  if (isReminder) entry.reminders++;
  entry.firstFiredAtMs ??= moment.nowMs;
  entry.unansweredSinceMs ??= moment.nowMs;
  Object.assign(entry, {lastFiredAtMs: moment.nowMs, silence: null, watchMs: null});
}

/** Replaces a need's alerts that are out of date, because of a new request, new settings or dead buttons. */
function correct(step: Step, cause: Cause): void {
  if (cause.level !== 'need') return;
  for (const channel of step.moment.channels.filter(({canWithdraw}) => canWithdraw)) {
    const delivery = step.entry.deliveries[channel.name];
    if (!delivery || step.isSending(channel)) continue;
    const wanted = describeContent(cause, step.entry, channel);
    // The request leaves the board a moment before the state changes.
    const isClosing = delivery.requestId !== null && wanted.requestId === null;
    const isChanged = cause.kind === 'prompt' && hasRequestChanged(delivery, wanted, channel);
    const isStale = delivery.isShowing && delivery.revision !== wanted.revision && !isClosing;
    if (delivery.isShowing && delivery.hasText && !channel.showsText)
      step.send({channel, mode: 'update', why: 'it must no longer show text'});
    else if (isChanged) showNextRequest(step, cause, channel, delivery);
    else if (isStale) step.send({channel, mode: 'update', why: 'the earlier alert was out of date'});
  }
}

function showNextRequest(step: Step, cause: Cause, channel: ChannelInfo, shown: Delivery): void {
  const {entry, moment} = step;
  const route = findRoute(step, cause, 0);
  if (!route) return;
  const isRouted = route.channels.includes(channel);
  if (!channel.remote && isRouted) return step.send({channel, mode: 'update', why: null});
  if (isRouted || (channel.remote && cause.requests.some(({id}) => id === shown.requestId)))
    return step.send({channel, mode: 'new', why: 'another request waits'});

  // The user is answering at the computer, and sees the next request there.
  if (route.channels.length === 0 && entry.answeredOn === null) {
    step.restart(route.why);
    return step.wakeAt(moment.nowMs);
  }
  step.forget(channel.name);
  if (channel.remote) Object.assign(entry, {unansweredSinceMs: moment.nowMs, answeredOn: null});
}

/** Repeats the attempts that failed. A local channel waits while the user's presence does not call for it. */
function retry(step: Step, cause: Cause): void {
  const {entry, moment} = step;
  for (const channel of moment.channels) {
    const delivery = entry.deliveries[channel.name];
    if (delivery?.status !== 'waiting' || step.isSending(channel)) continue;
    delivery.retryAtMs = Math.min(delivery.retryAtMs, moment.nowMs + LONGEST_BACKOFF_MS);
    if (moment.nowMs < delivery.retryAtMs) step.wakeAt(delivery.retryAtMs);
    else if (channel.remote || (delivery.isUpdate && delivery.isShowing)) step.send({channel, mode: 'retry'});
    else {
      const route = findRoute(step, cause, entry.watchMs ?? 0);
      if (route?.channels.includes(channel)) step.send({channel, mode: 'retry'});
      else if (route) step.probeAfter((entry.watchMs ??= SLOW_PROBE_MS));
    }
  }
}

/** Sends the alert to the remote channels that have not had it, once the user is away or has ignored it. */
function escalate(step: Step, cause: Cause): void {
  const {entry, moment} = step;
  if (cause.level === 'notice' || entry.firstFiredAtMs === null) return;
  for (const channel of remoteChannels(cause, moment)) {
    if (entry.deliveries[channel.name] || step.isSending(channel)) continue;
    if (entry.answeredOn === channel.name) {
      if (pickRequest(cause, entry, channel)) step.send({channel, mode: 'new', why: 'you pressed a button'});
      continue;
    }
    const route = findRoute(step, cause, SLOW_PROBE_MS);
    if (route?.presence === 'away') step.send({channel, mode: 'new', why: route.why});
    else if (route?.presence === 'nearby' && isIgnored(step))
      step.send({channel, mode: 'new', why: 'it went unanswered'});
    else step.probeAfter(SLOW_PROBE_MS);
  }
}

function isIgnored({entry: {unansweredSinceMs}, moment: {nowMs, settings}}: Step): boolean {
  const waitMs = settings.alerts.phoneAfterMinutes * MINUTE_MS;
  return unansweredSinceMs !== null && nowMs - unansweredSinceMs >= waitMs;
}

/** The route by the probe that was just made. Without one that covered this session, it asks for a probe. */
function findRoute(step: Step, cause: Cause, probeAfterMs: number): Route | undefined {
  const {where} = step.moment;
  if (where && (!cause.session || where.watching.has(cause.session.id)))
    return routeOf(cause, where, step.moment);
  step.probeAfter(probeAfterMs);
  return undefined;
}
