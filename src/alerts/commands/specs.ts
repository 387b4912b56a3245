import type {CommandSpec} from '../../core/command.ts';

const session = {value: 'SESSION', help: 'Apply it to one session, by number or name.'};

export const alertsCommands: CommandSpec[] = [
  {
    name: 'mute',
    load: () => import('./mute.ts'),
    summary: 'Turn alerts off for a time, or until you unmute.',
    args: '[DURATION]',
    words: ['30m', '1h', 'today'],
    flags: {session},
    examples: ['mute 45m', 'mute today', 'mute 2h --session 3'],
  },
  {
    name: 'unmute',
    load: () => import('./unmute.ts'),
    summary: 'Turn alerts on again.',
    flags: {session},
  },
  {
    name: 'away',
    load: () => import('./away.ts'),
    summary: 'Say that you are away, so that alerts go to your phone.',
  },
  {name: 'back', load: () => import('./back.ts'), summary: 'Say that you are back.'},
  {
    name: 'log',
    load: () => import('./log.ts'),
    summary: 'Show recent alerts and answers, and why an alert was not sent.',
    flags: {
      all: {help: 'List every entry, including each alert that was not sent.'},
      json: {help: 'Print the whole log as JSON.'},
    },
  },
  {
    name: 'test',
    load: () => import('./test.ts'),
    summary: 'Send a test alert of one kind, or of each kind.',
    args: '[KIND]',
    words: ['approval', 'question', 'error', 'done', 'background', 'compaction', 'failed', 'risky'],
    flags: {force: {help: 'Use every channel on this computer, even when muted, here or in quiet hours.'}},
    examples: ['test', 'test approval --force'],
  },
];
