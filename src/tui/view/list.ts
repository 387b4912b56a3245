import {isShortPlainCommand} from '../../approvals/model/flags.ts';
import type {AgentRequest} from '../../core/request.ts';
import {needsYou} from '../../core/session.ts';
import {plural} from '../../core/text.ts';
import {type Heading, listContents, type ListEntry} from '../list-entries.ts';
import {clamp, type Model, showsRows, type Size} from '../model.ts';
import {clip, gap, join, lineWidth, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {indent, paragraph} from '../text/widgets.ts';
import {INSET, isTooSmall, measurePanes} from './geometry.ts';
import {fingerprint} from './request.ts';
import {planRows} from './row-plan.ts';
import {layoutRow, showsWholeDetail} from './rows.ts';

/** In a shorter list, repeating a heading would leave too little room for the rows. */
const REPEAT_HEADING_FROM = 3;

export interface ListLayout {
  lines: ScreenLine[];
  /** For each line, the id of the running or closed session whose row it is. Null for any other line. */
  rowIds: (string | null)[];
}

/** The rows, and the line that counts the hidden ones. */
export function layoutList(model: Model, size: Size): ListLayout {
  const {board, nowMs, selectedId, currentId, home} = model;
  const entries = visibleEntries(model, size);
  const plan = planRows(listContents(model), size.width, true);
  const context = {nowMs, settings: board.settings, selectedId, currentId, home};
  const isEmpty = board.sessions.length + board.closed.length === 0;
  const lines = [
    ...entries.map((entry) =>
      entry.kind === 'heading' ? headingLine(entry, size.width) : layoutRow(entry, plan, context),
    ),
    countsLine(model, entries, size.width),
    ...(isEmpty ? indent(welcome(model, size.width - INSET), INSET) : []),
  ].slice(0, size.height);
  const ids = entries.map((entry) => (entry.kind === 'heading' ? null : entry.id));
  return {lines, rowIds: lines.map((_, index) => ids[index] ?? null)};
}

/** How many rows and headings show at once. The line that counts the hidden ones takes the rest. */
export function countVisibleEntries(model: Model, {height}: Size): number {
  const {length} = listContents(model).entries;
  const hasCountsLine = length > height || model.board.unattended > 0 || model.filter !== '';
  return Math.min(length, height > 1 && hasCountsLine ? height - 1 : height);
}

/** A row whose heading has scrolled away gives its place on the first line to that heading. */
function visibleEntries(model: Model, size: Size): ListEntry[] {
  const count = countVisibleEntries(model, size);
  const entries = listContents(model).entries.slice(model.top, model.top + count);
  const [first, second] = entries;
  if (count < REPEAT_HEADING_FROM || first?.kind === 'heading' || !first?.heading) return entries;
  // A heading with none of its rows under it would read as an empty group.
  return second?.kind === 'heading' ? entries : entries.with(0, first.heading);
}

/** The `Model.top` that is nearest to the present one and shows the selected row. */
export function scrollToSelection(model: Model, size: Size): number {
  const {entries, closed} = listContents(model);
  const count = countVisibleEntries(model, size);
  const index = entries.findIndex((entry) => entry.kind !== 'heading' && entry.id === model.selectedId);
  const selected = entries[index];
  if (!selected || selected.kind === 'heading') return 0;
  const highest = index - Number(selected.heading !== undefined && count >= REPEAT_HEADING_FROM);
  // While a running session is selected, closed rows get only the lines that running ones leave.
  const liveEnd = entries.length - (closed.length > 0 ? closed.length + 1 : 0);
  const end = selected.kind === 'live' ? liveEnd : entries.length;
  return clamp(clamp(model.top, index - count + 1, highest), 0, end - count);
}

function headingLine({name, note}: Heading, width: number): ScreenLine {
  return clip(join([span(name, 'strong'), span(note, 'faint')], gap(1)), width);
}

/** Differs for every request, and changes with its text. */
export function requestVisibleId(sessionId: string | null, request: AgentRequest): string {
  return `${sessionId}:${fingerprint(request)}`;
}

/** The ids of the short commands, with no flag or warning, that their rows show whole. */
export function commandsInRows(model: Model): string[] {
  if (!showsRows(model) || isTooSmall(model)) return [];
  const [{settings}, size] = [model.board, measurePanes(model).list];
  return visibleEntries(model, size).flatMap((entry) => {
    if (entry.kind !== 'live') return [];
    const request = entry.session.requests.find(({status}) => status !== 'sent');
    if (request?.status !== 'open' || !isShortPlainCommand(request, settings)) return [];
    const plan = planRows(listContents(model), size.width, true);
    return showsWholeDetail(entry.session, plan, settings) ? [requestVisibleId(entry.id, request)] : [];
  });
}

/** Counts the sessions that have no row on screen. A narrow line uses fewer words, and keeps the needs longest. */
function countsLine(model: Model, visible: ListEntry[], width: number): ScreenLine {
  const {board, filter} = model;
  const {rows} = listContents(model);
  const shownIds = new Set(visible.flatMap((entry) => (entry.kind === 'heading' ? [] : [entry.id])));
  const above = rows.findIndex(({id}) => shownIds.has(id));
  const below = rows.length - Math.max(0, above) - shownIds.size;
  const needs = board.sessions.filter((session) => needsYou(session) && !shownIds.has(session.id)).length;
  const total = board.sessions.length + board.closed.length;
  const need = needs === 1 ? 'needs you' : 'need you';
  const long = [
    span(above > 0 ? `↑ ${above} more` : '', 'faint'),
    span(below > 0 ? `↓ ${below} more` : '', 'faint'),
    span(filter && `${rows.length} of ${total} match /${filter}`, 'accent'),
    span(needs > 0 ? `${plural(needs, 'hidden session')} ${need}` : '', 'attention'),
    span(board.unattended > 0 ? plural(board.unattended, 'unattended run') : '', 'faint'),
  ];
  const short = [
    span(needs > 0 ? `${needs} more ${need}` : '', 'attention'),
    span(filter && `/${filter}`, 'accent'),
    span(above > 0 ? `↑ ${above}` : '', 'faint'),
    span(below > 0 ? `↓ ${below}` : '', 'faint'),
    span(board.unattended > 0 ? `${board.unattended} unattended` : '', 'faint'),
  ];
  const line = [gap(INSET), ...join(long, gap(3))];
  return lineWidth(line) <= width ? line : clip([gap(INSET), ...join(short, gap(2))], width);
}

function welcome(model: Model, width: number): ScreenLine[] {
  const needsSetup = model.board.notes.some(({id}) => id === 'setup');
  return [
    ...paragraph('No sessions yet.', width, 'strong'),
    [],
    ...paragraph('Start your agent in any terminal, and it appears here.', width),
    ...(needsSetup ? paragraph('Press s to set up answers and alerts.', width) : []),
    ...paragraph('To look around first, run: bellboard demo', width, 'faint'),
  ];
}
