import {SEGMENT_FORMATS} from '../model/segment.ts';
import type {CommandSpec} from '../../core/command.ts';

export const boardCommands: CommandSpec[] = [
  {name: 'board', summary: 'The full-screen board; a plain table when the output is no terminal.'},
  {name: 'popup', summary: 'The compact board for tmux. It closes after a jump.'},
  {name: 'demo', summary: 'The board on made-up sessions. It touches none of your files.'},
  {name: 'status', summary: 'List the sessions, once.', flags: {json: {help: 'Print JSON.'}}},
  {
    name: 'segment',
    summary: 'One line for a status bar, empty when nothing needs you.',
    flags: {
      all: {help: 'Also count the busy and the free. The default for waybar and xbar.'},
      format: {
        value: 'FORMAT',
        choices: [...SEGMENT_FORMATS],
        help: 'plain (the default), tmux, waybar or xbar.',
      },
    },
    examples: ['segment --format tmux', 'segment --all'],
  },
];
