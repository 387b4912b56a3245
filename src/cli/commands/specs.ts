// These commands need the screen's code or the command table, which no feature may import.
import type {CommandSpec} from '../../core/command.ts';

export const boardCommands: CommandSpec[] = [
  {
    name: 'board',
    load: () => import('./board.ts'),
    summary: 'Open the board, or print a table if the output is not a terminal.',
  },
  {
    name: 'popup',
    load: () => import('./popup.ts'),
    summary: 'Open a compact board that closes after a jump.',
  },
  {
    name: 'sidebar',
    load: () => import('./sidebar.ts'),
    summary: 'Open or close a narrow list of sessions in tmux.',
  },
  {
    name: 'demo',
    load: () => import('./demo.ts'),
    summary: 'Try the board on made-up sessions, without changing your files.',
  },
  {
    name: 'status',
    load: () => import('./status.ts'),
    summary: 'Print the list of sessions.',
    flags: {json: {help: 'Print JSON.'}},
  },
];

export const usageCommands: CommandSpec[] = [
  {
    name: 'usage',
    load: () => import('./usage.ts'),
    summary: 'Show tokens, cost and limits, by default for the last 30 days.',
    flags: {
      days: {value: 'N', help: 'Show the last N days. 1 means today.'},
      from: {value: 'DATE', help: 'Start on this day, such as 2027-01-01.'},
      to: {value: 'DATE', help: 'End with this day.'},
      all: {help: 'Show the whole history.'},
      json: {help: 'Print JSON.'},
      csv: {help: 'Print CSV, with a row for each day, session and model.'},
      scan: {help: 'Only update the history.'},
    },
    examples: ['usage --days 7', 'usage --from 2027-01-01 --to 2027-01-31 --csv'],
  },
  {
    name: 'prices',
    load: () => import('./prices.ts'),
    summary: 'List the price of each model, or download new prices.',
    args: '[update]',
    words: ['update'],
  },
];

export const completionsCommand: CommandSpec = {
  name: 'completions',
  load: () => import('./completions.ts'),
  summary: 'Print the completions for a shell.',
  args: 'SHELL',
  words: ['bash', 'zsh', 'fish'],
  examples: ['completions fish > ~/.config/fish/completions/bellboard.fish'],
};
