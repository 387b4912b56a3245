import type {CommandSpec} from '../spec.ts';

export const wiringCommands: CommandSpec[] = [
  {
    name: 'setup',
    summary: 'Connect bellboard to Claude Code and Codex, in one guided pass.',
    flags: {yes: {help: 'Ask nothing: install the hooks, and only the extras named by flags.'}},
  },
];
