import {DAY_MS} from '../../core/time.ts';
import {formatTokens, formatUsd} from '../../usage/model/format.ts';
import {type UsageReport, type UsageTotals, sumTotals} from '../../usage/model/report.ts';
import {gap, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {type Column, table} from '../text/table.ts';

const BAR_CELLS = {least: 8, most: 32};
const EIGHTHS = ' ▏▎▍▌▋▊▉';
/** A longer period lists only the days that had usage. */
const CALENDAR_DAYS = 31;

const FIGURES: (Column & {heading: string; text: (totals: UsageTotals) => string})[] = [
  {heading: 'cost', text: formatCost},
  {heading: 'calls', dropOrder: 6, text: ({steps}) => String(steps)},
  {heading: 'average', dropOrder: 5, text: formatCostPerCall},
  {heading: 'input', dropOrder: 1, text: ({input}) => formatTokens(input)},
  {heading: 'output', dropOrder: 4, text: ({output}) => formatTokens(output)},
  {heading: 'cache write', dropOrder: 2, text: ({cacheWrite}) => formatTokens(cacheWrite)},
  {heading: 'cache read', dropOrder: 3, text: ({cacheRead}) => formatTokens(cacheRead)},
];

const COLUMNS = [{minWidth: 24}, ...FIGURES.map(({dropOrder}): Column => ({align: 'right', dropOrder}))];

/** Totals under a title, each with its name. */
export interface Listing {
  title: string;
  rows: {name: ScreenLine; totals: UsageTotals}[];
}

/** A cost, with a plus sign if some API calls have no price. */
export function formatCost({usd, unpricedSteps}: UsageTotals): string {
  return usd === null ? 'no price' : `${formatUsd(usd)}${unpricedSteps > 0 ? '+' : ''}`;
}

/** The mean cost of the API calls that have a price. */
export function formatCostPerCall({usd, steps, unpricedSteps}: UsageTotals): string {
  if (!usd) return '';
  const each = usd / (steps - unpricedSteps);
  return each < 0.0005 ? '<$0.001' : `$${each.toFixed(3)}`;
}

/** Adds a bar for a share from 0 to 1, in the width that the line leaves free. */
export function withBar(line: ScreenLine, share: number, width: number): ScreenLine {
  const cells = Math.max(0, Math.min(BAR_CELLS.most, width - lineWidth(line) - 2));
  const eighths = Math.ceil(Math.min(1, share) * cells * 8);
  const bar = `${'█'.repeat(eighths >> 3)}${EIGHTHS[eighths & 7]}`.trimEnd();
  return bar ? [...line, gap(2), span(bar, 'accent')] : line;
}

/** Lays out each listing as a heading and rows with cost bars. All listings get the same column widths. */
export function layoutListings(listings: Listing[], width: number): ScreenLine[][] {
  const cells = listings.flatMap(({title, rows}) => [
    [[span(title, 'accent', true)], ...FIGURES.map(({heading}) => [span(heading, 'faint')])],
    ...rows.map(({name, totals}) => [name, ...formatFigures(totals)]),
  ]);
  const allLines = table(COLUMNS, cells, width < 32 ? width : width - BAR_CELLS.least - 2);

  return listings.map(({rows}) => {
    const [heading = [], ...lines] = allLines.splice(0, rows.length + 1);
    const costs = rows.map(({totals}) => totals.usd ?? 0);
    const highestCost = costs.reduce((most, usd) => Math.max(most, usd), 0) || 1;
    return [heading, ...lines.map((line, row) => withBar(line, (costs[row] ?? 0) / highestCost, width))];
  });
}

function formatFigures(totals: UsageTotals): ScreenLine[] {
  return totals.steps === 0 ? [[span('·', 'faint')]] : FIGURES.map(({text}) => [span(text(totals))]);
}

/** The oldest day comes first. */
export function listByDay({from, to, days}: UsageReport): Listing {
  // Dates alone parse as UTC, where all days are equally long.
  const count = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  const dateAt = (index: number) => new Date(Date.parse(from) + index * DAY_MS).toISOString().slice(0, 10);
  const used = new Map(days.map((day) => [day.date, day]));
  const dates =
    count > CALENDAR_DAYS ? [...used.keys()] : Array.from({length: count}, (_, index) => dateAt(index));
  const rows = dates.map((date) => ({
    name: [
      span(new Date(date).toUTCString().slice(0, 3), 'faint'),
      gap(1),
      span(date, used.has(date) ? 'plain' : 'faint'),
    ],
    totals: used.get(date) ?? sumTotals([]),
  }));
  return {title: 'By day', rows};
}

/** The most expensive model comes first. */
export function listByModel({models}: UsageReport): Listing {
  return {title: 'By model', rows: models.map((totals) => ({name: [span(totals.model)], totals}))};
}

/** The most expensive projects. Folders of the same name are shown with their parent. */
export function listByProject(report: UsageReport, most: number): Listing {
  const projects = report.projects.slice(0, most);
  const names = projects.map(({project}) => tailOfPath(project, 1));
  const rows = projects.map((totals) => {
    const name = tailOfPath(totals.project, 1);
    const isShared = names.indexOf(name) !== names.lastIndexOf(name);
    return {name: [span(isShared ? tailOfPath(totals.project, 2) : name)], totals};
  });
  return {title: 'By project', rows};
}

/** The most expensive sessions. `labels` maps conversation ids to the labels of live sessions. */
export function listBySession(
  {sessions}: UsageReport,
  most: number,
  labels = new Map<string, string>(),
): Listing {
  const rows = sessions.slice(0, most).map((totals) => {
    const {id, project, lastDate, title} = totals;
    const label = labels.get(id);
    const name = label
      ? [span(label, 'accent'), span(' live', 'good')]
      : [
          span(tailOfPath(project, 1)),
          span(` ${lastDate.slice(5)} `, 'faint'),
          title ? span(title) : span(id.slice(0, 8), 'faint'),
        ];
    return {name, totals};
  });
  return {title: 'By session', rows};
}

function tailOfPath(folder: string, parts: number): string {
  return folder.split(/[\\/]/).slice(-parts).join('/') || 'no folder';
}
