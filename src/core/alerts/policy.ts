import type {Alert, ChannelName} from '../alert.ts';
import type {Session} from '../session.ts';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../time.ts';
import {type Cause, listCauses} from './causes.ts';
import {advance, type Moment, retract, type Step} from './chain.ts';
import {type Entry, type Ledger, openEntry} from './ledger.ts';

/** The key of the one banner that all finished turns share. */
const DONE_BANNER = 'done';

export interface Situation extends Moment {
  sessions: Session[];
  /** The services' notices that are not yet decided. */
  notices: Cause[];
}

export type Effect =
  | {type: 'send'; channel: ChannelName; alert: Alert}
  | {type: 'withdraw'; channel: ChannelName; key: string}
  | {type: 'log'; kind: 'alert' | 'silence'; text: string; session: string | null};

export interface Decision {
  ledger: Ledger;
  effects: Effect[];
  /** When to decide again although nothing changed. */
  wakeAtMs: number;
  /** How long after the last probe to make another, and to decide again with what it finds. */
  probeAfterMs: number;
}

/** The whole alert policy: from what was done so far and what holds now, what to do and when to look again. */
export function decide(ledger: Ledger, situation: Situation): Decision {
  const causes = [...listCauses(situation.sessions, situation.settings.alerts.events), ...situation.notices];
  const open = new Map(causes.map((cause) => [cause.key, cause]));
  const sessions = new Map(situation.sessions.map((session) => [session.id, session]));
  const next = new Map<string, Entry>();
  const steps: {key: string; step: Step; cause?: Cause}[] = [];

  for (const [key, entry] of Object.entries(ledger)) {
    const cause = open.get(key);
    if (cause ? continues(entry, cause) : outlivesCause(entry, sessions, situation.nowMs))
      next.set(key, entry);
    else steps.push({key, step: retract(entry, endReason(entry))});
  }
  for (const [key, cause] of open) {
    const entry = next.get(key) ?? openEntry(cause, situation.nowMs);
    const step = advance(cause, updated(entry, cause, situation.nowMs), situation);
    next.set(key, step.entry);
    steps.push({key, step, cause});
  }

  const effects = steps.flatMap(({key, step, cause}) => effectsOf(key, step, cause, next));
  return {
    ledger: Object.fromEntries(next),
    effects: withOneSound(effects),
    wakeAtMs: Math.min(...steps.map(({step}) => step.wakeAtMs ?? Infinity)),
    probeAfterMs: Math.min(...steps.map(({step}) => step.probeAfterMs ?? Infinity)),
  };
}

function continues(entry: Entry, cause: Cause): boolean {
  // A question that was waiting behind an approval comes back with its own episode, and is no news.
  if (cause.kind === 'prompt' && entry.kind === 'prompt' && cause.atMs < entry.openedAtMs) return true;
  if (cause.kind !== 'limit') return cause.episode === entry.episode;
  // A limit's errors stay until each session's next turn. It is a new one if it comes much later, or stops new work.
  const promptedAtMs = cause.session?.promptedAtMs ?? 0;
  const hadLifted = promptedAtMs > entry.openedAtMs && cause.atMs - promptedAtMs > MINUTE_MS;
  return !hadLifted && cause.atMs < entry.openedAtMs + HOUR_MS;
}

/** A lost link ends nothing; and a notice is remembered, since a service may give it again. */
function outlivesCause(entry: Entry, sessions: Map<string, Session>, nowMs: number): boolean {
  if (entry.sessionId === null) return nowMs - entry.openedAtMs < 8 * DAY_MS;
  const session = sessions.get(entry.sessionId);
  return session !== undefined && (session.unreachable || entry.kind === 'notice');
}

function endReason({kind, sent}: Entry): string | undefined {
  return sent.length > 0 && ['prompt', 'error', 'limit'].includes(kind) ? 'it no longer waits' : undefined;
}

/** Follows the cause's words. A time ahead of now means that the clock was set back, and must delay nothing. */
function updated(entry: Entry, cause: Cause, nowMs: number): Entry {
  const {kind, episode, sessionId, name, what} = openEntry(cause, nowMs);
  const openedAtMs = Math.min(entry.openedAtMs, kind === 'limit' ? Infinity : nowMs);
  const raisedAtMs = entry.raisedAtMs === null ? null : Math.min(entry.raisedAtMs, nowMs);
  return {...entry, kind, episode, sessionId, name, what, openedAtMs, raisedAtMs};
}

function effectsOf(key: string, step: Step, cause: Cause | undefined, ledger: Map<string, Entry>): Effect[] {
  const effects: Effect[] = [];
  const isShared = (channel: ChannelName) => channel === 'banner' && step.entry.kind === 'done';
  const countDone = () =>
    [...ledger.values()].filter(({kind, sent}) => kind === 'done' && sent.includes('banner')).length;

  for (const channel of step.withdraw ?? []) {
    if (!isShared(channel)) effects.push({type: 'withdraw', channel, key});
    else if (countDone() === 0) effects.push({type: 'withdraw', channel, key: DONE_BANNER});
  }
  if (cause) {
    const alert = alertOf(cause, step.entry.reminders);
    for (const channel of step.send ?? [])
      effects.push({
        type: 'send',
        channel,
        alert: isShared(channel) ? shared(alert, countDone() - 1) : alert,
      });
  }
  if (step.log) effects.push({type: 'log', ...step.log, session: step.entry.name});
  return effects;
}

/** What a channel gets of a cause. */
export function alertOf({key, level, title, body, session}: Cause, reminder: number): Alert {
  return {key, level, title, body, reminder, session};
}

function shared(alert: Alert, others: number): Alert {
  return {...alert, key: DONE_BANNER, title: others > 0 ? `${alert.title}, and ${others} more` : alert.title};
}

/** Alerts that come together ring once, with the most urgent sound. */
function withOneSound(effects: Effect[]): Effect[] {
  const sounds = effects.filter((effect) => effect.type === 'send' && effect.channel === 'sound');
  const kept = sounds.find((effect) => effect.type === 'send' && effect.alert.level === 'need') ?? sounds[0];
  return effects.filter((effect) => effect === kept || !sounds.includes(effect));
}
