import type {CommandSpec} from '../../core/command.ts';

export const setupCommands: CommandSpec[] = [
  {
    name: 'setup',
    load: () => import('./setup.ts'),
    summary: 'Connect bellboard to your agents.',
    flags: {
      yes: {help: 'Connect the agents without asking. Add only the extras that flags name.'},
      'dry-run': {help: 'Show every line that would change, and change nothing.'},
      tmux: {help: 'Add the tmux keys, focus events and the status bar segment.'},
      statusline: {help: "Add bellboard to Claude Code's status line."},
      reply: {help: 'Turn on replies and stops.'},
    },
    examples: ['setup', 'setup --yes --tmux --statusline'],
  },
  {
    name: 'uninstall',
    load: () => import('./uninstall.ts'),
    summary: 'Undo everything that setup did.',
    flags: {
      yes: {help: 'Do not ask first.'},
      purge: {help: 'Also delete your settings and usage history permanently.'},
    },
  },
  {
    name: 'doctor',
    load: () => import('./doctor.ts'),
    summary: 'Check the installation, and say how to fix each problem.',
    flags: {
      json: {help: 'Print JSON.'},
      report: {help: 'Print a bug report without secrets or names.'},
    },
  },
  {
    name: 'selfcheck',
    load: () => import('./selfcheck.ts'),
    summary: 'Test banners, sounds, presence and jumps on this machine.',
    flags: {json: {help: 'Print JSON.'}},
  },
];
