import type {Board} from '../../core/board.ts';
import type {ClosedSession} from '../../core/closed-session.ts';
import {GLYPHS, type Session} from '../../core/session.ts';
import {clip, fit, gap, join, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {cleanLine} from '../../core/text.ts';
import {formatAge} from '../../core/time.ts';
import {listContents, type Row} from '../list-entries.ts';
import {shortenLabels} from './labels.ts';
import {
  ageCell,
  contextCell,
  costCell,
  detailCell,
  inStateColor,
  isUrgent,
  pullRequestCell,
  stateText,
  unseenMark,
} from './row-cells.ts';
import {
  type ColumnName,
  COLUMNS,
  GUTTER,
  planRows,
  type RowPlan,
  titleBeside,
  WORKTREE_MARK,
} from './row-plan.ts';

const RIGHT_ALIGNED = new Set<ColumnName>(['age', 'context', 'cost']);

/** A branch that is cut below this width says nothing. */
const LEAST_PLACE_WIDTH = 12;

interface RowContext {
  nowMs: number;
  settings: Board['settings'];
  /** The user's home folder, which a closed row's folder abbreviates. */
  home?: string;
  selectedId?: string | null;
  /** The session that the user is in. */
  currentId?: string | null;
}

type Cells = Partial<Record<ColumnName, ScreenLine>>;

/** One line for each running session, with no selection, as `status` prints them. */
export function layoutRows(board: Board, width: number, nowMs: number): ScreenLine[] {
  const contents = listContents({board: {...board, closed: []}, filter: '', grouping: 'urgency'});
  const plan = planRows(contents, width, false);
  return contents.rows.map((row) => layoutRow(row, plan, {nowMs, settings: board.settings}));
}

/** A row at exactly the plan's width. The board's first paint, its later frames and `status` all come from here. */
export function layoutRow(row: Row, plan: RowPlan, context: RowContext): ScreenLine {
  const isSelected = row.id === context.selectedId;
  const marks = (row.id === context.currentId ? '▌' : '') + (isSelected ? '›' : '');
  const number = row.kind === 'live' ? String(row.session.number) : '';
  const cells =
    row.kind === 'live' ? liveCells(row.session, plan, context) : closedCells(row.session, plan, context);
  const columns = COLUMNS.filter((column) => plan.widths[column] > 0).flatMap((column) => [
    gap(GUTTER),
    ...fit(cells[column] ?? [], plan.widths[column], RIGHT_ALIGNED.has(column) ? 'right' : 'left'),
  ]);
  const line = [
    span(plan.hasMarks ? marks.padEnd(2) : '', 'accent', true),
    span(`${number.padStart(plan.digits)} `, 'faint'),
    row.kind === 'live'
      ? inStateColor(`${GLYPHS[row.session.state]} `, row.session, context.nowMs)
      : span('↺ ', 'faint'),
    ...columns.slice(1),
  ];
  return isSelected ? line.map((piece) => ({...piece, isSelected})) : line;
}

/** Whether the session's row has a detail column, and all of its detail fits there. */
export function showsWholeDetail(session: Session, {widths}: RowPlan, settings: Board['settings']): boolean {
  return widths.detail > 0 && lineWidth(detailCell(session, settings)) <= widths.detail;
}

function liveCells(session: Session, plan: RowPlan, context: RowContext): Cells {
  const {nowMs, settings} = context;
  return {
    name: nameCell(session, plan, context),
    state: [inStateColor(stateText(session), session, nowMs)],
    age: ageCell(session, nowMs),
    pullRequest: pullRequestCell(session),
    context: contextCell(session),
    cost: costCell(session),
    model: [span(session.model ?? '', 'faint')],
    title: [span(titleBeside(session, plan.names))],
    detail: detailCell(session, settings),
  };
}

/** The name, and as many of the branch, the agent and the mute as fit after it. */
function nameCell(session: Session, plan: RowPlan, {nowMs, selectedId, currentId}: RowContext): ScreenLine {
  const {place = '', tags = '', isWorktree = false} = plan.names.get(session) ?? {};
  const [label = '', host = ''] = (shortenNames(plan).get(session) ?? '').split(/(?= @\S+$)/);
  const isBold = session.id === selectedId || isUrgent(session, nowMs);
  const name = [
    span(isWorktree ? WORKTREE_MARK : '', 'faint'),
    span(label, session.id === currentId ? 'accent' : 'plain', isBold),
    span(host, 'faint'),
    inStateColor(markAfterName(session, plan), session, nowMs),
  ];
  const placeRoom = plan.widths.name - lineWidth(name) - widthOf(tags);
  const showsPlace = placeRoom >= Math.min(LEAST_PLACE_WIDTH, widthOf(place));
  return [
    ...name,
    ...(showsPlace ? clip([span(place, 'faint')], placeRoom) : []),
    span(placeRoom >= 0 ? tags : '', 'faint'),
  ];
}

/** Without the state's column, the unseen mark follows the name. */
function markAfterName(session: Session, {widths}: RowPlan): string {
  return widths.state === 0 ? unseenMark(session) : '';
}

const shortNames = new WeakMap<RowPlan, Map<Session, string>>();

/** Each name at the width of its column, and distinct from the others under the same heading. */
function shortenNames(plan: RowPlan): Map<Session, string> {
  const cached = shortNames.get(plan);
  if (cached) return cached;
  const groups = new Map<Row['heading'], Session[]>();
  for (const row of plan.contents.rows) {
    if (row.kind !== 'live') continue;
    if (!groups.has(row.heading)) groups.set(row.heading, []);
    groups.get(row.heading)?.push(row.session);
  }
  const names = new Map<Session, string>();
  for (const sessions of groups.values()) {
    const labels = sessions.map((session) => {
      const {text = '', isTitle = false, isWorktree = false} = plan.names.get(session) ?? {};
      const marks = (isWorktree ? WORKTREE_MARK : '') + markAfterName(session, plan);
      return {label: text, isTitle, number: session.number, width: plan.widths.name - marks.length};
    });
    const texts = shortenLabels(labels);
    for (const [index, session] of sessions.entries()) names.set(session, texts[index] ?? '');
  }
  shortNames.set(plan, names);
  return names;
}

/** The title stands in the detail column, or else after the folder's name. The last state is a word or else a glyph. */
function closedCells(session: ClosedSession, {widths}: RowPlan, {nowMs, home}: RowContext): Cells {
  const {project, title, state, cwd, closedAtMs} = session;
  const folder = home && cwd.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd;
  const glyph = widths.state === 0 ? ` ${GLYPHS[state]}` : '';
  const name = join(
    [span(project, 'faint'), span(widths.detail === 0 ? (title ?? '') : '')],
    span(' · ', 'faint'),
  );
  return {
    name: [...clip(name, widths.name - glyph.length), span(glyph, 'faint')],
    state: [span(state, 'faint')],
    age: [span(formatAge(nowMs - closedAtMs), 'faint')],
    detail: join([span(title ?? ''), span(cleanLine(folder), 'faint')], gap(GUTTER)),
  };
}
