import type {TerminalApp} from '../terminal.ts';

/** The JetBrains editors and Zed, named only lest they pass for the terminal that started them. */
export const otherEditors: TerminalApp = {
  name: 'the editor',
  matches: (env) => env.TERMINAL_EMULATOR === 'JetBrains-JediTerm' || env.TERM_PROGRAM === 'zed',
  embedded: true,
};
