import type {CommandSpec} from '../../core/command.ts';

export const configCommand: CommandSpec = {
  name: 'config',
  load: () => import('./config.ts'),
  summary: 'List, read or change the settings.',
  args: '[get KEY | set KEY VALUE | unset KEY | schema]',
  words: ['get', 'set', 'unset', 'schema'],
  examples: ['config', 'config set privacy strict', 'config unset privacy'],
};
