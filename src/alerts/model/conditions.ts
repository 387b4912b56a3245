import type {Level, Notice} from '../../core/alert.ts';
import type {AgentRequest} from '../../core/request.ts';
import {nameOf, needsYou, type Session, type SessionEvent} from '../../core/session.ts';
import type {Settings} from '../../core/settings.ts';
import {cleanLine, digest} from '../../core/text.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {
  type AlertWording,
  describeDone,
  describeEvent,
  describeNeed,
  describeWait,
  STARTING,
  SUSPENDED,
} from './wording.ts';

export const CONDITION_KINDS = [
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

/** Something that may deserve an alert, such as a waiting prompt. It lasts while `listConditions` returns it. */
export interface AlertCondition extends AlertWording {
  /** The alert's key. */
  key: string;
  /** Tells this condition from an earlier one with the same key. */
  episode: string;
  kind: (typeof CONDITION_KINDS)[number];
  level: Level;
  title: string;
  session: Session | null;
  /** When it is first worth an alert. */
  atMs: number;
  /** How long after `atMs` an alert is still worth sending. For a need there is no limit. */
  lifeMs: number;
  /** How long it must last before the first alert. A state can show for a moment while its sources catch up. */
  settleMs: number;
  /** The user has visited the session since the condition began. */
  seen: boolean;
  /** The requests that wait for the user, those whose answer the agent ignored first. */
  requests: AgentRequest[];
  /** See `Alert.takesReply`. */
  takesReply?: boolean;
  /** Why this condition gets no alert, wherever the user is. */
  whySilent?: string;
}

const LONG_WAIT_MS = 5 * MINUTE_MS;
/** Long enough to find that the user had just left, or has ignored the banner. */
const NEWS_MS = 15 * MINUTE_MS;
/** How long a process must stay in these states. A normal start and a short Ctrl-Z take less. */
const STARTING_MS = 10 * SECOND_MS;
const SUSPENDED_MS = 30 * SECOND_MS;
/** On a busy machine, an agent takes a while after the error to say that it will wait for the limit's reset. */
const LIMIT_MS = 3 * SECOND_MS;
/** A result or an error can show for a moment before a queued prompt or `/compact` starts. */
const TURN_END_MS = 250;

/** The risk flags and warnings of a request. */
type ListFlags = (request: AgentRequest) => string[];

/** Every condition that holds for these sessions now. */
export function listConditions(
  sessions: Session[],
  events: Settings['alerts']['events'],
  listFlags: ListFlags,
): AlertCondition[] {
  const reachable = sessions.filter(({unreachable}) => !unreachable);
  const isLimited = ({state, limited, continuesAtMs}: Session) =>
    state === 'error' && limited && continuesAtMs === null;
  return [
    ...reachable
      .filter((session) => !isLimited(session))
      .flatMap((session) => findStateCondition(session, listFlags) ?? []),
    ...listLimitConditions(reachable.filter(isLimited)),
    ...reachable.flatMap((session) => listEventConditions(session, events)),
  ];
}

export function createNoticeCondition({key, title, body, session}: Notice, atMs: number): AlertCondition {
  const wording = {title: cleanLine(title), what: cleanLine(title), body: cleanLine(body)};
  const timing = {atMs, lifeMs: NEWS_MS, settleMs: 0};
  const identity = {key, episode: '', kind: 'notice', level: 'notice'} as const;
  return {...identity, ...wording, ...timing, session, seen: false, requests: []};
}

function createCondition(
  session: Session,
  level: Level,
  kind: AlertCondition['kind'],
  {what, body}: AlertWording,
): AlertCondition {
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
    takesReply: ['done', 'error', 'limit'].includes(kind) && session.whyNoReply === null,
  };
}

