// Tells a new condition from one that was already announced, so that a state which flickers repeats no alert.
import type {AgentRequest} from '../../core/request.ts';
import {nameOf, type Session} from '../../core/session.ts';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../core/time.ts';
import type {AlertCondition} from './conditions.ts';
import {type AlertEntry, copyEntry} from './state.ts';

const MAX_ENTRIES_PER_KEY = 5;
const MAX_CLOSED_REQUESTS = 20;
/** A session can drop off the board for a moment, so its entries are kept for this long after it has gone. */
const MISSING_SESSION_MS = 10 * MINUTE_MS;
/** Longer than the longest usage window. */
const SESSIONLESS_NOTICE_MS = 8 * DAY_MS;

export function createEntry({kind, episode, session, what}: AlertCondition, nowMs: number): AlertEntry {
  return {
    kind,
    episode,
    requestTags: [],
    sessionId: session?.id ?? null,
    name: session && nameOf(session),
    what,
    openedAtMs: nowMs,
    closedAtMs: null,
    reopenedAtMs: null,
    missingSinceMs: null,
    resumedAtMs: null,
    firstFiredAtMs: null,
    lastFiredAtMs: null,
    reminders: 0,
    unansweredSinceMs: null,
    deliveries: {},
    answeredOn: null,
    answeredIds: [],
    silence: null,
    watchMs: null,
    isOver: false,
  };
}

/** A request whose answer the agent ignored has a tag of its own, because it deserves a new alert. */
function requestTags(requests: AgentRequest[]): string[] {
  return requests.map(({id, status}) => (status === 'unconfirmed' ? `${id} unconfirmed` : id));
}

/** The entry, open or closed, that already stands for this condition. Undefined when the condition is new. */
export function findEntry(history: AlertEntry[], condition: AlertCondition): AlertEntry | undefined {
  const entries = history.filter(({kind}) => kind === condition.kind);
  if (condition.kind === 'prompt') return findPromptEntry(entries, condition);
  if (condition.kind === 'limit') return entries.find((entry) => isSameLimit(entry, condition));
  // A suspended row keeps its episode, so only the time tells a second Ctrl-Z from the first.
  if (condition.kind === 'suspended')
    return entries.find(({closedAtMs}) => condition.atMs < (closedAtMs ?? Infinity));
  return entries.find(({episode}) => episode === condition.episode);
}

function findPromptEntry(entries: AlertEntry[], {episode, requests}: AlertCondition): AlertEntry | undefined {
  const tags = requestTags(requests);
  const newTags = tags.filter((tag) => !entries.some((entry) => entry.requestTags.includes(tag)));
  if (newTags.some((tag) => tag.endsWith(' unconfirmed'))) return undefined;

  // A request that joins an open need is part of that need. So is a question that waited behind an approval.
  const open = entries.find(({closedAtMs}) => closedAtMs === null);
  const sameEpisode = entries.find((entry) => entry.episode === episode);
  if (tags.length === 0) return sameEpisode && (open ?? sameEpisode);
  if (newTags.length === 0)
    return open ?? entries.find((entry) => tags.some((tag) => entry.requestTags.includes(tag)));
  // The state can be known before its request is.
  return sameEpisode === open || sameEpisode?.requestTags.length === 0 ? sameEpisode : undefined;
}

/** A session stays in `error` until its next turn, so the errors of an old and a new limit can be listed together. */
function isSameLimit({openedAtMs, closedAtMs}: AlertEntry, {atMs, session}: AlertCondition): boolean {
  if (closedAtMs !== null && atMs >= closedAtMs) return false;
  const promptedAtMs = session?.promptedAtMs ?? 0;
  const hasWorkedSince = promptedAtMs > openedAtMs && atMs - promptedAtMs > MINUTE_MS;
  return !hasWorkedSince && atMs < openedAtMs + HOUR_MS;
}

/** Brings an entry up to date with its condition, and reopens it if it was closed. */
export function refreshEntry(entry: AlertEntry, condition: AlertCondition, nowMs: number): void {
  const {episode, session, what, requests} = condition;
  Object.assign(entry, {episode, what, sessionId: session?.id ?? null, name: session && nameOf(session)});
  const tags = requestTags(requests);
  const closedTags = entry.requestTags.filter((tag) => !tags.includes(tag));
  entry.requestTags = [...closedTags.slice(-MAX_CLOSED_REQUESTS), ...tags];
  entry.answeredIds = entry.answeredIds.filter((id) =>
    requests.some((request) => request.id === id && request.status === 'open'),
  );
  if (entry.closedAtMs !== null) Object.assign(entry, {closedAtMs: null, reopenedAtMs: nowMs});

  // A time in the future means that the clock was set back, which must not delay an alert.
  for (const field of ['reopenedAtMs', 'firstFiredAtMs', 'lastFiredAtMs', 'unansweredSinceMs'] as const) {
    if ((entry[field] ?? 0) > nowMs) entry[field] = nowMs;
  }
  if (condition.kind !== 'limit') entry.openedAtMs = Math.min(entry.openedAtMs, nowMs);
}

/** Tags the requests whose answer was sent. If one comes back, its answer was lost, so it gets a new alert. */
export function markSentRequests(entry: AlertEntry, {requests}: Session): void {
  const isSent = (tag: string) => requests.some(({id, status}) => id === tag && status === 'sent');
  entry.requestTags = entry.requestTags.map((tag) => (isSent(tag) ? `${tag} sent` : tag));
}

/** Whether an entry stays open although its condition is not listed. An unreachable session may still wait. */
export function outlivesCondition(entry: AlertEntry, session: Session | undefined, nowMs: number): boolean {
  if (entry.sessionId === null) return nowMs - entry.openedAtMs < SESSIONLESS_NOTICE_MS;
  return session !== undefined && (session.unreachable || entry.kind === 'notice');
}

/** The entries that are worth keeping: the open one, and the latest closed ones for as long as their session lives. */
export function pruneHistory(
  history: AlertEntry[],
  sessions: Map<string, Session>,
  nowMs: number,
): AlertEntry[] {
  return history
    .map((entry) => {
      const isMissing = entry.sessionId !== null && !sessions.has(entry.sessionId);
      const missingSinceMs = isMissing ? Math.min(entry.missingSinceMs ?? nowMs, nowMs) : null;
      if (missingSinceMs === entry.missingSinceMs) return entry;
      return Object.assign(entry.closedAtMs === null ? entry : copyEntry(entry), {missingSinceMs});
    })
    .filter(({closedAtMs, sessionId, firstFiredAtMs, silence, isOver, missingSinceMs}) => {
      if (closedAtMs === null) return true;
      const wasDecided = firstFiredAtMs !== null || silence !== null || isOver;
      return wasDecided && sessionId !== null && nowMs - (missingSinceMs ?? nowMs) < MISSING_SESSION_MS;
    })
    .slice(0, MAX_ENTRIES_PER_KEY);
}
