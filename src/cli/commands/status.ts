import {toStatusJson} from '../../sessions/model/status-json.ts';
import {readBoard} from '../../sessions/board.ts';
import {plainTable} from '../../tui/plain-table.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = ({flags}) => {
  const board = readBoard();
  console.log(flags.json ? JSON.stringify(toStatusJson(board), null, 2) : plainTable(board));
};
