// Keeps the board's memory small. Ink's frames make much short-lived garbage, for which V8 would grow the process by
// half. Its optimizing compiler would keep another 8 MB, and a short list gains almost nothing from it.
import {changeV8Flags} from '../../system/v8-flags.ts';
import type {Model} from '../model.ts';

const SMALL_HEAP = '--semi-space-growth-factor=1 --optimize-for-size';
/** Optimizing for size also sets the last of these flags. */
const USUAL_FLAGS = '--opt --semi-space-growth-factor=2 --no-optimize-for-size --max-semi-space-size=0';
const MANY_SESSIONS = 30;

/** Gives a function to call before each frame. It lets V8 optimize only while there may be much to lay out. */
export function keepMemorySmall(): (model: Model) => void {
  const setFlags = changeV8Flags(SMALL_HEAP, USUAL_FLAGS);
  let isOptimizing = true;

  return ({view, board: {sessions}}) => {
    const mayBeLarge =
      view.name !== 'list' ||
      sessions.length > MANY_SESSIONS ||
      sessions.some(({requests}) => requests.length > 0);
    if (mayBeLarge !== isOptimizing) setFlags(mayBeLarge ? '--opt' : '--no-opt');
    isOptimizing = mayBeLarge;
  };
}
