import type {Run} from '../../system/run.ts';
import type {TerminalProcess} from '../terminal/process.ts';
import {terminalOf} from '../terminal/terminals.ts';
import {currentDesktop} from './desktops.ts';
import {fillsWindow, knownWindow} from './focus.ts';
import {missingTools} from './tools.ts';

/** How far a jump got, and if not to the pane, why. */
export type Reach = {reached: 'pane'; note?: string} | {reached: 'window' | 'none'; why: string};

/** Selects a seat's tab in its terminal application, and raises its window. `folder` finds an editor's window. */
export async function raiseSeat(seat: TerminalProcess, folder: string, ask: Run): Promise<Reach> {
  if (seat.env.SSH_TTY) return {reached: 'none', why: 'Its terminal is on the other side of SSH.'};
  const terminal = terminalOf(seat);
  const windows = currentDesktop()?.windows;
  const isSelected = (await terminal?.tabs?.select(seat)) ?? false;

  const known = windows && (await knownWindow(seat, windows, ask));
  const isKnown = known ? await windows.raise(known) : false;
  const isRaised =
    isKnown || (isSelected && terminal?.tabs?.raises) || (await raiseLikelyWindow(seat, folder, ask));

  if (!isRaised && isSelected)
    return {reached: 'pane', note: 'It is selected, but its window could not be raised.'};
  if (!isRaised) return {reached: 'none', why: whyNoWindow()};
  if (isSelected || fillsWindow(seat, isKnown)) return {reached: 'pane'};
  const why = `The tab may be another. ${terminal?.tabs?.remedy ?? `Nothing can select it in ${terminal?.name ?? 'this terminal'}.`}`;
  return {reached: 'window', why};
}

async function raiseLikelyWindow(seat: TerminalProcess, folder: string, ask: Run): Promise<boolean> {
  const windows = currentDesktop()?.windows;
  const [first, second] = (await windows?.candidates(seat, ask)) ?? [];
  const isSure = first && !second && !windows?.byApplication;
  // The last resort for an editor, since it opens a new window when the folder is not that of a workspace.
  if (!isSure && (await terminalOf(seat)?.raiseFolder?.(seat, folder))) return true;
  return windows && first ? windows.raise(first) : false;
}

function whyNoWindow(): string {
  const desktop = currentDesktop();
  if (!desktop) return 'There is no desktop to raise its window on. Run it in tmux to jump without one.';
  if (!desktop.windows)
    return `${desktop.name} lets no program raise a window. Run it in tmux to jump all the same.`;
  const {tool} = desktop.windows;
  if (tool && missingTools().includes(tool))
    return `Raising its window needs ${tool.program}: ${tool.install}.`;
  return 'Its window was not found. It is learned when you next type a prompt there.';
}
