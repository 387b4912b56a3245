import type {CommandSpec} from '../../core/command.ts';

export const statuslineCommand: CommandSpec = {
  name: 'statusline',
  load: () => import('./statusline.ts'),
  summary: "Claude Code's status line. It runs yours, given as one shell command, and adds who needs you.",
  args: '[-- COMMAND]',
};
