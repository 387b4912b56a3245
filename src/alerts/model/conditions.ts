import type {Level, Notice} from '../../core/alert.ts';
import type {AgentRequest} from '../../core/request.ts';
import {needsYou, type Session, type SessionEvent, nameOf} from '../../core/session.ts';
import type {Settings} from '../../core/settings.ts';
import {cleanLine, digest} from '../../core/text.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {
  describeDone,
  describeEvent,
  describeNeed,
  describeWait,
  STARTING,
  SUSPENDED,
  type Words,
} from './wording.ts';

export const CAUSE_KINDS = [
  'prompt',
  'error',
  'limit',
  'starting',
  'suspended',
  'done',
  'wait',
  'event',
  'risk',
  'notice',
] as const;

/** Something that may deserve an alert, for as long as it is listed. */
export interface Cause extends Words {
  /** The alert's key. */
  key: string;
  /** Tells this cause from an earlier one with the same key. */
  episode: string;
  kind: (typeof CAUSE_KINDS)[number];
  level: Level;
  title: string;
  session: Session | null;
  /** When it is first worth an alert. */
  atMs: number;
  /** How long it is news. A need stays so until it ends. */
  lifeMs: number;
  /** How long it must last first, since the feed can show a state for a moment while its sources catch up. */
  settleMs: number;
  /** The user has been to the session since. */
  seen: boolean;
  /** The requests that wait for the user, those whose answer the agent ignored first. */
  requests: AgentRequest[];
  /** Why this cause gets no alert, wherever the user is. */
  whySilent?: string;
}

const LONG_WAIT_MS = 5 * MINUTE_MS;
/** Long enough to find that the user had just left, or has ignored the banner. */
const NEWS_MS = 15 * MINUTE_MS;
/** How long a process must stay in these states. A normal start and a short Ctrl-Z take less. */
const STARTING_MS = 10 * SECOND_MS;
const SUSPENDED_MS = 30 * SECOND_MS;

/** The risk flags and warnings of a request. */
type FlagsOf = (request: AgentRequest) => string[];

/** All that the sessions give cause for. */
export function listCauses(
  sessions: Session[],
  events: Settings['alerts']['events'],
  flagsOf: FlagsOf,
): Cause[] {
  const reachable = sessions.filter(({unreachable}) => !unreachable);
  const isLimited = ({state, limited, continuesAtMs}: Session) =>
    state === 'error' && limited && continuesAtMs === null;
  return [
    ...reachable
      .filter((session) => !isLimited(session))
      .flatMap((session) => stateCause(session, flagsOf) ?? []),
    ...limitCauses(reachable.filter(isLimited)),
    ...reachable.flatMap((session) => eventCauses(session, events)),
  ];
}

/** The cause that a service's notice is. */
export function noticeCause({key, title, body, session}: Notice, atMs: number): Cause {
  const words = {title: cleanLine(title), what: cleanLine(title), body: cleanLine(body)};
  const timing = {atMs, lifeMs: NEWS_MS, settleMs: 0};
  return {
    key,
    episode: '',
    kind: 'notice',
    level: 'notice',
    session,
    seen: false,
    requests: [],
    ...words,
    ...timing,
  };
}

function causeOf(session: Session, level: Level, kind: Cause['kind'], {what, body}: Words): Cause {
  return {
    key: `${level === 'need' ? level : kind}-${session.id}`,
    episode: session.episode,
    kind,
    level,
    what,
    title: cleanLine(`${nameOf(session)} ${what}`),
    // Strict privacy leaves no text, and some platforms show no banner without a body.
    body: cleanLine(body || session.cwd),
    session,
    atMs: session.sinceMs,
    lifeMs: level === 'need' ? Infinity : NEWS_MS,
    settleMs: 50,
    seen: false,
    requests: [],
  };
}

