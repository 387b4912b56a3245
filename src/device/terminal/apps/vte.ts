import {backgroundCoats} from '../tint/targets.ts';
import type {TerminalApp} from '../terminal.ts';

/** GNOME Terminal, Ptyxis, Tilix, Xfce's terminal and the others that are built on VTE. */
export const vte: TerminalApp = {
  name: 'the terminal',
  matches: (env) => env.VTE_VERSION !== undefined,
  coats: backgroundCoats,
};
