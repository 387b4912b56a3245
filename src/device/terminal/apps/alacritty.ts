import {backgroundCoats} from '../tint/targets.ts';
import type {TerminalApp} from '../terminal.ts';

/** Alacritty, which shows no notifications. */
export const alacritty: TerminalApp = {
  name: 'Alacritty',
  matches: (env) => env.TERM === 'alacritty',
  // On macOS the system gives it tabs.
  tabless: process.platform !== 'darwin',
  coats: backgroundCoats,
};

/** Alacritty where its terminfo is missing. Other terminals inherit this variable, so nothing is assumed about tabs. */
export const likelyAlacritty: TerminalApp = {
  ...alacritty,
  matches: (env) => env.ALACRITTY_WINDOW_ID !== undefined,
  tabless: false,
};
