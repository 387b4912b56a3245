import type {Run} from '../../system/run.ts';
import {readCachedWindow} from '../terminal/window-cache.ts';
import {isOnlyTerminal, type TerminalProcess} from '../terminal/process.ts';
import {findTerminalApp} from '../terminal/apps/registry.ts';
import type {WindowManager} from './desktop.ts';
import {currentDesktop} from './platforms/registry.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';

/** The id of the window that holds the terminal, if its application or the window cache can tell. */
export async function findKnownWindow(
  terminal: TerminalProcess,
  windows: WindowManager,
  cachedRun: Run,
): Promise<string | undefined> {
  if (windows.byApplication) return undefined;
  return (await windows.ownWindow?.(terminal, cachedRun)) ?? readCachedWindow(terminal)?.window;
}

/** Whether seeing the window means seeing the terminal. `isKnown`: the window is known, not just its application. */
export function fillsWindow(terminal: TerminalProcess, isKnown: boolean): boolean {
  const app = findTerminalApp(terminal);
  if (app?.embedded) return false;
  // Only a terminal that we know is sure not to be an editor.
  return app !== undefined && ((isKnown && app.tabless === true) || isOnlyTerminal(terminal));
}

/** Whether this very tab has the keyboard. Null when nothing proves it either way, as with a tab of the front window. */
export async function hasFocus(
  terminal: TerminalProcess,
  windows: WindowManager | undefined,
  cachedRun: Run,
): Promise<boolean | null> {
  if (!isTrusted(METHODS.focus(findTerminalApp(terminal), currentDesktop()))) return null;
  const tabs = findTerminalApp(terminal)?.tabs;
  const front = await windows?.front(cachedRun);
  if (!windows || !front) return tabs?.provesFocus ? tabs.isSelected(terminal, cachedRun) : null;
  if (!windows.mayHold(front, terminal)) return false;

  const isSelected = (await tabs?.isSelected(terminal, cachedRun)) ?? null;
  if (isSelected !== null) return isSelected;
  const known = await findKnownWindow(terminal, windows, cachedRun);
  if (known !== undefined && known !== front.id) return false;
  return fillsWindow(terminal, known !== undefined) ? true : null;
}
