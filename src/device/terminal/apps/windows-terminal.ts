import {escapeTarget, type TintColors, xColor} from '../tint/targets.ts';
import type {TerminalApp} from './app.ts';
import {osc} from '../tty.ts';

/** Entries of the palette: one that is reserved and never drawn, and the two that hold the tab's own colours. */
const SPARE = 256;
const TAB_TEXT = 263;
const TAB_BACKGROUND = 264;

/** Windows Terminal. No tab can be selected by its session. */
export const windowsTerminal: TerminalApp = {
  name: 'Windows Terminal',
  matches: (env) => env.WT_SESSION !== undefined,
  tintTargets: ({tty}) => [escapeTarget(tty, paintTab, pointTabAt(TAB_BACKGROUND))],
};

/** Older releases cannot reset an entry (OSC 104), so the tab's own is left as it is, and the tab is pointed at another. */
function paintTab({full}: TintColors): string {
  return osc(`4;${SPARE};${xColor(full)}`) + pointTabAt(SPARE);
}

/** DECAC, whose item 2 is the window's frame. */
function pointTabAt(entry: number): string {
  return `\u001B[2;${TAB_TEXT};${entry},|`;
}
