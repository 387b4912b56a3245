import {isShortPlainCommand} from '../../approvals/model/flags.ts';
import type {AgentRequest} from '../../core/request.ts';
import {needsYou} from '../../core/session.ts';
import {plural} from '../../core/text.ts';
import {listedSessions, type Model, showsRows, type Size} from '../model.ts';
import {gap, join, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {indent, paragraph} from '../text/widgets.ts';
import {INSET, isTooSmall, listHeights, measurePanes, textWidth} from './geometry.ts';
import {fingerprint} from './request.ts';
import {layoutRows} from './rows.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

/** The rows, and the line that counts the hidden ones. */
export function layoutList(model: Model, size: Size): {lines: ScreenLine[]} {
  const heights = listHeights(model);
  const lines = [
    ...rowLines(model),
    ...(heights.hasCountsLine ? [countsLine(model, heights.rows)] : []),
    ...(model.board.sessions.length === 0 ? indent(welcome(model), INSET) : []),
  ];
  return {lines: lines.slice(0, size.height)};
}

function rowLines(model: Model): ScreenLine[] {
  const {nowMs, selectedId, top} = model;
  const {settings} = model.board;
  const range = {top, height: listHeights(model).rows};
  const {width} = measurePanes(model).list;
  return layoutRows(listedSessions(model), {width, nowMs, settings, selectedId, range});
}

/** Differs for every request, and changes with its text. */
export function requestVisibleId(sessionId: string | null, request: AgentRequest): string {
  return `${sessionId}:${fingerprint(request)}`;
}

/** The ids of the short commands, with no flag or warning, that their rows show whole. */
export function commandsInRows(model: Model): string[] {
  if (!showsRows(model) || isTooSmall(model)) return [];
  const sessions = listedSessions(model).slice(model.top, model.top + listHeights(model).rows);
  let rows: ScreenLine[] | undefined;
  return sessions.flatMap(({id, requests}, index) => {
    const request = requests.find(({status}) => status !== 'sent');
    if (request?.status !== 'open' || !isShortPlainCommand(request, model.board.settings)) return [];
    rows ??= rowLines(model);
    const lastText = rows[index]?.findLast(({text}) => text.trim() !== '')?.text;
    return lastText === request.summary ? [requestVisibleId(id, request)] : [];
  });
}

/** Counts the sessions that have no row on screen. */
function countsLine(model: Model, rows: number): ScreenLine {
  const {board, filter, top} = model;
  const sessions = listedSessions(model);
  const below = sessions.length - top - rows;
  const onScreen = new Set(sessions.slice(top, top + rows));
  const hiddenNeeds = board.sessions.filter((session) => needsYou(session) && !onScreen.has(session)).length;
  const parts = [
    span(top > 0 ? `↑ ${top} more` : '', 'faint'),
    span(below > 0 ? `↓ ${below} more` : '', 'faint'),
    span(filter && `${sessions.length} of ${board.sessions.length} match /${filter}`, 'accent'),
    span(hiddenNeeds > 0 ? `${hiddenNeeds} waiting out of sight` : '', 'attention'),
    span(board.unattended > 0 ? plural(board.unattended, 'unattended run') : '', 'faint'),
  ];
  return [gap(INSET), ...join(parts, gap(3))];
}

function welcome(model: Model): ScreenLine[] {
  const width = textWidth(model);
  const commands = AGENT_INFOS.map(({command}) => command).join(' or ');
  const needsSetup = model.board.notes.some(({id}) => id === 'setup');
  return [
    ...paragraph('No sessions yet.', width, 'strong'),
    [],
    ...paragraph(`Start ${commands} in any terminal, and it appears here.`, width),
    ...(needsSetup ? paragraph('Press s to set up answers and alerts.', width) : []),
    ...paragraph('To look around first, run: bellboard demo', width, 'faint'),
  ];
}
