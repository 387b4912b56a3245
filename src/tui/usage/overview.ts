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
    what: (steps: number) => `${plural(steps, 'step')} with a context over ${formatTokens(LARGE_CONTEXT)}`,
    help: 'Each step reads the whole context again. Start a new conversation for a new task, or /compact.',
  },
  break: {
    what: (steps: number) => `${plural(steps, 'break')} that outlasted the cache`,
    help: 'The whole context was sent afresh. Compact before a long break, or start anew after it.',
  },
  compaction: {
    what: (steps: number) => plural(steps, 'compaction'),
    help: 'Each fills the cache again. Leave long searches and logs to subagents.',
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
  if (totals.steps === 0) return paragraph('Nothing was used on these days.', width);
  const parts = [
    totals.usd === null ? 'No price' : `${formatCost(totals)} at API prices`,
    plural(totals.steps, 'step'),
    totals.usd && `${formatCostPerCall(totals)} a step`,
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
    ['replies', totals.output, spentOn.output],
    ['other input', totals.input, spentOn.input],
    ['web searches', totals.webSearches, spentOn.webSearch],
  ] as const;
  const used = parts.filter(([, count]) => count > 0);
  const shares = used.map(([, , usd]) => (totals.usd ? usd / totals.usd : 0));
  const rows = used.map(([name, count, usd], index) => {
    const percent = `${Math.round((shares[index] ?? 0) * 100)}%`;
    const cost = totals.usd ? [[span(formatUsd(usd))], [span(percent, 'faint')]] : [];
    return [[span(name)], [span(formatTokens(count), 'faint')], ...cost];
  });
  const right = (dropOrder?: number) => ({align: 'right' as const, dropOrder});
  const lines = table([{}, right(1), right(), right(2)], rows, width);
  return [
    heading('What it went on'),
    ...lines.map((line, index) => withBar(line, shares[index] ?? 0, width)),
  ];
}

function extraCostLines({dearer}: UsageReport, width: number): ScreenLine[] {
  const lines = dearer
    .filter(({usd}) => usd > 0)
    .toSorted((a, b) => b.usd - a.usd)
    .flatMap(({cause, steps, usd}) => [
      ...paragraph(`${formatUsd(usd)} for ${CAUSES[cause].what(steps)}`, width),
      ...indent(paragraph(CAUSES[cause].help, width - 2, 'faint'), 2),
    ]);
  return lines.length > 0 ? [heading('What made it dearer'), ...lines] : [];
}

function listCaveats({models, totals, unfinishedSteps, problems}: UsageReport): string[] {
  const unpriced = models.filter(({usd}) => usd === null).map(({model}) => model);
  const caveats = [
    unpriced.length > 0 &&
      `No price for ${unpriced.join(', ')}: counted in tokens only. Run \`bellboard prices update\`, or set usage.prices.`,
    unfinishedSteps > totals.steps / 20 &&
      `${plural(unfinishedSteps, 'step')} went on record before the reply ended, so replies cost at least this much.`,
  ];
  return [...caveats.filter((caveat) => caveat !== false), ...problems];
}
