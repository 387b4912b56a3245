import {backgroundCoats} from '../tint/targets.ts';
import type {Terminal} from '../terminal.ts';

/** xterm, which shows no notifications. */
export const xterm: Terminal = {
  name: 'xterm',
  matches: (env) => env.XTERM_VERSION !== undefined,
  tabless: true,
  coats: backgroundCoats,
};
