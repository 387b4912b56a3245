import {statusOf} from '../../core/status.ts';
import {readBoard} from '../../feed/feed.ts';
import {plainTable} from '../../tui/plain.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = ({flags}) => {
  const board = readBoard();
  console.log(flags.json ? JSON.stringify(statusOf(board), null, 2) : plainTable(board));
};