function stateCause(session: Session, flagsOf: FlagsOf): Cause | undefined {
  const {state, unseen, sinceMs, continuesAtMs, turn} = session;
  if (session.process === 'starting')
    return {...causeOf(session, 'need', 'starting', STARTING), settleMs: STARTING_MS};
  if (session.process === 'suspended')
    return {...causeOf(session, 'notice', 'suspended', SUSPENDED), settleMs: SUSPENDED_MS, lifeMs: Infinity};
  if (state === 'error') {
    const whySilent = continuesAtMs === null ? undefined : 'the agent will go on by itself';
    return {...causeOf(session, 'need', 'error', describeNeed(session)), seen: !unseen, whySilent};
  }
  if (needsYou(session)) return promptCause(session, flagsOf);

  const whySilent = turn?.prompted === false ? 'nobody prompted the turn' : undefined;
  if (state === 'done')
    return {
      ...causeOf(session, 'done', 'done', describeDone(session)),
      // A turn that nobody prompted is never unseen, although nobody has looked at it.
      seen: !unseen && !whySilent,
      settleMs: 250,
      whySilent,
    };
  if (state === 'background')
    return {
      ...causeOf(session, 'notice', 'wait', describeWait(session)),
      atMs: sinceMs + LONG_WAIT_MS,
      whySilent,
    };
  return undefined;
}

function promptCause(session: Session, flagsOf: FlagsOf): Cause | undefined {
  const requests = [
    ...session.requests.filter(({status}) => status === 'unconfirmed'),
    ...session.requests.filter(({status}) => status !== 'unconfirmed' && status !== 'sent'),
  ];
  if (session.requests.length > 0 && requests.length === 0) return undefined;
  const cause = causeOf(
    session,
    'need',
    'prompt',
    describeNeed({...session, requests}, requests.slice(0, 1).flatMap(flagsOf)),
  );
  // The request, which says what is asked, can come a moment after the state.
  return requests.length > 0 ? {...cause, requests} : {...cause, settleMs: 150};
}

/** One cause for each account, which its newest audible session stands for. */
function limitCauses(stopped: Session[]): Cause[] {
  const accountOf = ({host, agent, configDir: home}: Session) => digest(JSON.stringify([host, agent, home]));
  const isHushed = ({muted, quiet}: Session) => Number(muted || quiet);
  const accounts = new Map<string, {speaker: Session; count: number}>();
  for (const session of stopped.toSorted((a, b) => isHushed(a) - isHushed(b) || b.sinceMs - a.sinceMs)) {
    const {speaker = session, count = 0} = accounts.get(accountOf(session)) ?? {};
    accounts.set(accountOf(session), {speaker, count: count + 1});
  }
  return [...accounts].map(([account, {speaker, count}]) => {
    const cause = causeOf(speaker, 'need', 'limit', describeNeed(speaker));
    const title = count > 1 ? `A usage limit stopped ${count} sessions` : cause.title;
    return {...cause, key: `limit-${account}`, episode: '', title, seen: !speaker.unseen};
  });
}

const EVENT_SETTINGS = {
  compactStart: 'compaction',
  compactEnd: 'compaction',
  commandFailed: 'failedCommand',
  riskyCommand: 'riskyCommand',
} as const;

/** The newest event for each setting that is on, so that a compaction's end replaces its start. */
function eventCauses(session: Session, enabled: Settings['alerts']['events']): Cause[] {
  const newest = new Map<string, SessionEvent>();
  for (const event of session.events.toSorted((a, b) => a.atMs - b.atMs)) {
    if (enabled[EVENT_SETTINGS[event.kind]]) newest.set(EVENT_SETTINGS[event.kind], event);
  }
  return [...newest].map(([setting, event]) => ({
    ...causeOf(session, 'notice', event.kind === 'riskyCommand' ? 'risk' : 'event', describeEvent(event)),
    key: `${setting}-${session.id}`,
    episode: `${event.kind}-${event.atMs}`,
    atMs: event.atMs,
    lifeMs: MINUTE_MS,
    settleMs: 0,
  }));
}
