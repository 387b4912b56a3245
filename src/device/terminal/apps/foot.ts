import {backgroundCoats} from '../tint/targets.ts';
import {osc777} from '../notifications.ts';
import type {TerminalApp} from '../terminal.ts';

/** foot, on its own or as a client of its server. */
export const foot: TerminalApp = {
  name: 'foot',
  matches: (env) => env.TERM?.startsWith('foot') === true,
  tabless: true,
  notification: osc777,
  coats: backgroundCoats,
};
