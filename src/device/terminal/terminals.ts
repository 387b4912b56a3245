import {alacritty, likelyAlacritty} from './apps/alacritty.ts';
import {appleTerminal} from './apps/apple-terminal.ts';
import {foot} from './apps/foot.ts';
import {ghostty} from './apps/ghostty.ts';
import {iterm} from './apps/iterm.ts';
import {kitty} from './apps/kitty.ts';
import {otherEditors} from './apps/other-editors.ts';
import {vscode} from './apps/vscode.ts';
import {vte} from './apps/vte.ts';
import {wezterm} from './apps/wezterm.ts';
import {windowsTerminal} from './apps/windows-terminal.ts';
import {xterm} from './apps/xterm.ts';
import type {TerminalProcess} from './process.ts';
import type {TerminalApp} from './terminal.ts';

// A terminal inherits the variables of the one that started it. Every terminal overwrites TERM and many
// TERM_PROGRAM, so those known by these come first, and those known by a variable of their own come last.
const TERMINALS = [
  kitty,
  foot,
  alacritty,
  ghostty,
  vscode,
  otherEditors,
  wezterm,
  appleTerminal,
  iterm,
  windowsTerminal,
  vte,
  xterm,
  likelyAlacritty,
];

/** The application that draws this seat, when it is one that we know. Inside a multiplexer, none does. */
export function terminalOf({env}: Pick<TerminalProcess, 'env'>): TerminalApp | undefined {
  if (/^(?:screen|tmux)/.test(env.TERM ?? '') || env.ZELLIJ_PANE_ID) return undefined;
  // All else may have come through tmux, but a terminal that a pane has started names itself in TERM.
  const own = env.TERM_PROGRAM === 'tmux' ? {TERM: env.TERM} : env;
  return TERMINALS.find((terminal) => terminal.matches(own));
}
