import {clamp, listedSessions, type Model} from '../model.ts';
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

/** How the list's height is shared. It does not depend on the selection, so moving never shifts the rows. */
export function listHeights(model: Model): {rows: number; hasCountsLine: boolean; pane: number} {
  const count = listedSessions(model).length;
  const free = model.size.height - FIXED_LINES - linesAboveRows(model).length;
  const leastPane = free < 7 ? 0 : clamp(Math.floor(free * 0.35), 4, 14);
  const forRows = free - (model.mode === 'popup' ? Math.min(5, leastPane) : leastPane);
  // When there is nothing to count, this line is an empty spacer.
  const hasCountsLine =
    (model.mode !== 'popup' && count < forRows && free > 10) ||
    count > forRows ||
    model.board.unattended > 0 ||
    model.filter !== '';
  const rows = Math.min(count, forRows - Number(hasCountsLine));
  const left = free - rows - Number(hasCountsLine);
  // The pane's rule takes one line, so a pane needs at least three.
  return {rows, hasCountsLine, pane: left >= 3 ? left - 1 : 0};
}
