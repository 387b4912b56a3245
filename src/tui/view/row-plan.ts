// Decides what each row is called, and how wide each column is. It looks at all rows, so that scrolling moves no column.
import {toTitledLabel} from '../../sessions/model/labels.ts';
import {nameOf, type Session} from '../../core/session.ts';
import {lineWidth} from '../../core/terminal-text/line.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import type {ListContents} from '../list-entries.ts';
import {costCell, measureContext, pullRequestCell, stateText} from './row-cells.ts';

/** The space between two columns. */
export const GUTTER = 2;

/** The width that a long name gets before each of the other columns gets any. */
const NAME_WIDTHS = {beforeAge: 16, beforeState: 18, beforeDetail: 24, beforeFigures: 34};

/** A narrower detail says too little to be worth its room. */
const LEAST_DETAIL_WIDTH = 14;
const DETAIL_WIDTH = 28;
const STATE_WIDTH = 8;
const TITLE_WIDTH = 32;
const BRANCH_FROM_WIDTH = 90;

export const WORKTREE_MARK = '↳ ';

/** The columns, from left to right. */
export const COLUMNS = [
  'name',
  'state',
  'age',
  'pullRequest',
  'context',
  'cost',
  'model',
  'title',
  'detail',
] as const;

export type ColumnName = (typeof COLUMNS)[number];

/** The parts of a running session's name column. */
export interface RowName {
  text: string;
  isTitle: boolean;
  /** It stands under its repository's heading, and is in one of its worktrees. */
  isWorktree: boolean;
  /** The branch or the folder, which shows where there is room. */
  place: string;
  /** The agent and the mute. */
  tags: string;
}

export interface RowPlan {
  contents: ListContents;
  width: number;
  /** The rows leave room for the marks of the selected and the current session. */
  hasMarks: boolean;
  digits: number;
  names: Map<Session, RowName>;
  /** The names as they are cut to their column. Only the groups that were drawn are filled in. */
  shortNames: Map<Session, string>;
  /** A column that has no room gets 0. */
  widths: Record<ColumnName, number>;
}

/** Moving and scrolling change no plan, so each list keeps its latest one. */
const cache = new WeakMap<ListContents, RowPlan>();

export function planRows(contents: ListContents, width: number, hasMarks: boolean): RowPlan {
  const cached = cache.get(contents);
  if (cached?.width === width && cached.hasMarks === hasMarks) return cached;
  const digits = String(Math.max(0, ...contents.sessions.map(({number}) => number))).length;
  const names = nameRows(contents);
  // The number and the state's glyph are each followed by a space.
  const widths = shareColumns(contents, names, width, width - digits - (hasMarks ? 5 : 3));
  const plan = {contents, width, hasMarks, digits, names, shortNames: new Map(), widths};
  cache.set(contents, plan);
  return plan;
}

