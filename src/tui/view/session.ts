import {type Session, stateWord, nameOf} from '../../core/session.ts';
import {cleanLine, plural} from '../../core/text.ts';
import {formatAge, formatClock} from '../../core/time.ts';
import type {Model} from '../model.ts';
import {clipMiddle, wrap} from '../../core/terminal-text/width.ts';
import {fit, join, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {STATE_ROLES} from '../../core/terminal-text/theme.ts';
import {formatTokens, formatUsd} from '../../usage/model/format.ts';

const NAME_WIDTH = 11;

type Detail = [name: string, value: string | false | null | undefined];

function formatFolder({cwd, host}: Session, home: string): string {
  const isAtHome = !host && (cwd === home || cwd.startsWith(`${home}/`));
  return cleanLine(isAtHome ? `~${cwd.slice(home.length)}` : [host, cwd].filter(Boolean).join(':'));
}

/** The title in the rule above a session's details. */
export function sessionTitle(session: Session, {home}: Model): ScreenLine {
  const {title, label, model, costUsd} = session;
  const details = [
    clipMiddle(formatFolder(session, home), 40),
    model,
    costUsd !== null && formatUsd(costUsd),
    session.location?.name,
  ];
  return join(
    [span(clipMiddle(title ?? label, 48), 'strong'), ...details.map((detail) => span(detail || '', 'faint'))],
    span(' · ', 'faint'),
  );
}

/** What a session does or last said, and the evidence for its state. */
export function sessionSummary(session: Session, width: number): ScreenLine[] {
  const {state, tool, detail, waitingFor, continuesAtMs, turn, evidence} = session;
  const said = [tool, detail].filter(Boolean).join('  ');
  const work = [
    turn?.durationMs && `took ${formatAge(turn.durationMs)}`,
    turn?.filesWritten && `wrote ${plural(turn.filesWritten, 'file')}`,
  ];
  const continuesAt = continuesAtMs !== null && formatClock(continuesAtMs);
  const details: Detail[] = [
    ['waits for', waitingFor],
    ['continues', continuesAt && `by itself at ${continuesAt}, when the limit resets`],
    ['turn', work.filter(Boolean).join(', ')],
    ['evidence', `${evidence}; ${stateWord(session)} since ${formatClock(session.sinceMs)}`],
  ];
  return [
    ...(said ? paragraph(said, width, state === 'error' ? STATE_ROLES.error : 'plain') : []),
    ...detailLines(details, width),
  ];
}

/** The details that `sessionSummary` leaves out. */
export function sessionDetails(session: Session, {home}: Model, width: number): ScreenLine[] {
  const {context, costUsd, pid} = session;
  const share = context?.share ? `, ${Math.round(context.share * 100)}% of the way to compaction` : '';
  const details: Detail[] = [
    ['label', nameOf(session)],
    ['title', session.title],
    ['folder', formatFolder(session, home)],
    ['branch', session.branch],
    ['agent', [session.agent, session.model, pid && `pid ${pid}`].filter(Boolean).join(', ')],
    ['context', context && `${formatTokens(context.tokens)} tokens${share}`],
    ['cost', costUsd !== null && formatUsd(costUsd)],
    ['terminal', session.location?.name],
    ['alerts', session.quiet ? "muted by the project's .bellboard.json" : session.muted && 'muted'],
  ];
  return detailLines(details, width);
}

function detailLines(details: Detail[], width: number): ScreenLine[] {
  return details.flatMap(([name, value]) =>
    (value ? wrap(value, width - NAME_WIDTH) : []).map((text, index) => [
      ...fit([span(index === 0 ? name : '', 'faint')], NAME_WIDTH),
      span(text, name === 'evidence' ? 'faint' : 'plain'),
    ]),
  );
}
