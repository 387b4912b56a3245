import {formatTokens, formatUsd} from '../../core/usage/format.ts';
import type {Report, Totals} from '../../core/usage/report.ts';
import {type Line, span} from '../text/line.ts';
import {type Column, table} from '../text/table.ts';

const BAR_CELLS = 16;
const EIGHTHS = ' ▏▎▍▌▋▊▉';

const COLUMNS: (Column & {heading: string; text: (totals: Totals) => string})[] = [
  {heading: 'cost', text: formatCost},
  {heading: 'steps', dropOrder: 6, text: ({steps}) => String(steps)},
  {heading: 'a step', dropOrder: 5, text: formatStepCost},
  {heading: 'input', dropOrder: 1, text: ({input}) => formatTokens(input)},
  {heading: 'output', dropOrder: 4, text: ({output}) => formatTokens(output)},
  {heading: 'written', dropOrder: 2, text: ({cacheWrite}) => formatTokens(cacheWrite)},
  {heading: 'read', dropOrder: 3, text: ({cacheRead}) => formatTokens(cacheRead)},
];

/** A cost, with a plus when steps without a price come on top. */
export function formatCost({usd, unpricedSteps}: Totals): string {
  return usd === null ? 'no price' : `${formatUsd(usd)}${unpricedSteps > 0 ? '+' : ''}`;
}

/** The mean cost of the steps that have a price. */
export function formatStepCost({usd, steps, unpricedSteps}: Totals): string {
  return usd ? `$${(usd / (steps - unpricedSteps)).toFixed(3)}` : '';
}

/** A bar for a share from 0 to 1. */
export function bar(share: number): Line {
  const eighths = Math.ceil(share * BAR_CELLS * 8);
  return [span(`${'█'.repeat(eighths >> 3)}${EIGHTHS[eighths & 7]}`.trimEnd(), 'accent')];
}

/** A heading, and a line for each row, with a bar for its cost. */
function totalsTable<Row extends Totals>(
  title: string,
  rows: Row[],
  nameOf: (row: Row) => Line,
  width: number,
): Line[] {
  const dearest = rows.reduce((most, {usd}) => Math.max(most, usd ?? 0), 0) || 1;
  const headings = [[span(title, 'strong')], ...COLUMNS.map(({heading}) => [span(heading, 'faint')])];
  const cells = rows.map((row) => [
    nameOf(row),
    ...COLUMNS.map(({text}) => [span(text(row))]),
    bar((row.usd ?? 0) / dearest),
  ]);
  const figures = COLUMNS.map(({dropOrder}): Column => ({align: 'right', dropOrder}));
  return table([{minWidth: 24}, ...figures, {dropOrder: 7}], [headings, ...cells], width);
}

/** The bar chart by day. */
export function dayTable(days: Report['days'], width: number): Line[] {
  const weekdayOf = (date: string) => new Date(`${date}T12:00`).toDateString().slice(0, 3);
  return totalsTable('By day', days, ({date}) => [span(`${weekdayOf(date)} `, 'faint'), span(date)], width);
}

/** The table by model. */
export function modelTable(models: Report['models'], width: number): Line[] {
  return totalsTable('By model', models, ({model}) => [span(model)], width);
}

/** The table by project. Folders of the same name get their parent too. */
export function projectTable(projects: Report['projects'], width: number): Line[] {
  const names = projects.map(({project}) => tailOfPath(project, 1));
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  const nameOf = ({project}: {project: string}) =>
    tailOfPath(project, isShared(tailOfPath(project, 1)) ? 2 : 1);
  return totalsTable('By project', projects, (row) => [span(nameOf(row))], width);
}

/** The table by session. `labels` names the live ones, by conversation. */
export function sessionTable(
  sessions: Report['sessions'],
  width: number,
  labels = new Map<string, string>(),
): Line[] {
  const nameOf = ({id, project, lastDate}: Report['sessions'][number]) => {
    const label = labels.get(id);
    if (label) return [span(label, 'accent'), span(' live', 'good')];
    return [span(tailOfPath(project, 1)), span(` ${lastDate.slice(5)} ${id.slice(0, 8)}`, 'faint')];
  };
  return totalsTable('By session', sessions, nameOf, width);
}

function tailOfPath(folder: string, parts: number): string {
  return folder.split(/[\\/]/).slice(-parts).join('/') || 'no folder';
}
