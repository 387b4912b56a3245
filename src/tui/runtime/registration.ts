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

/** What an open board tells the rest of bellboard. */
export interface Registration {
  onBoard(board: Board): void;
  onFocus(focused: boolean): void;
  /** The board has left its terminal to the shell or to another program, or has taken it back. */
  onHidden(isHidden: boolean): void;
  onKey(board: Board): void;
}

/** Keeps this board on record for the sidecar, the sidecar running, and the usage figures current. */
export function registerBoard(): Registration {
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
  // First in line, since restoring a terminal that is gone cuts the exit short.
  process.prependListener('exit', () => bestEffort(() => openBoards.remove(key)));
  return {
    onBoard(board) {
      scans.update(board);
      // The record goes with a deleted state folder.
      if (!openBoards.read(key)) record();
    },
    onFocus(isFocused) {
      focused = isFocused;
      record();
    },
    onHidden(isNowHidden) {
      isHidden = isNowHidden;
      focused = false;
      record();
    },
    onKey({presence}) {
      // A new record has the sidecar look again.
      if (presence === 'away') record();
    },
  };
}

function forgetKilledBoards(): void {
  for (const [key, board] of openBoards.readAll())
    if (livenessOf(board.process) === 'dead') openBoards.remove(key);
}
