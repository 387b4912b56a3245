import type {CommandSpec} from '../../core/command.ts';

export const usageCommands: CommandSpec[] = [
  {
    name: 'usage',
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
    summary: "List each model's price and its source, or update them from LiteLLM.",
    args: '[update]',
    words: ['update'],
  },
  {
    name: 'statusline',
    summary: "Claude Code's status line. It runs yours, given as one shell command, and adds who needs you.",
    args: '[-- COMMAND]',
  },
];
