import type {Run} from '../../system/run.ts';
import type {TerminalProcess} from '../terminal/process.ts';
import {findTerminalApp} from '../terminal/apps/registry.ts';
import {currentDesktop, missingTools} from './platforms/registry.ts';
import {fillsWindow, findKnownWindow} from './focus.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';

const DISTRUSTED = 'failed in a self-check. Run `bellboard selfcheck` there to try it again.';

/** How far a jump got, and if not to the pane, why. */
export type RaiseResult = {reached: 'pane'; note?: string} | {reached: 'window' | 'none'; why: string};

/** Selects a terminal's tab in its application, and raises its window. `folder` finds an editor's window. */
export async function raiseTerminal(
  terminal: TerminalProcess,
  folder: string,
  cachedRun: Run,
): Promise<RaiseResult> {
  if (terminal.env.SSH_TTY) return {reached: 'none', why: 'Its terminal is on the other side of SSH.'};
  const app = findTerminalApp(terminal);
  const mayRaise = isTrusted(METHODS.raiseWindow(app, currentDesktop()));
  const maySelect = isTrusted(METHODS.selectTab(app));
  const windows = mayRaise ? currentDesktop()?.windows : undefined;
  const isSelected = maySelect && ((await app?.tabs?.select(terminal)) ?? false);

  const known = windows && (await findKnownWindow(terminal, windows, cachedRun));
  const isKnown = known ? await windows.raise(known) : false;
  const isRaised =
    isKnown ||
    (isSelected && app?.tabs?.raises) ||
    (mayRaise && (await raiseLikelyWindow(terminal, folder, cachedRun)));

  if (!isRaised && isSelected)
    return {reached: 'pane', note: 'It is selected, but its window could not be raised.'};
  if (!isRaised) return {reached: 'none', why: mayRaise ? whyNoWindow() : `Raising its window ${DISTRUSTED}`};
  const isWindowInDoubt = async () =>
    windows?.byApplication ||
    (!isKnown && ((await windows?.candidates(terminal, cachedRun))?.length ?? 0) > 1);
  if (isSelected && !app?.tabs?.raises && (await isWindowInDoubt()))
    return {reached: 'window', why: `It is selected, but another window of ${app?.name} may be in front.`};
  if (isSelected || fillsWindow(terminal, isKnown)) return {reached: 'pane'};
  if (!maySelect) return {reached: 'window', why: `Another tab may be in front. Selecting it ${DISTRUSTED}`};
  const remedy = app?.tabs?.remedy ?? `Nothing can select it in ${app?.name ?? 'this terminal'}.`;
  return {reached: 'window', why: `Another tab may be in front. ${remedy}`};
}

async function raiseLikelyWindow(terminal: TerminalProcess, folder: string, cachedRun: Run) {
  const windows = currentDesktop()?.windows;
  const [first, second] = (await windows?.candidates(terminal, cachedRun)) ?? [];
  const isSure = first && !second && !windows?.byApplication;
  // The last resort for an editor, since it opens a new window when the folder is not that of a workspace.
  if (!isSure && (await findTerminalApp(terminal)?.raiseFolder?.(terminal, folder))) return true;
  return windows && first ? windows.raise(first) : false;
}

function whyNoWindow(): string {
  const desktop = currentDesktop();
  if (!desktop) return 'There is no desktop to raise its window on. Run it in tmux to jump without one.';
  if (!desktop.windows)
    return `${desktop.name} lets no program raise a window. Run it in tmux, where jumps still work.`;
  const {tool} = desktop.windows;
  if (tool && missingTools().includes(tool))
    return `Raising its window needs ${tool.program}: ${tool.install}.`;
  return 'Its window was not found. bellboard finds it when you next type a prompt there.';
}
