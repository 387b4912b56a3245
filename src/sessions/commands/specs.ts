import type {CommandSpec} from '../../core/command.ts';
import {SEGMENT_FORMATS} from '../model/segment.ts';

export const segmentCommand: CommandSpec = {
  name: 'segment',
  load: () => import('./segment.ts'),
  summary: 'Print a line for a status bar, empty when nothing needs you.',
  flags: {
    all: {help: 'Also count busy and free sessions, as waybar and xbar always do.'},
    format: {
      value: 'FORMAT',
      choices: [...SEGMENT_FORMATS],
      help: 'Choose plain (the default), tmux, waybar or xbar.',
    },
  },
  examples: ['segment --format tmux', 'segment --all'],
};

export const jumpCommand: CommandSpec = {
  name: 'jump',
  load: () => import('./jump.ts'),
  summary: 'Go to a session, or to the one that has waited longest.',
  args: '[SESSION]',
  flags: {back: {help: 'In tmux, return to where you were before the last jump.'}},
  examples: ['jump', 'jump 3', 'jump billing'],
};

export const waitCommand: CommandSpec = {
  name: 'wait',
  load: () => import('./wait.ts'),
  summary: 'Wait until a session finishes or needs you.',
  args: '[SESSION]',
  flags: {
    timeout: {value: 'DURATION', help: 'Give up after this long, such as 90s or 10m.'},
    json: {help: 'Print JSON.'},
  },
  examples: ['wait', 'wait billing --timeout 10m --json'],
};

export const resumeCommand: CommandSpec = {
  name: 'resume',
  load: () => import('./resume.ts'),
  summary: 'Reopen a closed session, or list them if there are several.',
  args: '[SESSION]',
  flags: {
    all: {help: 'Reopen the sessions that closed together most recently.'},
    list: {help: 'Only list the closed sessions.'},
  },
  examples: ['resume', 'resume billing', 'resume --all'],
};
