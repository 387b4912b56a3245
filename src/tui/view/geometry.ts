import {listContents} from '../list-entries.ts';
import {clamp, type Model, showsRows, type Size} from '../model.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';

export const SMALLEST = {width: 24, height: 6};

/** The indentation of text under a rule. */
export const INSET = 2;

const DEMO_NOTE = {
  id: 'demo',
  level: 'info',
  text: 'These sessions are made up, and nothing that you allow runs.',
};

/** The line between the two panes, with a space on each side. */
const DIVIDER_WIDTH = 3;

/** From this width of the screen, the detail pane stands beside the list. */
const SIDE_BY_SIDE_WIDTH = 120;

/** The reply field's largest height, with its border. */
const MAX_FIELD_HEIGHT = 10;

/** How many closed rows may take room from the detail pane. */
const CLOSED_ROWS = 3;

/** The header, the message and the footer. */
const FIXED_LINES = 3;

export function isTooSmall({size}: Model): boolean {
  return size.width < SMALLEST.width || size.height < SMALLEST.height;
}

/** The width inside the margins. */
export function innerWidth({size}: Model): number {
  return size.width - 2;
}

/** The width of text under a rule. */
export function textWidth(model: Model): number {
  return innerWidth(model) - INSET;
}

/** The lines of a page that show at once, under its rule. */
export function pageHeight({size}: Model): number {
  return size.height - FIXED_LINES - 1;
}

/** The board's notes about itself, in full. */
export function noteLines({mode, board}: Model, width: number): ScreenLine[] {
  return [...(mode === 'demo' ? [DEMO_NOTE] : []), ...board.notes].flatMap(({id, level, text}) => {
    const [mark, role] = level === 'warning' ? (['! ', 'attention'] as const) : (['i ', 'faint'] as const);
    const lines = paragraph(id === 'setup' ? `${text} Press s.` : text, width - 2, role);
    return lines.map((line, index) => [span(index === 0 ? mark : '  ', role, true), ...line]);
  });
}

/** The notes, and an empty line if there is room. */
export function linesAboveRows(model: Model): ScreenLine[] {
  const notes = noteLines(model, innerWidth(model));
  const room = Math.floor(model.size.height / 4);
  const shown =
    notes.length > room ? [...notes.slice(0, room - 1), [span('… ? shows all notes', 'attention')]] : notes;
  return model.mode !== 'popup' && model.size.height >= 14 ? [...shown, []] : shown;
}

/** The sizes of the two panes between the notes and the footer. */
export interface PaneSizes {
  isSideBySide: boolean;
  /** The rows, and the line that counts the hidden ones. */
  list: Size;
  /** The selected session's title, conversation and request. Its height is 0 when the screen has no room for it. */
  detail: Size;
}

/** How the screen is shared. It does not depend on the selection, so moving never shifts the rows. */
export function measurePanes(model: Model): PaneSizes {
  const width = innerWidth(model);
  const height = Math.max(0, model.size.height - FIXED_LINES - linesAboveRows(model).length);
  const count = countListLines(model);
  if (model.mode === 'sidebar' || count === 0)
    return {isSideBySide: false, list: {width, height}, detail: {width, height: 0}};
  if (model.size.width >= SIDE_BY_SIDE_WIDTH && height >= 4) {
    const listWidth = Math.min(Math.floor(width * 0.48), 110);
    const detail = {width: width - listWidth - DIVIDER_WIDTH, height};
    return {isSideBySide: true, list: {width: listWidth, height}, detail};
  }
  const leastDetail = height < 7 ? 0 : clamp(Math.floor(height * 0.35), 4, 14);
  const forList = height - (model.mode === 'popup' ? Math.min(5, leastDetail) : leastDetail);
  // When there is nothing to count, the list's last line is an empty spacer.
  const hasLastLine = (model.mode !== 'popup' && height > 10) || hasCounts(model);
  const listHeight = Math.min(forList, count + Number(hasLastLine));
  // The detail pane's title takes one line, so the pane needs at least three.
  const detail = {width, height: height - listHeight >= 3 ? height - listHeight : 0};
  return {isSideBySide: false, list: {width, height: listHeight}, detail};
}

/** The most room that the reply field may take, with its border. It stands under the conversation. */
export function measureField(model: Model): Size {
  const {isSideBySide, detail} = measurePanes(model);
  const width = isSideBySide && showsRows(model) ? detail.width : innerWidth(model);
  return {width, height: clamp(Math.floor((model.size.height - FIXED_LINES) / 2), 3, MAX_FIELD_HEIGHT)};
}

/** How many lines the list would take if it had all the room. Beside running sessions, only a few closed rows count. */
function countListLines(model: Model): number {
  const {entries, closed} = listContents(model);
  if (model.board.sessions.length === 0) return entries.length;
  return entries.length - Math.max(0, closed.length - CLOSED_ROWS);
}

function hasCounts({board, filter}: Model): boolean {
  return board.unattended > 0 || filter !== '';
}
