import type {ChannelName} from '../alert.ts';
import {digest} from '../text.ts';
import {MINUTE_MS, SECOND_MS} from '../time.ts';
import type {Cause} from './causes.ts';
import type {Entry} from './ledger.ts';
import {type Conditions, farChannels, routeOf, whyMuted, whyQuiet} from './route.ts';
import type {Whereabouts} from './whereabouts.ts';

/** While a need is kept back because the user is looking at it. */
const CLOSE_WATCH_MS = SECOND_MS;
/** While only their leaving the desk would change anything. A board tells of its own focus. */
const LOOSE_WATCH_MS = 15 * SECOND_MS;

const UNRAISED = {raisedAtMs: null, reminders: 0, watchMs: null};

/** One moment, as the policy is told of it. */
export interface Moment extends Conditions {
  /** Only right after a probe. Without it, whatever depends on presence asks for one and waits. */
  where: Whereabouts | undefined;
}

/** What to do about one cause now. */
export interface Step {
  entry: Entry;
  send?: ChannelName[];
  withdraw?: ChannelName[];
  log?: {kind: 'alert' | 'silence'; text: string};
  /** When the clock alone may change the verdict. */
  wakeAtMs?: number;
  /** How long after the last probe another is wanted; 0 when a verdict waits for it. */
  probeAfterMs?: number;
}

/** Takes one open cause along its chain: first alert, reminders, and the phone. */
export function advance(cause: Cause, entry: Entry, moment: Moment): Step {
  const {nowMs} = moment;
  if (cause.seen)
    return retract({...entry, isOver: true}, entry.isOver || entry.silence ? undefined : 'you have seen it');
  if (entry.isOver) return {entry};
  if (nowMs >= cause.atMs + cause.lifeMs) {
    const over = {...entry, isOver: true};
    return entry.raisedAtMs === null && !entry.silence ? keepBack(over, 'it is old news') : {entry: over};
  }
  const readyAtMs = Math.max(entry.openedAtMs + cause.settleMs, cause.kind === 'wait' ? cause.atMs : 0);
  if (entry.raisedAtMs === null && nowMs < readyAtMs) return {entry, wakeAtMs: readyAtMs};

  // A need starts afresh when the mute ends. Anything else is dropped.
  const muted = whyMuted(cause, moment);
  if (muted) return retract({...entry, ...UNRAISED, isOver: cause.level !== 'need'}, muted);

  const remindAtMs = reminderTimes(cause, entry, moment);
  const reminders = remindAtMs.filter((atMs) => atMs <= nowMs).length;
  const isDue = entry.raisedAtMs === null || reminders > entry.reminders;
  const step = isDue ? raise(cause, entry, reminders, moment) : followUp(cause, entry, moment);
  const nextMs = Math.min(...reminderTimes(cause, step.entry, moment).filter((atMs) => atMs > nowMs));
  return {...step, wakeAtMs: Math.min(nextMs, step.wakeAtMs ?? Infinity)};
}

/** Takes back what was sent, and logs the reason if it is news. */
export function retract(entry: Entry, why: string | undefined): Step {
  if (entry.sent.length === 0) return why ? keepBack(entry, why) : {entry};
  return {
    entry: {...entry, sent: [], isPushStale: false, silence: why ?? null},
    withdraw: entry.sent,
    log: why ? {kind: 'silence', text: `${entry.what}: withdrawn, as ${why}`} : undefined,
  };
}

function keepBack(entry: Entry, why: string): Step {
  if (entry.silence === why) return {entry};
  return {entry: {...entry, silence: why}, log: {kind: 'silence', text: `${entry.what}: silent, as ${why}`}};
}

function reminderTimes({kind}: Cause, {raisedAtMs}: Entry, {settings}: Moment): number[] {
  if (raisedAtMs === null || (kind !== 'prompt' && kind !== 'error')) return [];
  return settings.alerts.remindAfterMinutes.map((minutes) => raisedAtMs + minutes * MINUTE_MS);
}

