import type {RateLimit} from '../../core/board.ts';
import {plural} from '../../core/text.ts';
import {formatAge} from '../../core/time.ts';
import {LARGE_CONTEXT} from '../../usage/model/daily-usage.ts';
import {
  formatAccount,
  formatPercent,
  formatReset,
  formatTokens,
  formatUsd,
} from '../../usage/model/format.ts';
import type {UsageReport} from '../../usage/model/report.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {indent, progressBar, paragraph, roleForShare} from '../text/widgets.ts';
import {table} from '../text/table.ts';
import {formatCost, formatCostPerCall, withBar} from './tables.ts';

const CAUSES = {
  largeContext: {
    what: (count: number) => `${plural(count, 'call')} with a context over ${formatTokens(LARGE_CONTEXT)}`,
    help: 'Each call reads the whole context again. Start a new conversation for a new task, or /compact.',
  },
  break: {
    what: (count: number) => `${plural(count, 'break')} after which the cache had expired`,
    help: 'The whole context was sent again. Compact before a long break, or start a new conversation after it.',
  },
  compaction: {
    what: (count: number) => plural(count, 'compaction'),
    help: 'Each compaction fills the cache again. Leave long searches and logs to subagents.',
  },
};

const heading = (text: string): ScreenLine => [span(text, 'accent', true)];

/** The totals, the limits, the cost of each kind of token, and the extra costs. */
export function overviewLines(report: UsageReport, width: number, nowMs: number): ScreenLine[] {
  const sections = [
    totalLines(report, width),
    limitLines(report.limits, width, nowMs),
    spentLines(report, width),
    extraCostLines(report, width),
    listCaveats(report).flatMap((text) => paragraph(text, width, 'attention')),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

function totalLines({totals, sessions, weeklyShares}: UsageReport, width: number): ScreenLine[] {
  if (totals.steps === 0) return paragraph('There is no usage on these days.', width);
  const parts = [
    totals.usd === null ? 'No price' : `${formatCost(totals)} at API prices`,
    plural(totals.steps, 'call'),
    totals.usd && `${formatCostPerCall(totals)} per call`,
    plural(sessions.length, 'session'),
  ];
  const shares = weeklyShares.map(
    (share) => `≈${Math.round(share.percent)}% of ${formatAccount(share)}'s weekly limit`,
  );
  return [
    ...paragraph(parts.filter(Boolean).join(' · '), width, 'strong'),
    ...shares.flatMap((share) => paragraph(share, width)),
  ];
}

function limitLines(limits: RateLimit[], width: number, nowMs: number): ScreenLine[] {
  if (limits.length === 0) return [];
  const rows = limits.map((limit) => [
    [span(`${formatAccount(limit)} ${limit.window}`)],
    progressBar(limit.percent / 100, 10),
    [span(formatPercent(limit), roleForShare(limit.percent / 100))],
    [span(limit.resetsAtMs === null ? '' : `resets ${formatReset(limit.resetsAtMs, nowMs)}`)],
    [span(`read ${formatAge(nowMs - limit.readAtMs)} ago`, 'faint')],
  ]);
  const columns = [{}, {dropOrder: 1}, {align: 'right' as const}, {dropOrder: 3}, {dropOrder: 2}];
  return [heading('Limits'), ...table(columns, rows, width)];
}

function spentLines({totals, spentOn}: UsageReport, width: number): ScreenLine[] {
  if (totals.steps === 0) return [];
  const parts = [
    ['cache reads', totals.cacheRead, spentOn.cacheRead],
    ['cache writes', totals.cacheWrite, spentOn.cacheWrite],
    ['output', totals.output, spentOn.output],
    ['uncached input', totals.input, spentOn.input],
    ['web searches', totals.webSearches, spentOn.webSearch],
  ] as const;
  const used = [
    ...parts.filter(([, count]) => count > 0),
    ...(spentOn.other > 0 ? [['reported as a total', undefined, spentOn.other] as const] : []),
  ];
  const shares = used.map(([, , usd]) => (totals.usd ? usd / totals.usd : 0));
  const rows = used.map(([name, count, usd], index) => {
    const percent = `${Math.round((shares[index] ?? 0) * 100)}%`;
    // The cost of these tokens may be unknown, or be part of a reported total, so 0 is not shown.
    const cost = usd > 0 ? [[span(formatUsd(usd))], [span(percent, 'faint')]] : [];
    return [[span(name)], [span(count ? formatTokens(count) : '', 'faint')], ...cost];
  });
  const right = (dropOrder?: number) => ({align: 'right' as const, dropOrder});
  const lines = table([{}, right(1), right(), right(2)], rows, width);
  return [heading('Cost by type'), ...lines.map((line, index) => withBar(line, shares[index] ?? 0, width))];
}

function extraCostLines({dearer}: UsageReport, width: number): ScreenLine[] {
  const lines = dearer
    .filter(({usd}) => usd > 0)
    .toSorted((a, b) => b.usd - a.usd)
    .flatMap(({cause, steps, usd}) => [
      ...paragraph(`${formatUsd(usd)} for ${CAUSES[cause].what(steps)}`, width),
      ...indent(paragraph(CAUSES[cause].help, width - 2, 'faint'), 2),
    ]);
  return lines.length > 0 ? [heading('Extra costs'), ...lines] : [];
}

function listCaveats({models, totals, unfinishedSteps, problems}: UsageReport): string[] {
  const unpriced = models.filter(({unpricedSteps}) => unpricedSteps > 0).map(({model}) => model);
  const caveats = [
    unpriced.length > 0 &&
      `No price for ${unpriced.join(', ')}: counted in tokens only. Run \`bellboard prices update\`, or set usage.prices.`,
    unfinishedSteps > totals.steps / 20 &&
      `The agent recorded ${plural(unfinishedSteps, 'call')} before the reply ended, so the real output may be higher.`,
  ];
  return [...caveats.filter((caveat) => caveat !== false), ...problems];
}
