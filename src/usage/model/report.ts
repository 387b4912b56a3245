import {cleanLine} from '../../core/text.ts';
import {
  type DailyUsage,
  EXTRA_COST_CAUSES,
  type ExtraCost,
  groupDailyUsage,
  sumBy,
  sumUsd,
} from './daily-usage.ts';
import {formatDay, type Period} from './period.ts';
import {
  addToModel,
  type LimitEstimate,
  estimatePoints,
  type WeightedTokens,
  weighTokens,
} from './limit-model.ts';
import type {Cost} from './prices.ts';
import type {RateLimit} from '../../core/board.ts';

/**
 * A sum of API calls, which the JSON output names steps. `usd` leaves out `unpricedSteps`, and is null if no
 * call has a price.
 */
export interface UsageTotals {
  steps: number;
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  webSearches: number;
  usd: number | null;
  unpricedSteps: number;
}

interface UsageSession {
  id: string;
  agent: string;
  project: string;
  lastDate: string;
  cwd: string;
  configDir: string;
  /** The history holds no titles, so this is null until the `usage` command fills it in. */
  title: string | null;
}

/** What `usage --json` prints, so its field names are fixed. Lists by cost start with the most expensive. */
export interface UsageReport {
  version: 1;
  /** The first and the last local date. */
  from: string;
  to: string;
  totals: UsageTotals;
  days: (UsageTotals & {date: string})[];
  models: (UsageTotals & {model: string})[];
  /** A project is a repository with all of its worktrees, or a folder outside any repository. */
  projects: (UsageTotals & {project: string; folders: string[]})[];
  sessions: (UsageTotals & UsageSession)[];
  spentOn: Cost;
  dearer: (ExtraCost & {cause: (typeof EXTRA_COST_CAUSES)[number]})[];
  /** The period's tokens as an estimated percentage of each account's weekly limit. */
  weeklyShares: {account: string; percent: number}[];
  limits: RateLimit[];
  /** Calls that were recorded before their reply ended, which makes `output` a lower bound. */
  unfinishedSteps: number;
  problems: string[];
}

export interface UsageResult {
  /** The use within the requested period. */
  dailyUsage: DailyUsage[];
  /** By working folder: the main folder of its repository. */
  repositories: Map<string, string>;
  estimates: LimitEstimate[];
  limits: RateLimit[];
  problems: string[];
}

