import {backgroundCoats} from '../coat.ts';
import type {Terminal} from '../terminal.ts';

/** Alacritty, which shows no notifications. */
export const alacritty: Terminal = {
  name: 'Alacritty',
  matches: (env) => env.TERM === 'alacritty',
  // On macOS the system gives it tabs.
  tabless: process.platform !== 'darwin',
  coats: backgroundCoats,
};
