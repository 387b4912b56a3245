import type {Run} from '../../system/run.ts';
import {learnedOf} from '../terminal/window-cache.ts';
import {isOnlyTerminal, type TerminalProcess} from '../terminal/process.ts';
import {terminalOf} from '../terminal/terminals.ts';
import type {WindowManager} from './desktop.ts';

/** The id of the very window that holds the seat, when its terminal or a typed prompt has told us. */
export async function knownWindow(
  seat: TerminalProcess,
  windows: WindowManager,
  ask: Run,
): Promise<string | undefined> {
  if (windows.byApplication) return undefined;
  return (await windows.ownWindow?.(seat, ask)) ?? learnedOf(seat)?.window;
}

/** Whether seeing the seat's window means seeing the seat. `isKnown`: it is that window, not just that application. */
export function fillsWindow(seat: TerminalProcess, isKnown: boolean): boolean {
  const terminal = terminalOf(seat);
  if (terminal?.embedded) return false;
  // Only a terminal that we know is sure to be no editor.
  return terminal !== undefined && ((isKnown && terminal.tabless === true) || isOnlyTerminal(seat));
}

/** Whether this very tab has the keyboard. Null when nothing proves it either way, as with a tab of the front window. */
export async function hasFocus(
  seat: TerminalProcess,
  windows: WindowManager | undefined,
  ask: Run,
): Promise<boolean | null> {
  const tabs = terminalOf(seat)?.tabs;
  const front = await windows?.front(ask);
  if (!windows || !front) return tabs?.provesFocus ? tabs.isSelected(seat, ask) : null;
  if (!windows.mayHold(front, seat)) return false;

  const isSelected = (await tabs?.isSelected(seat, ask)) ?? null;
  if (isSelected !== null) return isSelected;
  const known = await knownWindow(seat, windows, ask);
  if (known !== undefined && known !== front.id) return false;
  return fillsWindow(seat, known !== undefined) ? true : null;
}
