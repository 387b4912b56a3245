import * as z from 'zod/mini';
import {field, secret, section} from '../../core/settings.ts';

export const phoneSettings = () =>
  section({
    enabled: field(
      z.boolean(),
      false,
      'Whether pushes are sent through ntfy. `bellboard phone pair` turns it on.',
    ),
    // No default: a slip in this key must not send the pushes to the public server.
    server: secret(field(z.string(), '', 'The address of the ntfy server. `bellboard phone pair` sets it.')),
    topic: secret(
      field(
        z.string().check(z.regex(/^[\w-]{0,64}$/, 'Use at most 64 letters, digits, "-" and "_".')),
        '',
        'The topic that the phone subscribes to. On an open server, whoever knows it can read the pushes.',
      ),
    ),
    allowHttp: field(
      z.boolean(),
      false,
      'Whether a server on another machine may be reached without encryption.',
    ),
    detail: field(
      z.enum(['terse', 'requests', 'full']),
      'terse',
      'What a push holds. "terse": the project and the kind of need. "requests": also the command or question. "full": also errors and last messages.',
    ),
    approvals: field(
      z.boolean(),
      false,
      'Whether pushes carry buttons. Whoever can read the topic can then answer. Allow needs a `detail` other than "terse".',
    ),
    replies: field(
      z
        .array(z.string().check(z.regex(/\S/, 'Write a reply that is not empty.'), z.maxLength(1000)))
        .check(z.maxLength(3, 'List at most three replies: a push has room for three buttons.')),
      ['Continue'],
      'The replies that a push for a finished turn or an error offers as buttons. They need `approvals` here, and `replies.enabled`.',
    ),
    limits: field(z.boolean(), false, "Whether a push ends with the account's usage limits."),
    imessage: secret(
      field(z.string(), '', 'On macOS: your own number or Apple Account, to be told by iMessage.'),
    ),
  });
