import type {Board} from '../../core/board.ts';
import {GLYPHS, needsYou, stateWord, type Session, nameOf} from '../../core/session.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {clip, gap, join, type ScreenLine, lineWidth, span, type Span} from '../../core/terminal-text/line.ts';
import {type Column, shareWidth, tableRow} from '../text/table.ts';
import {shortenLabels} from './labels.ts';
import {listFlags} from '../../approvals/model/flags.ts';
import {formatAge, formatClock, MINUTE_MS} from '../../core/time.ts';
import {progressBar} from '../text/widgets.ts';
import {STATE_ROLES} from '../../core/terminal-text/theme.ts';
import {formatTokens, formatUsd} from '../../usage/model/format.ts';

/** Other columns are dropped before a label is cut below this width. */
const LABEL_WIDTH = 34;
/** The context column is dropped before the detail gets narrower than this. */
const DETAIL_WIDTH = 28;
const TITLE_WIDTH = 32;
const BRANCH_FROM_WIDTH = 96;
const URGENT_FOR_MS = 10 * MINUTE_MS;

interface RowOptions {
  width: number;
  nowMs: number;
  settings: Board['settings'];
  /** Without this, the rows leave no room for a cursor. */
  selectedId?: string | null;
  /** The rows to draw. Columns are sized for all, so that scrolling does not move them. */
  range?: {top: number; height: number};
}

/** The columns between the name and the detail. Each appears only on a screen of `fromWidth` or more. */
const COLUMNS: (Column & {
  fromWidth?: number;
  width?: number;
  cell: (session: Session, nowMs: number) => ScreenLine;
})[] = [
  {dropOrder: 6, cell: stateCell},
  {dropOrder: 7, align: 'right', width: 3, cell: ageCell},
  {dropOrder: 4, align: 'right', fromWidth: 76, cell: contextCell},
  {dropOrder: 3, align: 'right', fromWidth: 116, cell: costCell},
  {dropOrder: 1, fromWidth: 176, cell: ({model}) => [span(model ?? '', 'faint')]},
  {dropOrder: 2, fromWidth: 146, cell: ({title}) => clip([span(title ?? '')], TITLE_WIDTH)},
];

/** One line for each session. The board's first paint, its later frames and `status` all come from here. */
export function layoutRows(sessions: Session[], options: RowOptions): ScreenLine[] {
  const {nowMs, selectedId, range: {top, height} = {top: 0, height: Infinity}} = options;
  const digits = String(Math.max(0, ...sessions.map(({number}) => number))).length;
  const formatTags = createTagger(sessions);
  const tableWidth = options.width - digits - (selectedId === undefined ? 3 : 5);
  const {columns, widths} = planColumns(sessions, formatTags, options, tableWidth);
  const [nameWidth = 0, stateWidth] = widths;
  const markAfterName = (session: Session) => (stateWidth === 0 ? unseenMark(session) : '');
  const names = shortenLabels(
    sessions.map((session) => ({
      label: nameOf(session),
      number: session.number,
      width: nameWidth - markAfterName(session).length,
    })),
  );

  return sessions.slice(top, top + height).map((session, index) => {
    const isSelected = session.id === selectedId;
    const [label = '', host = ''] = (names[top + index] ?? '').split(/(?= @\S+$)/);
    const name = [
      span(label, isSelected ? 'accent' : 'plain', isSelected || isUrgent(session, nowMs)),
      span(host, 'faint'),
      inStateColor(markAfterName(session), session, nowMs),
    ];
    const cells = [
      withTags(name, session, formatTags(session), nameWidth),
      ...COLUMNS.map(({cell}) => cell(session, nowMs)),
      detailCell(session, options.settings),
    ];
    return [
      span(selectedId === undefined ? '' : isSelected ? '› ' : '  ', 'accent', true),
      span(`${String(session.number).padStart(digits)} `, isSelected ? 'plain' : 'faint'),
      inStateColor(`${GLYPHS[session.state]} `, session, nowMs),
      ...tableRow(columns, widths, cells),
    ];
  });
}

function planColumns(sessions: Session[], formatTags: Tagger, options: RowOptions, width: number) {
  const widest = (measure: (session: Session) => number) => Math.max(0, ...sessions.map(measure));
  const bareWidth = widest((session) => widthOf(nameOf(session) + formatTags(session)));
  const fullWidth = widest((session) =>
    widthOf(nameOf(session) + branchSuffix(session) + formatTags(session)),
  );
  const detailWidth = options.width < 76 ? 14 : Math.max(DETAIL_WIDTH, Math.floor(options.width / 3) - 7);
  const columns = [
    {minWidth: Math.min(bareWidth, LABEL_WIDTH)},
    ...COLUMNS,
    {dropOrder: 5, minWidth: detailWidth},
  ];
  const nameWidth = options.width < BRANCH_FROM_WIDTH ? bareWidth : fullWidth;
  const natural = [
    Math.min(nameWidth, Math.max(LABEL_WIDTH, Math.floor(width / 3))),
    ...COLUMNS.map(({fromWidth = 0, width: fixed, cell}) =>
      options.width < fromWidth ? 0 : (fixed ?? widest((session) => lineWidth(cell(session, options.nowMs)))),
    ),
    width,
  ];
  const widths = shareWidth(columns, natural, width);
  // Without the state column, the name takes the remaining width, which includes the unseen mark.
  if (widths[1] === 0) widths[0] = width - (widths[2] ? widths[2] + 2 : 0);
  return {columns, widths};
}

