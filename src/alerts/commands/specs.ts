import type {CommandSpec} from '../../core/command.ts';

const session = {value: 'SESSION', help: 'Only this session: its number or label.'};

export const alertsCommands: CommandSpec[] = [
  {
    name: 'mute',
    load: () => import('./mute.ts'),
    summary: 'Silence the alerts for a while, or until unmute.',
    args: '[DURATION]',
    words: ['30m', '1h', 'today'],
    flags: {session},
    examples: ['mute 45m', 'mute today', 'mute 2h --session 3'],
  },
  {
    name: 'unmute',
    load: () => import('./unmute.ts'),
    summary: "End every mute, or one session's.",
    flags: {session},
  },
  {
    name: 'away',
    load: () => import('./away.ts'),
    summary: 'Say that you are away, so that alerts follow you to the phone.',
  },
  {name: 'back', load: () => import('./back.ts'), summary: 'Say that you are back.'},
  {
    name: 'log',
    load: () => import('./log.ts'),
    summary: 'Recent alerts and silences, each with its reason.',
    flags: {json: {help: 'Print the whole log as JSON.'}},
  },
  {
    name: 'test',
    load: () => import('./test.ts'),
    summary: 'Try one kind of alert, or each.',
    args: '[KIND]',
    words: ['approval', 'question', 'error', 'done', 'background', 'compaction', 'failed', 'risky'],
    flags: {force: {help: 'Use every channel of this desk, whatever mute, quiet hours and presence say.'}},
    examples: ['test', 'test approval --force'],
  },
];
