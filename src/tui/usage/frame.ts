import {needText} from '../../sessions/model/segment.ts';
import {GLYPHS} from '../../core/session.ts';
import type {UsageReport} from '../../usage/model/report.ts';
import {clip, gap, join, type ScreenLine, lineWidth, span, spread} from '../../core/terminal-text/line.ts';
import {indent, keyHints, rule} from '../text/widgets.ts';
import {INSET} from '../view/geometry.ts';
import {type Browse, PAGES, SPANS} from './browse.ts';
import {overviewLines} from './overview.ts';
import {layoutListings, listDays, listModels, listProjects, listSessions} from './tables.ts';

/** The title, the pages' names, the line that tells of more, and the footer. */
const CHROME_LINES = 4;
/** Laying out a longer list would hold up the board's keys. */
const MAX_ROWS = 500;

/** What one page shows: a heading that stays, and rows that scroll. */
export interface Body {
  heading: ScreenLine[];
  rows: ScreenLine[];
}

/** That page of the report. `labels` names the live sessions, by conversation. */
export function bodyOf(
  page: Browse['page'],
  report: UsageReport,
  width: number,
  labels: Map<string, string>,
): Body {
  if (page === 'overview' || report.days.length === 0)
    return {heading: [], rows: overviewLines(report, width - INSET, Date.now())};
  const {title, rows: all} = {
    days: () => listDays(report),
    models: () => listModels(report),
    projects: () => listProjects(report, MAX_ROWS),
    sessions: () => listSessions(report, MAX_ROWS, labels),
  }[page]();
  const listed = (page === 'days' ? all.toReversed() : all).slice(0, MAX_ROWS);
  const [heading = [], ...rows] = layoutListings([{title, rows: listed}], width - INSET).flat();
  return {heading: [heading], rows};
}

/** How many rows are in view, and the furthest that `row` can go. */
export function reachOf(
  {page}: Browse,
  {heading, rows}: Body,
  height: number,
): {pageRows: number; lastRow: number} {
  const pageRows = Math.max(1, height - CHROME_LINES - heading.length);
  return {pageRows, lastRow: Math.max(0, rows.length - (hasCursor(page, heading) ? 1 : pageRows))};
}

function hasCursor(page: Browse['page'], heading: ScreenLine[]): boolean {
  return page === 'sessions' && heading.length > 0;
}

interface Frame {
  width: number;
  height: number;
  dates: string;
  canJump: boolean;
  /** How many sessions need the user, who must not miss them while this view hides the rows. */
  needCount: number;
}

/** The whole screen, but for its margin. */
export function layoutUsage(
  state: Browse,
  body: Body,
  {width, height, dates, canJump, needCount}: Frame,
): ScreenLine[] {
  const {pageRows, lastRow} = reachOf(state, body, height);
  const row = Math.min(state.row, lastRow);
  const isList = hasCursor(state.page, body.heading);
  const first = isList ? Math.max(0, row - pageRows + 1) : row;
  const shown = Array.from({length: pageRows}, (_, index) => [
    isList && first + index === row ? span('› ', 'accent', true) : gap(INSET),
    ...(body.rows[first + index] ?? []),
  ]);
  const below = body.rows.length - first - pageRows;
  const more = [gap(INSET), span(below > 0 ? `↓ ${below} more` : '', 'attention')];
  const need = [span(needCount > 0 ? `${GLYPHS.approval} ${needText(needCount)}` : '', 'attention', true)];

  return [
    titleLine(state, dates, width),
    rule(choices([...PAGES], state.page, width - 6), width),
    ...indent(body.heading, INSET),
    ...shown,
    spread(more, need, width),
    footerLine(width, canJump, body.rows.length > pageRows),
  ];
}

function titleLine({days, daysBack}: Browse, dates: string, width: number): ScreenLine {
  const current = SPANS.find((preset) => preset.days === days && daysBack === 0)?.name;
  const room = width - dates.length - 'Usage    '.length;
  const spans = choices(
    SPANS.map(({name}) => name),
    current,
    room,
  );
  const title = [span('Usage', 'strong'), gap(3), ...spans];
  return room > lineWidth(spans)
    ? spread(title, [span(dates, 'faint')], width)
    : clip([span(dates, 'strong')], width);
}

/** The current one is in brackets, so that it shows without colour. Alone, when the others do not fit. */
function choices(names: string[], current: string | undefined, width: number): ScreenLine {
  const chosen = [span(current ? `[${current}]` : '', 'accent', true)];
  const all = join(
    names.map((name) => (name === current ? chosen : [span(name, 'faint')])),
    gap(2),
  );
  return lineWidth(all) < width ? all : chosen;
}

function footerLine(width: number, canJump: boolean, scrolls: boolean): ScreenLine {
  // The least needed come last, and go first.
  const hints: [string, string][] = [
    ['tab', 'page'],
    ['1-4', 'span'],
    ['[ ]', 'earlier, later'],
    ['+ -', 'days'],
  ];
  if (scrolls) hints.splice(2, 0, ['j k', 'scroll']);
  if (canJump) hints.unshift(['⏎', 'jump']);
  const lineOf = () => keyHints([...hints, ['esc', 'back']]);
  while (hints.length > 0 && lineWidth(lineOf()) > width) hints.pop();
  return lineOf();
}
