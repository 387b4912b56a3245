import {backgroundCoats} from '../tint/targets.ts';
import type {Terminal} from '../terminal.ts';

/** Alacritty, which shows no notifications. */
export const alacritty: Terminal = {
  name: 'Alacritty',
  matches: (env) => env.TERM === 'alacritty',
  // On macOS the system gives it tabs.
  tabless: process.platform !== 'darwin',
  coats: backgroundCoats,
};

/** Alacritty where its terminfo is missing. Other terminals inherit this variable, so nothing is assumed about tabs. */
export const likelyAlacritty: Terminal = {
  ...alacritty,
  matches: (env) => env.ALACRITTY_WINDOW_ID !== undefined,
  tabless: false,
};
