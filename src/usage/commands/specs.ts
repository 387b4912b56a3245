import type {CommandSpec} from '../../core/command.ts';

export const statuslineCommand: CommandSpec = {
  name: 'statusline',
  load: () => import('./statusline.ts'),
  summary: "Print Claude Code's status line, including the output of your own command.",
  args: '[-- COMMAND]',
};