/** A period that starts at 0 is reported from the first day that has any use. */
export function buildReport(
  {dailyUsage, repositories, limits, estimates, problems}: UsageResult,
  period: Period,
): UsageReport {
  const days = [...groupDailyUsage(dailyUsage, ({dayMs}) => String(dayMs))]
    .map(([dayMs, own]) => ({date: formatDay(Number(dayMs)), ...sumTotals(own)}))
    .sort((a, b) => (a.date < b.date ? -1 : 1));
  const to = formatDay(period.untilMs - 1);
  const models = groupDailyUsage(dailyUsage, ({origin}) => origin.model);
  const sessions = groupDailyUsage(dailyUsage, ({origin}) => origin.session);
  // A subagent may start in another folder than its session did.
  const getFolder = ({origin}: DailyUsage) => sessions.get(origin.session)?.[0]?.origin.cwd ?? '';
  const getProject = (entry: DailyUsage) => repositories.get(getFolder(entry)) ?? getFolder(entry);
  const spentOn = (part: keyof Cost) => sumBy(dailyUsage, ({cost}) => cost?.[part] ?? 0);

  return {
    version: 1,
    from: period.fromMs > 0 ? formatDay(period.fromMs) : (days[0]?.date ?? to),
    to,
    totals: sumTotals(dailyUsage),
    days,
    models: rank(models, (model) => ({model})),
    projects: rank(groupDailyUsage(dailyUsage, getProject), (project, own) => ({
      project,
      folders: [...new Set(own.map(getFolder))].map((folder) => cleanLine(folder)).sort(),
    })),
    sessions: rank(sessions, (id, own) => ({
      id,
      agent: own[0]?.origin.agent ?? '',
      project: cleanLine(own[0]?.origin.cwd ?? ''),
      cwd: cleanLine(own[0]?.origin.cwd ?? '', 4096),
      configDir: own[0]?.origin.home ?? '',
      title: null,
      lastDate: formatDay(own.reduce((last, {dayMs}) => Math.max(last, dayMs), 0)),
    })),
    spentOn: {
      input: spentOn('input'),
      output: spentOn('output'),
      cacheWrite: spentOn('cacheWrite'),
      cacheRead: spentOn('cacheRead'),
      webSearch: spentOn('webSearch'),
      other: spentOn('other'),
    },
    dearer: EXTRA_COST_CAUSES.map((cause) => ({
      cause,
      steps: sumBy(dailyUsage, ({extraCosts}) => extraCosts[cause].steps),
      usd: sumBy(dailyUsage, ({extraCosts}) => extraCosts[cause].usd),
    })),
    weeklyShares: estimates.flatMap(({configDir: account, window, limitModel}) => {
      if (window !== '7d' || !limitModel) return [];
      const tokens: WeightedTokens = new Map();
      for (const entry of dailyUsage)
        if (entry.origin.home === account) addToModel(tokens, entry.origin.model, weighTokens(entry));
      const percent = estimatePoints(tokens, limitModel.weights);
      return percent ? [{account, percent}] : [];
    }),
    limits,
    unfinishedSteps: sumBy(dailyUsage, ({unfinishedCalls}) => unfinishedCalls),
    problems: problems.map((problem) => cleanLine(problem, 500)),
  };
}

function rank<Names extends object>(
  groups: Map<string, DailyUsage[]>,
  describe: (name: string, dailyUsage: DailyUsage[]) => Names,
): (Names & UsageTotals)[] {
  // A spread would give each row a shape of its own, which is many times slower with thousands of sessions.
  const rows = [...groups].map(([name, own]) =>
    Object.assign(describe(cleanLine(name), own), sumTotals(own)),
  );
  return rows.sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.steps - a.steps);
}

export function sumTotals(dailyUsage: DailyUsage[]): UsageTotals {
  const usd = sumUsd(dailyUsage);
  const totals = {
    steps: 0,
    input: 0,
    output: 0,
    cacheWrite: 0,
    cacheRead: 0,
    webSearches: 0,
    usd,
    unpricedSteps: 0,
  };
  for (const entry of dailyUsage) {
    totals.steps += entry.calls;
    totals.input += entry.input;
    totals.output += entry.output;
    totals.cacheWrite += entry.cacheWrite5m + entry.cacheWrite1h;
    totals.cacheRead += entry.cacheRead;
    totals.webSearches += entry.webSearches;
    if (!entry.cost) totals.unpricedSteps += entry.calls;
  }
  return totals;
}

const CSV_HEADER = 'date,agent,project,session,model,steps,input,output,cacheWrite,cacheRead,webSearches,usd';

/** One row for each day, session and model. A model without a price has an empty `usd`. */
export function formatCsv(dailyUsage: DailyUsage[]): string {
  const groups = groupDailyUsage(dailyUsage, ({dayMs, origin: {agent, cwd, session, model}}) =>
    [formatDay(dayMs), ...[agent, cwd, session, model].map(escapeCsvField)].join(','),
  );
  const rows = [...groups].map(([names, own]) => {
    const {steps, input, output, cacheWrite, cacheRead, webSearches, usd} = sumTotals(own);
    return [names, steps, input, output, cacheWrite, cacheRead, webSearches, usd?.toFixed(6) ?? ''].join(',');
  });
  return [CSV_HEADER, ...rows.sort()].join('\n');
}

/** A spreadsheet would run a cell that starts like a formula, quoted or not. Some split at semicolons. */
function escapeCsvField(text: string): string {
  const inert = cleanLine(text).replace(/(^|; *)(?=[=+\-@])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
