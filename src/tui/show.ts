import {readBoard} from '../sessions/board.ts';
import type {Model} from './model.ts';
import {plainTable} from './plain-table.ts';
import {runBoard} from './runtime/run.ts';

/** True when there is a terminal to draw on and to take keys from. */
export function hasScreen(): boolean {
  return process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== 'dumb';
}

/** The live board, or a plain table when there is no terminal for it. */
export function showBoard(mode: Model['mode']): void {
  if (hasScreen()) runBoard(mode);
  else console.log(plainTable(readBoard()));
}
