import {type Session, stateWord, nameOf} from '../../core/session.ts';
import {cleanLine, plural} from '../../core/text.ts';
import {formatAge, formatClock} from '../../core/time.ts';
import {formatContinueTime} from './row-cells.ts';
import type {Model, Row} from '../model.ts';
import {clipMiddle, widthOf, wrap} from '../../core/terminal-text/width.ts';
import {clip, fit, join, lineWidth, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {STATE_ROLES} from '../../core/terminal-text/theme.ts';
import {formatTokens, formatUsd} from '../../usage/model/format.ts';

const NAME_WIDTH = 11;
const SEPARATOR = ' · ';

type Value = string | false | null | undefined;
type Detail = [name: string, value: Value];

function formatFolder({cwd, host}: Row, home: string): string {
  const isAtHome = !host && (cwd === home || cwd.startsWith(`${home}/`));
  return cleanLine(isAtHome ? `~${cwd.slice(home.length)}` : [host, cwd].filter(Boolean).join(':'));
}

/** A session's title, or its label if it has none. */
export function sessionName({title, label}: Row, width: number): ScreenLine {
  return clip([span(title ?? label, 'strong')], width);
}

/** The name and the facts on one line, for a rule. */
export function sessionTitle(row: Row, model: Model, width: number): ScreenLine {
  const name = sessionName(row, Math.min(width, 48));
  const facts = sessionFacts(row, model, width - lineWidth(name) - SEPARATOR.length);
  return join([name, facts], span(SEPARATOR, 'faint'));
}

/** The folder, the model, the permission mode and so on. A narrow line drops the facts with the highest rank first. */
export function sessionFacts(row: Row, {home}: Model, width: number): ScreenLine {
  const folder = clipMiddle(formatFolder(row, home), 36);
  const ranked: [text: Value, rank: number][] =
    'closedAtMs' in row
      ? [
          [folder, 1],
          [`closed at ${formatClock(row.closedAtMs)}`, 0],
        ]
      : [
          [folder, 1],
          [row.branch, 5],
          [row.model, 4],
          [row.permissionMode && `${row.permissionMode} mode`, 0],
          [row.context?.share ? `${Math.round(row.context.share * 100)}% context` : '', 6],
          [row.costUsd !== null && formatUsd(row.costUsd), 3],
          [row.location?.name, 2],
        ];
  for (let maxRank = ranked.length; maxRank >= 0; maxRank--) {
    const text = ranked.flatMap(([fact, rank]) => (fact && rank <= maxRank ? fact : [])).join(SEPARATOR);
    if (widthOf(text) <= width) return [span(text, 'faint')];
  }
  return [];
}

/** What a session does or last said. It stands in for a conversation that cannot be shown. */
export function sessionSummary(session: Session, width: number): ScreenLine[] {
  const {state, tool, detail} = session;
  const said = [tool, detail].filter(Boolean).join('  ');
  return [
    ...(said ? paragraph(said, width, state === 'error' ? STATE_ROLES.error : 'plain') : []),
    ...sessionStatus(session, width),
    ...detailLines([describeTurn(session)], width),
  ];
}

/** What a session waits for, which its conversation does not say. */
export function sessionStatus(session: Session, width: number): ScreenLine[] {
  const continuesAt = formatContinueTime(session);
  const details: Detail[] = [
    ['waits for', session.waitingFor],
    ['continues', continuesAt && `by itself at ${continuesAt}, when the limit resets`],
  ];
  return detailLines(details, width);
}

function describeTurn({turn}: Session): Detail {
  const work = [
    turn?.durationMs && `took ${formatAge(turn.durationMs)}`,
    turn?.filesWritten && `wrote ${plural(turn.filesWritten, 'file')}`,
  ];
  return ['turn', work.filter(Boolean).join(', ')];
}

/** The lines of the info page. */
export function sessionInfo(row: Row, {home}: Model, width: number): ScreenLine[] {
  const details: Detail[] = [
    ['label', 'closedAtMs' in row ? row.label : nameOf(row)],
    ['title', row.title],
    ['folder', formatFolder(row, home)],
    ...('closedAtMs' in row
      ? ([
          ['agent', row.agent],
          ['state', `closed at ${formatClock(row.closedAtMs)}; before that, ${row.state}`],
        ] satisfies Detail[])
      : runningDetails(row)),
    ['id', row.conversationId && cleanLine(row.conversationId)],
  ];
  return detailLines(details, width);
}

function runningDetails(session: Session): Detail[] {
  const {context, costUsd, pid} = session;
  const share = context?.share ? `, ${Math.round(context.share * 100)}% of the way to compaction` : '';
  return [
    ['branch', session.branch],
    ['agent', [session.agent, session.model, pid && `pid ${pid}`].filter(Boolean).join(', ')],
    ['mode', session.permissionMode],
    ['state', `${stateWord(session)} since ${formatClock(session.sinceMs)}`],
    ['evidence', session.evidence],
    describeTurn(session),
    ['context', context && `${formatTokens(context.tokens)} tokens${share}`],
    ['cost', costUsd !== null && formatUsd(costUsd)],
    ['terminal', session.location?.name],
    ['alerts', session.quiet ? "muted by the project's .bellboard.json" : session.muted && 'muted'],
  ];
}

function detailLines(details: Detail[], width: number): ScreenLine[] {
  return details.flatMap(([name, value]) =>
    (value ? wrap(value, width - NAME_WIDTH) : []).map((text, index) => [
      ...fit([span(index === 0 ? name : '', 'faint')], NAME_WIDTH),
      span(text),
    ]),
  );
}
