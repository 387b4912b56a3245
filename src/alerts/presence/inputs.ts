import {areAlertsDelegated} from '../../hosts/delegated-alerts.ts';
import {watchWith} from '../../store/live-reader.ts';
import {lastJumps, awayFlag} from '../../store/user-flags.ts';
import {openBoards} from '../../store/open-boards.ts';

/** What other processes of ours say about the user. */
export interface Signals {
  isBoardOpen: boolean;
  claimed: boolean;
  /** Since the last call a board opened, closed or changed focus, or the user jumped or said where they are. */
  hasMoved: boolean;
}

/** Calls back at once, and then whenever one of them may have changed. */
export function watchSignals(onChange: (signals: Signals) => void): {stop(): void} {
  let known: unknown[] = [];
  return watchWith((reader) => {
    const open = [...openBoards.readAll(reader).values()].filter(
      (board) => reader.liveness(board.process) === 'alive',
    );
    // The reader gives the same object until its file is written again.
    const moves = [awayFlag.read(reader), ...open, ...lastJumps.readAll(reader).values()];
    const hasMoved = moves.length !== known.length || moves.some((move, index) => move !== known[index]);
    known = moves;
    onChange({isBoardOpen: open.length > 0, claimed: areAlertsDelegated(reader), hasMoved});
  });
}
