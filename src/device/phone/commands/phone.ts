import type {Invocation} from '../../../core/command.ts';
import {withSubcommands} from '../../../core/subcommands.ts';
import {readSettings} from '../../../settings/read.ts';
import {writeSetting} from '../../../settings/write.ts';
import {health} from '../../../store/health.ts';
import {forgetLogin} from '../account.ts';
import {clearAllPushes} from '../pushes.ts';
import {pair} from './phone/pair.ts';
import {test} from './phone/test.ts';

async function off({rotate}: Invocation['flags']): Promise<void> {
  const {imessage} = readSettings().settings.phone;
  for (const key of ['enabled', 'imessage', ...(rotate ? ['topic'] : [])])
    writeSetting(['phone', key], undefined);
  const warning = await clearAllPushes();
  if (warning) console.error(warning);
  for (const part of ['phone', 'phone-replies', 'imessage']) health.remove(part);
  if (rotate) forgetLogin();
  const kept = rotate
    ? 'The topic and the login are forgotten.'
    : 'The topic is kept for `bellboard phone pair`.';
  console.log(`${imessage ? 'Pushes and iMessages' : 'Pushes'} are off. ${kept}`);
}

export const run = withSubcommands('phone', {
  pair: {
    flags: ['server', 'user', 'token', 'allow-http', 'approvals', 'yes', 'rotate'],
    run: ({flags}) => pair(flags),
  },
  test: {flags: ['buttons'], run: ({flags}) => test(flags)},
  off: {flags: ['rotate'], run: ({flags}) => off(flags)},
});
