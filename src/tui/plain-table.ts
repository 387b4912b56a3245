import type {Board} from '../core/board.ts';
import {plural} from '../core/text.ts';
import {paint, span} from '../core/terminal-text/line.ts';
import {paletteOf} from '../core/terminal-text/theme.ts';
import {layoutRows} from './view/rows.ts';

const PIPE_WIDTH = 200;

/** The board as a plain table, for standard output. */
export function plainTable(board: Board): string {
  const {sessions, closed, notes, unattended} = board;
  const {isTTY, columns} = process.stdout;
  const lines = [
    ...layoutRows(board, (isTTY && columns) || PIPE_WIDTH, Date.now()),
    ...(sessions.length === 0 ? [[span('No sessions.')]] : []),
    ...(closed.length > 0
      ? [[span(`${plural(closed.length, 'closed session')}: see \`bellboard resume --list\`.`, 'faint')]]
      : []),
    ...(unattended > 0 ? [[span(plural(unattended, 'unattended run'), 'faint')]] : []),
    ...notes.map(({level, text}) => [span(text, level === 'warning' ? 'attention' : 'faint')]),
  ];
  return lines.map((line) => paint(line, paletteOf(isTTY, process.env))).join('\n');
}
