import {cleanLine} from '../../core/text.ts';
import {CAUSES, type DailyUsage, costOfDailyUsage, groupDailyUsage, type Surcharge} from './daily-usage.ts';
import {formatDay, type Period} from './days.ts';
import {addWork, type Fit, pointsOf, type Work, workOf} from './estimate.ts';
import type {Cost} from './prices.ts';
import {sumOf} from './sum.ts';
import type {RateLimit} from '../../core/board.ts';

/** A sum of steps. `usd` leaves out the `unpricedSteps`, and is null when those are all. */
export interface Totals {
  steps: number;
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  webSearches: number;
  usd: number | null;
  unpricedSteps: number;
}

/** What `usage --json` prints. Its texts are clean lines; lists by cost have the dearest first. */
export interface UsageReport {
  version: 1;
  /** The first and the last local date. */
  from: string;
  to: string;
  totals: Totals;
  days: (Totals & {date: string})[];
  models: (Totals & {model: string})[];
  projects: (Totals & {project: string})[];
  sessions: (Totals & {id: string; agent: string; project: string; lastDate: string})[];
  spentOn: Cost;
  dearer: (Surcharge & {cause: (typeof CAUSES)[number]})[];
  /** The span's work as an estimated percentage of each account's weekly limit. */
  weeklyShares: {account: string; percent: number}[];
  limits: RateLimit[];
  /** Steps that were recorded before their reply ended, which makes `output` a lower bound. */
  unfinishedSteps: number;
  problems: string[];
}

/** What a report is made from. */
interface Standing {
  cells: DailyUsage[];
  limits: RateLimit[];
  outlooks: {home: string; window: RateLimit['window']; fit: Fit | undefined}[];
  problems: string[];
}

/** The statistics of those days. A span from 0 starts with the first day that has any use. */
export function buildReport({cells, limits, outlooks, problems}: Standing, span: Period): UsageReport {
  const days = [...groupDailyUsage(cells, ({dayMs}) => String(dayMs))]
    .map(([dayMs, own]) => ({date: formatDay(Number(dayMs)), ...totalsOf(own)}))
    .sort((a, b) => (a.date < b.date ? -1 : 1));
  const to = formatDay(span.untilMs - 1);
  const sessions = groupDailyUsage(cells, ({origin}) => origin.session);
  // A subagent may start in another folder than its session did.
  const projectOf = ({origin}: DailyUsage) => sessions.get(origin.session)?.[0]?.origin.cwd ?? '';
  const spentOn = (part: keyof Cost) => sumOf(cells, ({cost}) => cost?.[part] ?? 0);

  return {
    version: 1,
    from: span.fromMs > 0 ? formatDay(span.fromMs) : (days[0]?.date ?? to),
    to,
    totals: totalsOf(cells),
    days,
    models: rank(
      groupDailyUsage(cells, ({origin}) => origin.model),
      (model) => ({model}),
    ),
    projects: rank(groupDailyUsage(cells, projectOf), (project) => ({project})),
    sessions: rank(sessions, (id, own) => ({
      id,
      agent: own[0]?.origin.agent ?? '',
      project: cleanLine(own[0]?.origin.cwd ?? ''),
      lastDate: formatDay(own.reduce((last, {dayMs}) => Math.max(last, dayMs), 0)),
    })),
    spentOn: {
      input: spentOn('input'),
      output: spentOn('output'),
      cacheWrite: spentOn('cacheWrite'),
      cacheRead: spentOn('cacheRead'),
      webSearch: spentOn('webSearch'),
    },
    dearer: CAUSES.map((cause) => ({
      cause,
      steps: sumOf(cells, ({dearer}) => dearer[cause].steps),
      usd: sumOf(cells, ({dearer}) => dearer[cause].usd),
    })),
    weeklyShares: outlooks.flatMap(({home: account, window, fit}) => {
      if (window !== '7d' || !fit) return [];
      const work: Work = new Map();
      for (const cell of cells)
        if (cell.origin.home === account) addWork(work, cell.origin.model, workOf(cell));
      const percent = pointsOf(work, fit.weights);
      return percent ? [{account, percent}] : [];
    }),
    limits,
    unfinishedSteps: sumOf(cells, ({unfinished}) => unfinished),
    problems: problems.map((problem) => cleanLine(problem, 500)),
  };
}

function rank<Names>(
  groups: Map<string, DailyUsage[]>,
  describe: (name: string, cells: DailyUsage[]) => Names,
): (Names & Totals)[] {
  const rows = [...groups].map(([name, cells]) => ({
    ...describe(cleanLine(name), cells),
    ...totalsOf(cells),
  }));
  return rows.sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.steps - a.steps);
}

/** The sum of the cells. */
export function totalsOf(cells: DailyUsage[]): Totals {
  const totals = {
    steps: 0,
    input: 0,
    output: 0,
    cacheWrite: 0,
    cacheRead: 0,
    webSearches: 0,
    usd: costOfDailyUsage(cells),
    unpricedSteps: 0,
  };
  for (const cell of cells) {
    totals.steps += cell.steps;
    totals.input += cell.input;
    totals.output += cell.output;
    totals.cacheWrite += cell.cacheWrite5m + cell.cacheWrite1h;
    totals.cacheRead += cell.cacheRead;
    totals.webSearches += cell.webSearches;
    if (!cell.cost) totals.unpricedSteps += cell.steps;
  }
  return totals;
}
