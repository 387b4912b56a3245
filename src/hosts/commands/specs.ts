import type {CommandSpec} from '../../core/command.ts';

export const hostsCommands: CommandSpec[] = [
  {
    name: 'hosts',
    load: () => import('./hosts.ts'),
    summary: 'Show the sessions of other machines on this board.',
    args: 'list | add NAME [-- COMMAND…] | remove NAME',
    words: ['add', 'list', 'remove'],
    examples: [
      'hosts add devbox',
      'hosts add api -- docker exec -i api',
      'hosts add devbox -- ssh devbox /opt/bin/bellboard stream',
      'hosts remove devbox',
    ],
  },
  {
    name: 'stream',
    load: () => import('./stream.ts'),
    summary: 'Print session changes as JSON lines, and read answers.',
    examples: ['stream', 'stream </dev/null'],
  },
  {
    name: 'attach',
    load: () => import('./attach.ts'),
    summary: "Open a session's tmux pane in this terminal.",
    args: 'SESSION',
    examples: ['attach 3'],
  },
];
