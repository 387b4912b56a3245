// These commands need the screen's code or the command table, which no feature may import.
import type {CommandSpec} from '../../core/command.ts';

export const boardCommands: CommandSpec[] = [
  {
    name: 'board',
    load: () => import('./board.ts'),
    summary: 'The full-screen board; a plain table when the output is no terminal.',
  },
  {
    name: 'popup',
    load: () => import('./popup.ts'),
    summary: 'The compact board for tmux. It closes after a jump.',
  },
  {
    name: 'sidebar',
    load: () => import('./sidebar.ts'),
    summary: 'Open or close a narrow list in tmux that follows you between windows.',
  },
  {
    name: 'demo',
    load: () => import('./demo.ts'),
    summary: 'The board on made-up sessions. It touches none of your files.',
  },
  {
    name: 'status',
    load: () => import('./status.ts'),
    summary: 'List the sessions, once.',
    flags: {json: {help: 'Print JSON.'}},
  },
];

export const usageCommands: CommandSpec[] = [
  {
    name: 'usage',
    load: () => import('./usage.ts'),
    summary: 'Tokens, cost and limits, for the last 30 days or any span.',
    flags: {
      days: {value: 'N', help: 'The last N days; 1 is today.'},
      from: {value: 'DATE', help: 'From this day on, such as 2027-01-01.'},
      to: {value: 'DATE', help: 'Up to and including this day.'},
      all: {help: 'The whole history.'},
      json: {help: 'Print JSON.'},
      csv: {help: 'Print a row for each day, session and model.'},
      scan: {help: 'Only bring the history up to date, as the board does by itself.'},
    },
    examples: ['usage --days 7', 'usage --from 2027-01-01 --to 2027-01-31 --csv'],
  },
  {
    name: 'prices',
    load: () => import('./prices.ts'),
    summary: "List each model's price and its source, or update them from LiteLLM.",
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
