import type {Report} from '../../core/usage/report.ts';
import {type Line, span} from '../text/line.ts';
import {overviewLines} from './overview.ts';
import {dayTable, modelTable, projectTable, sessionTable} from './tables.ts';

const LISTED = 10;

/** The dates that a report covers. */
export function spanText({from, to}: Pick<Report, 'from' | 'to'>): string {
  return from === to ? to : `${from} to ${to}`;
}

/** The whole report as one page, with only the dearest projects and sessions. */
export function reportLines(report: Report, width: number, nowMs: number): Line[] {
  const {days, models, projects, sessions} = report;
  const rest = ({length}: unknown[]): Line[] =>
    length > LISTED ? [[span(`and ${length - LISTED} more: see --json or --csv`, 'faint')]] : [];
  const tables = [
    dayTable(days, width),
    modelTable(models, width),
    [...projectTable(projects.slice(0, LISTED), width), ...rest(projects)],
    [...sessionTable(sessions.slice(0, LISTED), width), ...rest(sessions)],
  ];
  return [
    [span(spanText(report), 'faint')],
    ...overviewLines(report, width, nowMs),
    ...(days.length > 0 ? tables.flatMap((lines) => [[], ...lines]) : []),
  ];
}
