import {needText} from '../../sessions/model/segment.ts';
import {GLYPHS, isLocal, needsYou} from '../../core/session.ts';
import type {UsageReport} from '../../usage/model/report.ts';
import {clip, gap, join, type ScreenLine, lineWidth, span, spread} from '../../core/terminal-text/line.ts';
import {indent, paragraph, rule} from '../text/widgets.ts';
import {innerWidth, INSET, textWidth} from '../view/geometry.ts';
import {
  currentReport,
  type Model,
  reportDates,
  USAGE_PAGES,
  USAGE_PERIODS,
  type UsageLayout,
  type UsageView,
} from '../model.ts';
import {overviewLines} from './overview.ts';
import {formatDates} from './report-lines.ts';
import {
  layoutListings,
  type Listing,
  listByDay,
  listByModel,
  listByProject,
  listBySession,
} from './tables.ts';

/** The title, the names of the pages, the count of rows below, and the footer. */
const FIXED_LINES = 4;
/** Laying out a longer list would delay the board's keys. */
const MAX_ROWS = 500;

export const usageLayout: UsageLayout = {
  layoutUsage,
  measureUsage: (model, view) => measure(model, view, findContent(model, view)),
};

/** A page is either a table, whose heading stays while its rows scroll, or lines of text. */
type PageContent = Listing | ScreenLine[];

function findContent(model: Model, {page}: UsageView): PageContent {
  const {board, nowMs} = model;
  const {report, problem} = currentReport(model) ?? {};
  if (problem) return paragraph(problem, textWidth(model), 'danger');
  if (!report) {
    const scanned = board.usage?.scanned;
    const progress = scanned === undefined ? '' : `${Math.floor(scanned * 100)}%`;
    return [[span('Reading transcripts… ', 'faint'), span(progress)]];
  }
  if (page === 'overview' || report.days.length === 0)
    return overviewLines({...report, limits: board.usage?.limits ?? []}, textWidth(model), nowMs);
  const {title, rows} = listPage(page, report, model);
  return {title, rows: (page === 'days' ? rows.toReversed() : rows).slice(0, MAX_ROWS)};
}

function listPage(page: UsageView['page'], report: UsageReport, {board}: Model): Listing {
  if (page === 'days') return listByDay(report);
  if (page === 'models') return listByModel(report);
  if (page === 'projects') return listByProject(report, MAX_ROWS);
  const live = board.sessions.filter(isLocal);
  const labels = new Map(live.map(({conversationId, label}) => [conversationId ?? '', label]));
  return listBySession(report, MAX_ROWS, labels);
}

function measure({size}: Model, {page}: UsageView, content: PageContent) {
  const isTable = 'rows' in content;
  const rowCount = (isTable ? content.rows : content).length;
  const pageRows = Math.max(1, size.height - FIXED_LINES - Number(isTable));
  const hasCursor = isTable && page === 'sessions';
  const maxScroll = Math.max(0, rowCount - (hasCursor ? 1 : pageRows));
  return {pageRows, maxScroll, hasCursor, scrolls: rowCount > pageRows};
}

function layoutUsage(model: Model, view: UsageView): ScreenLine[] {
  const {scroll, board} = model;
  const width = innerWidth(model);
  const content = findContent(model, view);
  const {pageRows, hasCursor} = measure(model, view, content);
  const lines = 'rows' in content ? layoutListings([content], textWidth(model)).flat() : content;
  const heading = lines.slice(0, 'rows' in content ? 1 : 0);
  const rows = lines.slice(heading.length);
  const first = hasCursor ? Math.max(0, scroll - pageRows + 1) : scroll;
  const shown = Array.from({length: pageRows}, (_, index) => [
    hasCursor && first + index === scroll ? span('› ', 'accent', true) : gap(INSET),
    ...(rows[first + index] ?? []),
  ]);
  const below = rows.length - first - pageRows;
  const more = [gap(INSET), span(below > 0 ? `↓ ${below} more` : '', 'attention')];
  // This view hides the rows, and the user must not miss a session that needs them.
  const needCount = board.sessions.filter(needsYou).length;
  const need = [span(needCount > 0 ? `${GLYPHS.approval} ${needText(needCount)}` : '', 'attention', true)];

  return [
    titleLine(model, view),
    rule(tabs([...USAGE_PAGES], view.page, width - 6), width),
    ...indent(heading, INSET),
    ...shown,
    spread(more, need, width),
  ];
}

function titleLine(model: Model, view: UsageView): ScreenLine {
  const width = innerWidth(model);
  const {from, to} = reportDates(view, model.nowMs);
  const dates = formatDates({from: from ?? currentReport(model)?.report?.from ?? to, to});
  const current = USAGE_PERIODS.find(({days}) => days === view.days && view.daysBack === 0)?.name;
  const room = width - dates.length - 'Usage    '.length;
  const names = USAGE_PERIODS.map(({name}) => name);
  const periods = tabs(names, current, room);
  return room > lineWidth(periods)
    ? spread([span('Usage', 'strong'), gap(3), ...periods], [span(dates, 'faint')], width)
    : clip([span(dates, 'strong')], width);
}

/** The current name is in brackets, so that it shows without colour. The other names are left out if they do not fit. */
function tabs(names: string[], current: string | undefined, width: number): ScreenLine {
  const chosen = [span(current ? `[${current}]` : '', 'accent', true)];
  const all = join(
    names.map((name) => (name === current ? chosen : [span(name, 'faint')])),
    gap(2),
  );
  return lineWidth(all) < width ? all : chosen;
}
