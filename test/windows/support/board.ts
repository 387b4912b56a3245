import {onTestFinished} from 'vitest';
import {watchBoard} from '../../../src/sessions/board.ts';
import {waitFor} from '../../support/wait.ts';

/** A live board in this process, which must have entered the sandbox. `describe` adds to the error of a wait. */
export function watchRows(describe: any = () => '') {
  let rows: any[] = [];
  const board = watchBoard(({sessions}) => (rows = sessions));
  onTestFinished(() => board.stop());
  const show = () => `${JSON.stringify(rows)}\n${describe()}`;
  return {
    waitForRow: (holds) => waitFor(() => rows.find(holds), show),
    waitForRows: (hold) => waitFor(() => hold(rows) && rows, show),
    waitForNoRows: () => waitFor(() => rows.length === 0, show),
  };
}