/** The name, and as many of the branch, the agent and the mute as fit after it. */
function withTags(name: ScreenLine, session: Session, tags: string, width: number): ScreenLine {
  const room = width - lineWidth(name);
  const branchRoom = room - widthOf(tags);
  const branch = [span(branchSuffix(session), 'faint')];
  const showsBranch = branchRoom >= Math.min(12, lineWidth(branch));
  return [
    ...name,
    ...(showsBranch ? clip(branch, branchRoom) : []),
    span(branchRoom >= 0 ? tags : '', 'faint'),
  ];
}

function branchSuffix({branch, label}: Session): string {
  return branch && branch !== 'main' && branch !== 'master' && !label.includes(branch) ? ` · ${branch}` : '';
}

type Tagger = (session: Session) => string;

/** Rows do not name the most common agent, so a list with only one agent names none. */
function createTagger(sessions: Session[]): Tagger {
  const count = (name: string) => sessions.filter(({agent}) => agent === name).length;
  const agents = [...new Set(sessions.map(({agent}) => agent))].sort();
  const [commonest] = agents.sort((a, b) => count(b) - count(a));
  return (session) => `${session.agent === commonest ? '' : `  ${session.agent}`}${muteTag(session)}`;
}

/** Unmuting does not override a project's `quiet`, so the tag names `quiet` when both are set. */
function muteTag({muted, quiet}: Session): string {
  if (quiet) return '  muted by project';
  return muted ? '  muted' : '';
}

/** A need is bold only at first, and only while it is not muted. */
function isUrgent(session: Session, nowMs: number): boolean {
  const isFresh = nowMs - session.sinceMs < URGENT_FOR_MS;
  return needsYou(session) && isFresh && !session.muted && !session.quiet;
}

/** Text in the colour of a session's state. A result that was seen is faint. */
function inStateColor(text: string, session: Session, nowMs: number): Span {
  const {state, unseen} = session;
  return span(text, state === 'done' && !unseen ? 'faint' : STATE_ROLES[state], isUrgent(session, nowMs));
}

/** The mark of something that the user has not seen. An open request needs none. */
function unseenMark({state, unseen}: Session): string {
  return unseen && state !== 'approval' && state !== 'question' ? ' •' : '';
}

function stateCell(session: Session, nowMs: number): ScreenLine {
  return [inStateColor((stateWord(session) + unseenMark(session)).padEnd(8), session, nowMs)];
}

function ageCell(session: Session, nowMs: number): ScreenLine {
  return [span(formatAge(nowMs - session.sinceMs), needsYou(session) ? 'plain' : 'faint')];
}

/** How near the context is to compaction, or its size if the compaction threshold is unknown. */
function contextCell({context}: Session): ScreenLine {
  if (!context) return [];
  if (context.share === null) return [span(formatTokens(context.tokens), 'faint')];
  return [...progressBar(context.share), span(` ${Math.round(context.share * 100)}%`.padStart(4), 'faint')];
}

function costCell({costUsd}: Session): ScreenLine {
  return [span(costUsd === null ? '' : formatUsd(costUsd), 'faint')];
}

/** What the session asks, does or last said. */
function detailCell(session: Session, settings: Board['settings']): ScreenLine {
  const waiting = session.requests.filter(({status}) => status !== 'sent');
  const request = waiting[0] ?? session.requests[0];
  const tool = request ? request.kind === 'permission' && request.tool : session.tool;
  const isQuiet = !needsYou(session) && !session.unseen;
  const parts = [
    span(request?.status === 'sent' ? 'sent' : '', 'good'),
    span(waiting.length > 1 ? `+${waiting.length - 1}` : '', 'attention', true),
    span(session.continuesAtMs === null ? '' : `continues at ${formatClock(session.continuesAtMs)} ·`),
    span(tool || '', 'faint'),
    span(request && listFlags(request, settings).length > 0 ? '!' : '', 'danger', true),
    span(request?.summary || session.detail || session.waitingFor || '', isQuiet ? 'faint' : 'plain'),
  ];
  return join(parts, gap(1));
}
