import type {CommandSpec} from '../../../core/command.ts';

export const phoneCommand: CommandSpec = {
  name: 'phone',
  load: () => import('./phone.ts'),
  summary: 'Get alerts on your phone through ntfy.',
  args: 'pair|test|off',
  words: ['pair', 'test', 'off'],
  flags: {
    server: {value: 'URL', help: 'With pair, use this ntfy server instead of https://ntfy.sh.'},
    user: {
      value: 'NAME',
      help: 'With pair, log in as this user. The password is read from standard input.',
    },
    token: {help: 'With pair, log in with an access token, read from standard input.'},
    'allow-http': {help: 'With pair, allow an unencrypted connection to another machine.'},
    approvals: {help: 'With pair, add the request and answer buttons to each push.'},
    yes: {help: 'With pair, accept the risks of --approvals without being asked.'},
    rotate: {help: 'With pair, make a new topic. With off, forget the topic and the login.'},
    buttons: {help: 'With test, send a harmless request and wait for your tap.'},
  },
  examples: [
    'phone pair',
    'phone pair --server https://ntfy.example.org --user alice --approvals',
    'phone test --buttons',
  ],
};
