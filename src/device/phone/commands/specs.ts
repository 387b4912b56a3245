import type {CommandSpec} from '../../../core/command.ts';

export const phoneCommand: CommandSpec = {
  name: 'phone',
  load: () => import('./phone.ts'),
  summary: 'Get pushes on your phone, through ntfy, when you are away.',
  args: 'pair|test|off',
  words: ['pair', 'test', 'off'],
  flags: {
    server: {value: 'URL', help: 'pair: your own ntfy server, in place of https://ntfy.sh.'},
    user: {
      value: 'NAME',
      help: 'pair: log in as this user. The password is asked for, or read from standard input.',
    },
    token: {help: 'pair: log in with an access token, which is asked for, or read from standard input.'},
    'allow-http': {help: 'pair: accept a server on another machine without encryption.'},
    approvals: {help: 'pair: put the request, and buttons to answer it, in each push.'},
    yes: {help: 'pair: accept what --approvals means without being asked.'},
    rotate: {help: 'pair: make a new topic. off: forget the topic and the login.'},
    buttons: {help: 'test: send a harmless request with buttons, and wait for your tap.'},
  },
  examples: [
    'phone pair',
    'phone pair --server https://ntfy.example.org --user alice --approvals',
    'phone test --buttons',
  ],
};
