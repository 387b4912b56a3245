import type {CommandSpec} from '../../core/command.ts';

export const setupCommands: CommandSpec[] = [
  {
    name: 'setup',
    load: () => import('./setup.ts'),
    summary: 'Connect bellboard to your agents, in one guided pass.',
    flags: {
      yes: {help: 'Ask nothing: install the hooks, and only the extras that a flag names.'},
      'dry-run': {help: 'Show every line that would change, and change nothing.'},
      tmux: {help: 'Bind the popup to Alt+Z and a prefix key, with focus events and the segment.'},
      statusline: {help: "Install Claude Code's status line, around your own."},
      reply: {help: 'Turn on replies and stops. For Claude Code, this installs a small plugin.'},
    },
    examples: ['setup', 'setup --yes --tmux --statusline'],
  },
  {
    name: 'uninstall',
    load: () => import('./uninstall.ts'),
    summary: 'Take back all that setup did.',
    flags: {
      yes: {help: 'Do not ask first.'},
      purge: {help: 'Also delete your settings and the usage history, for good.'},
    },
  },
  {
    name: 'doctor',
    load: () => import('./doctor.ts'),
    summary: 'Check the installation, and name the repair for each fault.',
    flags: {
      json: {help: 'Print the findings as JSON.'},
      report: {help: 'Print a text for a bug report, without secrets or names.'},
    },
  },
  {
    name: 'selfcheck',
    load: () => import('./selfcheck.ts'),
    summary: 'Try banners, sounds, presence, jumps and more on this machine.',
    flags: {json: {help: 'Print the results as JSON.'}},
  },
];