function findStateCondition(session: Session, listFlags: ListFlags): AlertCondition | undefined {
  const {state, unseen, sinceMs, continuesAtMs, turn} = session;
  if (session.process === 'starting')
    return {...createCondition(session, 'need', 'starting', STARTING), settleMs: STARTING_MS};
  if (session.process === 'suspended')
    return {
      ...createCondition(session, 'notice', 'suspended', SUSPENDED),
      settleMs: SUSPENDED_MS,
      lifeMs: Infinity,
    };
  if (state === 'error') {
    const whySilent = continuesAtMs === null ? undefined : 'the agent will continue by itself';
    const condition = createCondition(session, 'need', 'error', describeNeed(session));
    return {...condition, seen: !unseen, settleMs: TURN_END_MS, whySilent};
  }
  if (needsYou(session)) return findPromptCondition(session, listFlags);

  const whySilent = turn?.prompted === false ? 'nobody prompted the turn' : undefined;
  if (state === 'done')
    return {
      ...createCondition(session, 'done', 'done', describeDone(session)),
      // `unseen` is always false for a turn that nobody prompted, so it does not prove a visit.
      seen: !unseen && !whySilent,
      settleMs: TURN_END_MS,
      whySilent,
    };
  if (state === 'background')
    return {
      ...createCondition(session, 'notice', 'wait', describeWait(session)),
      atMs: sinceMs + LONG_WAIT_MS,
      whySilent,
    };
  return undefined;
}

function findPromptCondition(session: Session, listFlags: ListFlags): AlertCondition | undefined {
  const requests = [
    ...session.requests.filter(({status}) => status === 'unconfirmed'),
    ...session.requests.filter(({status}) => status !== 'unconfirmed' && status !== 'sent'),
  ];
  if (session.requests.length > 0 && requests.length === 0) return undefined;
  const wording = describeNeed({...session, requests}, requests.slice(0, 1).flatMap(listFlags));
  const condition = createCondition(session, 'need', 'prompt', wording);
  // The request, which says what is asked, can come a moment after the state.
  return requests.length > 0 ? {...condition, requests} : {...condition, settleMs: 150};
}

/** One condition for each account, worded for its newest session that is not silenced. */
function listLimitConditions(stopped: Session[]): AlertCondition[] {
  const accountKey = ({host, agent, configDir}: Session) => digest(JSON.stringify([host, agent, configDir]));
  const isSilenced = ({muted, quiet}: Session) => Number(muted || quiet);
  const accounts = new Map<string, {newest: Session; count: number}>();
  for (const session of stopped.toSorted((a, b) => isSilenced(a) - isSilenced(b) || b.sinceMs - a.sinceMs)) {
    const {newest = session, count = 0} = accounts.get(accountKey(session)) ?? {};
    accounts.set(accountKey(session), {newest, count: count + 1});
  }
  return [...accounts].map(([account, {newest, count}]) => {
    const condition = createCondition(newest, 'need', 'limit', describeNeed(newest));
    const title = count > 1 ? `A usage limit stopped ${count} sessions` : condition.title;
    const takesReply = count === 1 && condition.takesReply;
    return {
      ...condition,
      key: `limit-${account}`,
      episode: '',
      title,
      seen: !newest.unseen,
      takesReply,
      settleMs: LIMIT_MS,
    };
  });
}

const EVENT_SETTINGS = {
  compactStart: 'compaction',
  compactEnd: 'compaction',
  commandFailed: 'failedCommand',
  riskyCommand: 'riskyCommand',
} as const;

/** The newest event for each setting that is on, so that a compaction's end replaces its start. */
function listEventConditions(session: Session, enabled: Settings['alerts']['events']): AlertCondition[] {
  const newest = new Map<string, SessionEvent>();
  for (const event of session.events.toSorted((a, b) => a.atMs - b.atMs)) {
    if (enabled[EVENT_SETTINGS[event.kind]]) newest.set(EVENT_SETTINGS[event.kind], event);
  }
  return [...newest].map(([setting, event]) => ({
    ...createCondition(
      session,
      'notice',
      setting === 'riskyCommand' ? 'risk' : 'event',
      describeEvent(event),
    ),
    key: `${setting}-${session.id}`,
    episode: `${event.kind}-${event.atMs}`,
    atMs: event.atMs,
    lifeMs: MINUTE_MS,
    settleMs: 0,
  }));
}
