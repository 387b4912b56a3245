import {listFlags} from '../../approvals/model/flags.ts';
import type {Board} from '../../core/board.ts';
import {needsYou, type PullRequest, type Session, stateWord} from '../../core/session.ts';
import {gap, join, type ScreenLine, span, type Span} from '../../core/terminal-text/line.ts';
import {type ColorRole, STATE_ROLES} from '../../core/terminal-text/theme.ts';
import {DAY_MS, formatAge, formatClock, formatMoment, MINUTE_MS} from '../../core/time.ts';
import {formatTokens, formatUsd} from '../../usage/model/format.ts';
import {progressBar} from '../text/widgets.ts';

const URGENT_FOR_MS = 10 * MINUTE_MS;
const BAR_CELLS = 5;

const PULL_REQUEST_MARKS: Record<NonNullable<PullRequest['state']>, [text: string, role: ColorRole]> = {
  open: ['open', 'faint'],
  draft: ['draft', 'faint'],
  approved: ['✓', 'good'],
  'changes-requested': ['✗', 'danger'],
  merged: ['merged', 'asking'],
  closed: ['closed', 'faint'],
};

/** A need is bold only at first, and only while it is not muted. */
export function isUrgent(session: Session, nowMs: number): boolean {
  const isFresh = nowMs - session.sinceMs < URGENT_FOR_MS;
  return needsYou(session) && isFresh && !session.muted && !session.quiet;
}

/** Text in the colour of a session's state. A result that was seen is faint. */
export function inStateColor(text: string, session: Session, nowMs: number): Span {
  const {state, unseen} = session;
  return span(text, state === 'done' && !unseen ? 'faint' : STATE_ROLES[state], isUrgent(session, nowMs));
}

/** The mark of something that the user has not seen. An open request needs none. */
export function unseenMark({state, unseen}: Session): string {
  return unseen && state !== 'approval' && state !== 'question' ? ' •' : '';
}

export function stateText(session: Session): string {
  return stateWord(session) + unseenMark(session);
}

export function ageCell(session: Session, nowMs: number): ScreenLine {
  return [span(formatAge(nowMs - session.sinceMs), needsYou(session) ? 'plain' : 'faint')];
}

export function pullRequestCell({pullRequest}: Session): ScreenLine {
  if (!pullRequest) return [];
  const {number, state} = pullRequest;
  return join([span(`#${number}`, 'faint'), state ? span(...PULL_REQUEST_MARKS[state]) : []], gap(1));
}

/** How near the context is to compaction, or its size if the compaction threshold is unknown. */
export function contextCell({context}: Session): ScreenLine {
  if (!context) return [];
  if (context.share === null) return [span(formatTokens(context.tokens), 'faint')];
  return [...progressBar(context.share, BAR_CELLS), span(formatPercent(context.share), 'faint')];
}

/** The width of `contextCell`, without the cost of drawing a bar for every session. */
export function measureContext({context}: Session): number {
  if (!context) return 0;
  if (context.share === null) return formatTokens(context.tokens).length;
  return BAR_CELLS + formatPercent(context.share).length;
}

function formatPercent(share: number): string {
  return ` ${Math.round(share * 100)}%`.padStart(4);
}

export function costCell({costUsd}: Session): ScreenLine {
  return [span(costUsd === null ? '' : formatUsd(costUsd), 'faint')];
}

/** When the session goes on by itself. A weekly limit can be days away, so such a time has its date. */
export function formatContinueTime({continuesAtMs, sinceMs}: Session): string | null {
  if (continuesAtMs === null) return null;
  return continuesAtMs - sinceMs < DAY_MS ? formatClock(continuesAtMs) : formatMoment(continuesAtMs, sinceMs);
}

/** What the session asks, does or last said. */
export function detailCell(session: Session, settings: Board['settings']): ScreenLine {
  const waiting = session.requests.filter(({status}) => status !== 'sent');
  const request = waiting[0] ?? session.requests[0];
  const tool = request ? request.kind === 'permission' && request.tool : session.tool;
  const continuesAt = formatContinueTime(session);
  const isQuiet = !needsYou(session) && !session.unseen;
  const parts = [
    span(request?.status === 'sent' ? 'sent' : '', 'good'),
    span(waiting.length > 1 ? `+${waiting.length - 1}` : '', 'attention', true),
    span(continuesAt ? `continues at ${continuesAt} ·` : ''),
    span(tool || '', 'faint'),
    span(request && listFlags(request, settings).length > 0 ? '!' : '', 'danger', true),
    span(request?.summary || session.detail || session.waitingFor || '', isQuiet ? 'faint' : 'plain'),
  ];
  return join(parts, gap(1));
}
