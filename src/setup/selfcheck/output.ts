// The self-check's table, and its report for a bug.
import os from 'node:os';
import path from 'node:path';
import {bestEffort} from '../../core/errors.ts';
import {gap, lineWidth, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';
import {wrap} from '../../core/terminal-text/width.ts';
import {capitalize, cleanLine, reveal} from '../../core/text.ts';
import {print, shorten} from '../../system/prompts.ts';
import {formatReport} from '../doctor/report.ts';
import type {Result} from './result.ts';

const MAX_WIDTH = 80;

const STATUSES: Record<Result['status'], {mark: string; role: ColorRole}> = {
  ok: {mark: '✓', role: 'good'},
  limited: {mark: '!', role: 'attention'},
  failed: {mark: '✗', role: 'danger'},
  unconfirmed: {mark: '?', role: 'asking'},
  unavailable: {mark: '-', role: 'faint'},
};

/** Prints `text` after `prefix`, within 80 columns. Wrapped lines start below the text. */
export function printWrapped(text: string, role: ColorRole = 'plain', prefix: ScreenLine = []): void {
  const room = Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH) - lineWidth(prefix) - 1;
  for (const [index, piece] of wrap(reveal(shorten(text)), Math.max(room, 20)).entries())
    print([...(index === 0 ? prefix : [gap(lineWidth(prefix))]), span(piece.trimEnd(), role)]);
}

const toSentence = (errors: string[] = []) =>
  errors.length > 0 ? `Errors: ${errors.join('; ').replace(/\.$/, '')}.` : '';

export function printResults(results: Result[]): void {
  const width = Math.max(...results.map(({capability}) => capability.length)) + 2;
  for (const {capability, status, text, errors, details, remedy} of results) {
    const {mark, role} = STATUSES[status];
    const name = span(capitalize(capability).padEnd(width), 'strong');
    printWrapped([text, toSentence(errors), details].filter(Boolean).join(' '), 'plain', [
      span(mark, role),
      gap(1),
      name,
    ]);
    if (remedy) printWrapped(remedy, 'accent', [gap(width + 2), span('→ ', 'accent')]);
  }
}

/** What the marks in these results mean. */
export function formatLegend(results: Result[]): string {
  const used = Object.entries(STATUSES).filter(([name]) => results.some(({status}) => status === name));
  return used.map(([name, {mark}]) => `${mark} ${name}`).join('   ');
}

/** Like the report of `doctor`, without user, host, folders, secrets or any text from a session. */
export function formatBugReport(results: Result[], notes: string[]): string {
  const findings = results.map(({capability, status, text, errors}) => ({
    level: status,
    name: capability,
    text: `${text} ${toSentence(errors?.map(redactError))}`.trim(),
  }));
  return formatReport(findings, notes);
}

function redactError(error: string): string {
  const names = [
    bestEffort(() => os.userInfo().username),
    os.hostname().split('.')[0],
    path.basename(process.cwd()),
  ];
  // A path may hold spaces, so all that follows its start is dropped.
  const words = cleanLine(error, 200).replace(/\S*[/\\].*/, '…');
  return names.reduce<string>(
    (text, name) => (name && name.length > 2 ? text.replaceAll(name, '…') : text),
    words,
  );
}
