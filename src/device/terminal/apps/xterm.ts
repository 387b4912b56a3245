import {backgroundCoats} from '../tint/targets.ts';
import type {TerminalApp} from '../terminal.ts';

/** xterm, which shows no notifications. */
export const xterm: TerminalApp = {
  name: 'xterm',
  matches: (env) => env.XTERM_VERSION !== undefined,
  tabless: true,
  coats: backgroundCoats,
};
