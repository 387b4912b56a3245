import type {Board} from '../core/board.ts';
import {readSettings} from '../store/settings.ts';

/** The board, once. With `brief`, only states and counts are sure to be filled in. */
export function readBoard(_options: {brief?: boolean} = {}): Board {
  return {
    sessions: [],
    unattended: 0,
    notes: [],
    muted: false,
    presence: null,
    usage: null,
    settings: readSettings().settings,
  };
}

/** Calls `onChange` at once, and then whenever the board may have changed. */
export function watchBoard(onChange: (board: Board) => void): {stop(): void} {
  onChange(readBoard());
  return {stop() {}};
}
