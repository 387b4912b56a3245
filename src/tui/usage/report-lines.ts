import type {UsageReport} from '../../usage/model/report.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {overviewLines} from './overview.ts';
import {layoutListings, listByDay, listByModel, listByProject, listBySession} from './tables.ts';

const LISTED = 10;

export function formatDates({from, to}: Pick<UsageReport, 'from' | 'to'>): string {
  return from === to ? to : `${from} to ${to}`;
}

/** The whole report as one page, with only the most expensive projects and sessions. */
export function reportLines(report: UsageReport, width: number, nowMs: number): ScreenLine[] {
  const overview = [[span(formatDates(report), 'faint')], ...overviewLines(report, width, nowMs)];
  if (report.days.length === 0) return overview;
  const listings = [
    listByDay(report),
    listByModel(report),
    listByProject(report, LISTED),
    listBySession(report, LISTED),
  ];
  const tables = layoutListings(listings, width).flatMap((lines) => [[], ...lines]);
  const rest = `These are the ${LISTED} most expensive of ${report.sessions.length} sessions. --json and --csv have every session and project.`;
  const note = report.sessions.length > LISTED ? paragraph(rest, width, 'faint') : [];
  return [...overview, ...tables, ...note];
}
