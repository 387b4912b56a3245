import {appleTerminal} from './apple-terminal.ts';
import {cmux} from './cmux.ts';
import {ghostty} from './ghostty.ts';
import {iterm} from './iterm.ts';
import {kitty} from './kitty.ts';
import {konsole} from './konsole.ts';
import {vscode} from './vscode.ts';
import {warp} from './warp.ts';
import {wezterm} from './wezterm.ts';
import {windowsTerminal} from './windows-terminal.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from './app.ts';
import {osc777} from './notifications.ts';
import {backgroundTargets} from '../tint/targets.ts';

// A terminal inherits the variables of the one that started it. Every terminal overwrites TERM, so those known by it
// come before those known by TERM_PROGRAM.
const TERMINAL_APPS: TerminalApp[] = [
  kitty,
  {
    name: 'foot',
    file: /^foot$/,
    matches: (env) => env.TERM?.startsWith('foot') === true,
    tabless: true,
    notification: osc777,
    tintTargets: backgroundTargets,
  },
  // On macOS the system gives Alacritty tabs.
  {
    name: 'Alacritty',
    file: /^alacritty$/,
    matches: (env) => env.TERM === 'alacritty',
    tabless: process.platform !== 'darwin',
    tintTargets: backgroundTargets,
  },
  cmux,
  ghostty,
  vscode,
  // The JetBrains editors and Zed are listed only so that they are not mistaken for the terminal that started them.
  {
    name: 'the editor',
    matches: (env) => env.TERMINAL_EMULATOR === 'JetBrains-JediTerm' || env.TERM_PROGRAM === 'zed',
    embedded: true,
  },
  wezterm,
  warp,
  appleTerminal,
  iterm,
];

/** These set no TERM_PROGRAM, and are known only by a variable that any other terminal may have inherited. */
const APPS_BY_VARIABLE: TerminalApp[] = [
  windowsTerminal,
  konsole,
  // GNOME Terminal, Ptyxis, Tilix, Xfce's terminal and the others that are built on VTE.
  {
    name: 'the terminal',
    file: /^libvte/,
    matches: (env) => env.VTE_VERSION !== undefined,
    tintTargets: backgroundTargets,
  },
  {
    name: 'xterm',
    file: /^xterm$/,
    matches: (env) => env.XTERM_VERSION !== undefined,
    tabless: true,
    tintTargets: backgroundTargets,
  },
  // Alacritty without its terminfo. Other terminals inherit this variable, so nothing is assumed about tabs.
  {
    name: 'Alacritty',
    file: /^alacritty$/,
    matches: (env) => env.ALACRITTY_WINDOW_ID !== undefined,
    tintTargets: backgroundTargets,
  },
];

const ALL_APPS = [...TERMINAL_APPS, ...APPS_BY_VARIABLE];

/** The application that draws this terminal, if we know it. Inside a multiplexer, none does. */
export function findTerminalApp({
  env,
  applicationFiles,
}: Pick<TerminalProcess, 'env' | 'applicationFiles'>): TerminalApp | undefined {
  if (applicationFiles)
    return ALL_APPS.find((app) => app.matches(env) && applicationFiles.some((name) => app.file?.test(name)));
  if (/^(?:screen|tmux)/.test(env.TERM ?? '') || env.ZELLIJ_PANE_ID || env.HERDR_PANE_ID) return undefined;
  // All else may have come through tmux, but a terminal that a pane has started names itself in TERM.
  const own: TerminalProcess['env'] = env.TERM_PROGRAM === 'tmux' ? {TERM: env.TERM} : env;
  const found = (own.TERM_PROGRAM ? TERMINAL_APPS : ALL_APPS).find((app) => app.matches(own));
  const isOtherBundle =
    found?.bundleId && own.__CFBundleIdentifier && found.bundleId !== own.__CFBundleIdentifier;
  return isOtherBundle ? undefined : found;
}
