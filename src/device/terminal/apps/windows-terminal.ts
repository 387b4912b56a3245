import {escapeCoat, xColor} from '../coat.ts';
import type {Terminal} from '../terminal.ts';

/** Windows Terminal, where entry 264 of the palette is the tab's colour. No tab can be selected by its session. */
export const windowsTerminal: Terminal = {
  name: 'Windows Terminal',
  matches: (env) => env.WT_SESSION !== undefined,
  coats: ({tty}) => [escapeCoat(tty, ({full}) => [`4;264;${xColor(full)}`], '104;264')],
};
