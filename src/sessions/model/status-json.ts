import type {Board} from '../../core/board.ts';
import type {ClosedSession} from '../../core/closed-session.ts';
import {statusFlags} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';

/** What `status --json` prints. Fields may be added; none changes its meaning within a version. */
export function toStatusJson({sessions, closed, unattended, muted, presence, notes}: Board) {
  return {
    version: 1,
    sessions: sessions.map(toSessionJson),
    closed: closed.map(toClosedJson),
    unattended,
    muted,
    presence,
    notes,
  };
}

/** One session, as `status --json` and `wait --json` print it. */
export function toSessionJson(session: Session) {
  const requests = session.requests.map((request) => ({
    ...pick(request, ['id', 'kind', 'tool', 'summary', 'status', 'whyNot', 'subagent']),
    ...statusFlags(request),
  }));
  return {
    ...pick(session, ['id', 'agent', 'host', 'number', 'state', 'process']),
    since: new Date(session.sinceMs).toISOString(),
    ...pick(session, ['label', 'title', 'cwd', 'pid', 'detail', 'unseen', 'muted', 'project', 'branch']),
    ...pick(session, ['model', 'tool', 'evidence', 'waitingFor', 'unreachable', 'context', 'costUsd']),
    ...pick(session, ['repository', 'pullRequest']),
    ...pick(session, ['name', 'permissionMode']),
    continuesAt: session.continuesAtMs === null ? null : new Date(session.continuesAtMs).toISOString(),
    terminal: session.location?.name ?? null,
    requests,
  };
}

function toClosedJson(session: ClosedSession) {
  return {
    ...pick(session, ['id', 'agent', 'conversationId', 'label', 'title', 'cwd', 'project', 'state']),
    closedAt: new Date(session.closedAtMs).toISOString(),
  };
}

function pick<T, Key extends keyof T>(source: T, keys: Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<T, Key>;
}
