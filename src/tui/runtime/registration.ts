import type {Board} from '../../core/board.ts';
import {pickTerminalEnv} from '../../core/terminal-location.ts';
import {openBoards} from '../../store/open-boards.ts';
import {recordDesktopEnv} from '../../store/sidecar/env.ts';
import {ensureSidecar} from '../../store/sidecar/lifecycle.ts';
import {superviseSidecar} from '../../store/sidecar/supervise.ts';
import {livenessOf, processRef} from '../../system/process/index.ts';
import {createScanTrigger} from '../../usage/scan/trigger.ts';
import {bestEffort} from '../../core/errors.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

/** Records this board for the sidecar, keeps the sidecar running, and keeps the usage figures current. */
export function registerBoard() {
  const key = String(process.pid);
  const scans = createScanTrigger();
  let focused = false;
  let isHidden = false;

  function record(): void {
    bestEffort(() =>
      openBoards.write(key, {process: processRef(), focused, isHidden, env: pickTerminalEnv(process.env)}),
    );
    ensureSidecar(AGENT_INFOS);
  }

  bestEffort(recordDesktopEnv);
  bestEffort(forgetKilledBoards);
  record();
  superviseSidecar(AGENT_INFOS);
  // This listener runs first, because restoring a terminal that is gone ends the exit early.
  process.prependListener('exit', () => bestEffort(() => openBoards.remove(key)));
  return {
    onBoard(board: Board): void {
      scans.update(board);
      // Deleting the state folder deletes the record too.
      if (!openBoards.read(key)) record();
    },
    onFocus(isFocused: boolean): void {
      focused = isFocused;
      record();
    },
    /** The board has left its terminal to the shell or to another program, or has taken it back. */
    onHidden(isNowHidden: boolean): void {
      isHidden = isNowHidden;
      focused = false;
      record();
    },
    onKey({presence}: Board): void {
      // A new record makes the sidecar check the user's presence again.
      if (presence === 'away') record();
    },
  };
}

function forgetKilledBoards(): void {
  for (const [key, board] of openBoards.readAll())
    if (livenessOf(board.process) === 'dead') openBoards.remove(key);
}
