import type {Board} from '../../core/board.ts';
import type {ClosedSession} from '../../core/closed-session.ts';
import {GLYPHS, type Session} from '../../core/session.ts';
import {clip, fit, gap, join, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {cleanLine} from '../../core/text.ts';
import {formatAge} from '../../core/time.ts';
import {listContents, type RowEntry} from '../list-entries.ts';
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

type LiveRow = RowEntry & {kind: 'live'};

type Cells = Partial<Record<ColumnName, ScreenLine>>;

/** One line for each running session, with no selection, as `status` prints them. */
export function layoutRows(board: Board, width: number, nowMs: number): ScreenLine[] {
  const contents = listContents({board: {...board, closed: []}, filter: '', grouping: 'urgency'});
  const plan = planRows(contents, width, false);
  return contents.rows.map((row) => layoutRow(row, plan, {nowMs, settings: board.settings}));
}

/** A row at exactly the plan's width. The board's first paint, its later frames and `status` all come from here. */
export function layoutRow(row: RowEntry, plan: RowPlan, context: RowContext): ScreenLine {
  const isSelected = row.id === context.selectedId;
  const currentMark = row.id === context.currentId ? '▌' : '';
  const number = row.kind === 'live' ? String(row.session.number) : '';
  const cells = row.kind === 'live' ? liveCells(row, plan, context) : closedCells(row.session, plan, context);
  const columns = COLUMNS.filter((column) => plan.widths[column] > 0).flatMap((column) => [
    gap(GUTTER),
    ...fit(cells[column] ?? [], plan.widths[column], RIGHT_ALIGNED.has(column) ? 'right' : 'left'),
  ]);
  const line = [
    span(plan.hasMarks ? (isSelected ? '›' : '').padEnd(2 - currentMark.length) : '', 'accent', true),
    span(`${number.padStart(plan.digits)} `, 'faint'),
    row.kind === 'live'
      ? inStateColor(`${GLYPHS[row.session.state]} `, row.session, context.nowMs)
      : span('↺ ', 'faint'),
    ...columns.slice(1),
  ];
  // The current session's mark stays outside the selection bar, where reverse video would hide it.
  return [
    span(currentMark, 'accent'),
    ...(isSelected ? line.map((piece) => ({...piece, isSelected})) : line),
  ];
}

/** Whether the session's row has a detail column, and all of its detail fits there. */
export function showsWholeDetail(session: Session, {widths}: RowPlan, settings: Board['settings']): boolean {
  return widths.detail > 0 && lineWidth(detailCell(session, settings)) <= widths.detail;
}

function liveCells(row: LiveRow, plan: RowPlan, context: RowContext): Cells {
  const {session} = row;
  const {nowMs, settings} = context;
  return {
    name: nameCell(row, plan, context),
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
function nameCell(row: LiveRow, plan: RowPlan, {nowMs, selectedId}: RowContext): ScreenLine {
  const {session} = row;
  const {place = '', tags = '', isWorktree = false} = plan.names.get(session) ?? {};
  const [label = '', host = ''] = shortenName(row, plan).split(/(?= @\S+$)/);
  const isBold = session.id === selectedId || isUrgent(session, nowMs);
  const name = [
    span(isWorktree ? WORKTREE_MARK : '', 'faint'),
    span(label, 'plain', isBold),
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

/** The session's name at the width of its column, and distinct from the others under the same heading. */
function shortenName({session, heading}: LiveRow, plan: RowPlan): string {
  if (!plan.shortNames.has(session)) {
    const neighbours = plan.contents.rows.filter(
      (row): row is LiveRow => row.heading === heading && row.kind === 'live',
    );
    const labels = neighbours.map((row) => {
      const {text = '', isTitle = false, isWorktree = false} = plan.names.get(row.session) ?? {};
      const marks = (isWorktree ? WORKTREE_MARK : '') + markAfterName(row.session, plan);
      return {label: text, isTitle, number: row.session.number, width: plan.widths.name - marks.length};
    });
    const texts = shortenLabels(labels);
    for (const [index, row] of neighbours.entries()) plan.shortNames.set(row.session, texts[index] ?? '');
  }
  return plan.shortNames.get(session) ?? '';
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
