import {onTestFinished} from 'vitest';
import {watchBoard} from '../../../../src/sessions/board.ts';
import {DATA} from '../../../support/install.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';

/** A sandbox in which this process can run a plugin, and a live board. */
export function enterPluginSandbox(settings = {}) {
  const sandbox = enterSandbox();
  const launcher = sandbox.write(`${DATA}/bin/bellboard`, '');
  sandbox.configure({replies: {enabled: true}, ...settings});
  const boards: any[] = [];
  const watch = watchBoard((board) => boards.push(board));
  onTestFinished(() => watch.stop());
  const describe = () => JSON.stringify({...boards.at(-1), settings: undefined});
  const waitForBoard = (holds) => waitFor(() => holds(boards.at(-1)) && boards.at(-1), describe);
  const waitForRow = async (holds) =>
    (await waitForBoard(({sessions}) => sessions.some(holds))).sessions.find(holds);
  return {
    sandbox,
    launcher,
    /** Every board so far. */
    boards,
    waitForBoard,
    waitForRow,
    waitForState: (state) => waitForRow((row) => row.state === state),
    waitForReply: async (id, status) => {
      const isWanted = (reply) => reply.id === id && reply.status === status;
      return (await waitForRow(({replies}) => replies.some(isWanted))).replies.find(isWanted);
    },
  };
}