/** Hands out `tableWidth`, to the most useful column first. Some columns wait for a wide list, even if they would fit. */
function shareColumns(
  {sessions, closed}: ListContents,
  names: RowPlan['names'],
  listWidth: number,
  tableWidth: number,
): RowPlan['widths'] {
  const widths = Object.fromEntries(COLUMNS.map((column) => [column, 0])) as RowPlan['widths'];
  let room = tableWidth + GUTTER;

  /** Widens a column towards `wanted`, unless it could not reach `least`. */
  function grow(column: ColumnName, wanted: number, least = wanted): void {
    const gutter = widths[column] === 0 ? GUTTER : 0;
    const width = Math.min(wanted, widths[column] + room - gutter);
    if (width <= widths[column] || width < least) return;
    room -= width - widths[column] + gutter;
    widths[column] = width;
  }

  const widest = (measure: (session: Session) => number) => Math.max(0, ...sessions.map(measure));
  const widestName = (withPlace: boolean) =>
    Math.max(
      ...[...names.values()].map(({text, isWorktree, place, tags}) =>
        widthOf((isWorktree ? WORKTREE_MARK : '') + text + (withPlace ? place : '') + tags),
      ),
      ...closed.map(({project}) => Math.min(widthOf(project), NAME_WIDTHS.beforeState)),
      1,
    );
  const bareWidth = widestName(false);
  const growName = (most: number) => grow('name', Math.min(bareWidth, most), 1);
  const stateWidths = [
    widest((session) => stateText(session).length),
    ...closed.map(({state}) => state.length),
  ];

  growName(NAME_WIDTHS.beforeAge);
  grow('age', 3);
  growName(NAME_WIDTHS.beforeState);
  grow('state', Math.max(STATE_WIDTH, ...stateWidths));
  // Without the state's word the list is too narrow for any other column.
  if (widths.state > 0) {
    grow(
      'pullRequest',
      widest((session) => lineWidth(pullRequestCell(session))),
    );
    growName(NAME_WIDTHS.beforeDetail);
    grow('detail', Math.max(DETAIL_WIDTH, Math.floor(listWidth / 3) - 7), LEAST_DETAIL_WIDTH);
    growName(NAME_WIDTHS.beforeFigures);
  }
  if (widths.detail > 0) {
    const measures: [ColumnName, fromWidth: number, (session: Session) => number][] = [
      ['context', 76, measureContext],
      ['cost', 116, (session) => lineWidth(costCell(session))],
      ['title', 146, (session) => Math.min(TITLE_WIDTH, widthOf(titleBeside(session, names)))],
      ['model', 176, ({model}) => widthOf(model ?? '')],
    ];
    for (const [column, fromWidth, measure] of measures)
      if (listWidth >= fromWidth) grow(column, widest(measure));
    const mostForName = Math.max(NAME_WIDTHS.beforeFigures, Math.floor(tableWidth / 3));
    grow('name', Math.min(listWidth < BRANCH_FROM_WIDTH ? bareWidth : widestName(true), mostForName), 1);
  }
  grow(widths.detail > 0 ? 'detail' : 'name', Infinity, 1);
  return widths;
}

/** The session's title, unless its name already holds it. */
export function titleBeside(session: Session, names: RowPlan['names']): string {
  return holdsTitle(names.get(session)?.text ?? '', session) ? '' : (session.title ?? '');
}

/** A label may hold only the start of a long title. */
function holdsTitle(name: string, {title}: Session): boolean {
  return title !== null && name.includes(title.slice(0, 16));
}

function nameRows({sessions, grouping}: ListContents): RowPlan['names'] {
  const commonestAgent = findCommonestAgent(sessions);
  return new Map(
    sessions.map((session) => {
      const tags = (session.agent === commonestAgent ? '' : `  ${session.agent}`) + muteTag(session);
      if (grouping === 'repository') return [session, nameUnderHeading(session, tags)];
      const text = nameOf({...session, label: toTitledLabel(session)});
      const isTitle = session.host === null && holdsTitle(text, session);
      return [session, {text, isTitle, isWorktree: false, place: branchSuffix(session, text), tags}];
    }),
  );
}

/** The heading names the repository and the host, so the row is named by what sets it apart from its neighbours. */
function nameUnderHeading(session: Session, tags: string): RowName {
  const {title, project, branch, repository} = session;
  const isWorktree = repository?.isWorktree ?? false;
  const folder = repository && project !== repository.name ? project : null;
  const text = title ?? folder ?? branch ?? project;
  const place = branchSuffix(session, text) || (folder && title !== null ? ` · ${folder}` : '');
  return {text, isTitle: title !== null, isWorktree, place, tags};
}

function branchSuffix({branch}: Session, name: string): string {
  return branch && branch !== 'main' && branch !== 'master' && !name.includes(branch) ? ` · ${branch}` : '';
}

/** Rows do not name the most common agent, so a list with only one agent names none. */
function findCommonestAgent(sessions: Session[]): string | undefined {
  const count = (name: string) => sessions.filter(({agent}) => agent === name).length;
  const agents = [...new Set(sessions.map(({agent}) => agent))].sort();
  return agents.sort((a, b) => count(b) - count(a))[0];
}

/** Unmuting does not override a project's `quiet`, so the tag names `quiet` when both are set. */
function muteTag({muted, quiet}: Session): string {
  if (quiet) return '  muted by project';
  return muted ? '  muted' : '';
}