/** The first alert, or a reminder. */
function raise(cause: Cause, entry: Entry, reminders: number, moment: Moment): Step {
  const isNeed = cause.level === 'need';
  const quiet = whyQuiet(moment);
  if (quiet) return {...keepBack({...entry, isOver: !isNeed}, quiet), wakeAtMs: nextMinute(moment)};

  const where = whereFor(cause, moment);
  if (!where) return {entry, probeAfterMs: entry.watchMs ?? 0};
  const {presence, channels, why} = routeOf(cause, where, moment);
  if (channels.length === 0) {
    // A window with the focus may face a chair that was left minutes ago, so a finished turn waits to see.
    const waits = isNeed || (cause.level === 'done' && presence === 'here');
    if (!waits) return keepBack({...entry, isOver: true}, why);
    const watchMs = isNeed && presence === 'here' && !where.atBoard ? CLOSE_WATCH_MS : LOOSE_WATCH_MS;
    return {...keepBack({...entry, watchMs}, why), probeAfterMs: watchMs};
  }
  // Whoever saw the turn finish and then turned to something else has been told.
  if (cause.level === 'done' && entry.silence && presence !== 'away')
    return {entry: {...entry, isOver: true}};

  const far = isIgnored(entry, moment) ? farChannels(cause, moment) : [];
  const raised = {
    ...entry,
    raisedAtMs: entry.raisedAtMs ?? moment.nowMs,
    reminders,
    shown: digest(cause.body),
  };
  const step = send(
    raised,
    [...new Set([...channels, ...far])],
    reminders > 0 ? `it is unanswered and ${why}` : why,
  );
  return {
    ...step,
    probeAfterMs: unreached(cause, step.entry, moment).length > 0 ? LOOSE_WATCH_MS : undefined,
  };
}

/** Between reminders: keeps what was sent true, and follows the user to the phone. */
function followUp(cause: Cause, entry: Entry, moment: Moment): Step {
  if (whyQuiet(moment)) return {entry, wakeAtMs: nextMinute(moment)};
  if (entry.isPushStale && moment.hasPhone)
    return {...send(entry, ['phone'], 'the sidecar restarted'), wakeAtMs: moment.nowMs};
  if (cause.kind === 'prompt' && entry.sent.includes('banner') && entry.shown !== digest(cause.body))
    return revise(cause, entry, moment);

  const far = unreached(cause, entry, moment);
  if (far.length === 0) return {entry};
  const where = whereFor(cause, moment);
  const route = where && routeOf(cause, where, moment);
  if (route?.presence === 'away') return send(entry, far, route.why);
  if (route?.presence === 'nearby' && isIgnored(entry, moment)) return send(entry, far, 'it went unanswered');
  return {entry, probeAfterMs: LOOSE_WATCH_MS};
}

/** The request has changed under the banner. One who is answering the queue needs none, until they leave it. */
function revise(cause: Cause, entry: Entry, moment: Moment): Step {
  const where = whereFor(cause, moment);
  if (!where) return {entry, probeAfterMs: 0};
  const {channels, why} = routeOf(cause, where, moment);
  const step: Step = channels.includes('banner')
    ? {entry: {...entry, shown: digest(cause.body)}, send: ['banner']}
    : retract({...entry, ...UNRAISED}, why);
  return {...step, wakeAtMs: moment.nowMs};
}

function send(entry: Entry, channels: ChannelName[], why: string): Step {
  const sent = [...new Set([...entry.sent, ...channels])];
  const isPushStale = entry.isPushStale && !channels.includes('phone');
  return {
    entry: {...entry, sent, isPushStale, silence: null, watchMs: null},
    send: channels,
    log: {kind: 'alert', text: `${entry.what}: ${channels.join(', ')}, as ${why}`},
  };
}

function unreached(cause: Cause, entry: Entry, moment: Moment): ChannelName[] {
  return cause.level === 'notice'
    ? []
    : farChannels(cause, moment).filter((name) => !entry.sent.includes(name));
}

function isIgnored({raisedAtMs}: Entry, {nowMs, settings}: Moment): boolean {
  return raisedAtMs !== null && nowMs - raisedAtMs >= settings.alerts.phoneAfterMinutes * MINUTE_MS;
}

/** A session that appeared while the probes ran is not covered by them. */
function whereFor({session}: Cause, {where}: Moment): Whereabouts | undefined {
  return !session || where?.watching.has(session.id) ? where : undefined;
}

function nextMinute({nowMs}: Moment): number {
  return (Math.floor(nowMs / MINUTE_MS) + 1) * MINUTE_MS;
}
