import * as z from 'zod/mini';
import {field, secret, section} from '../../core/settings.ts';

export const phoneSettings = () =>
  section({
    enabled: field(z.boolean(), false, 'Send pushes through ntfy. `bellboard phone pair` turns this on.'),
    // No default: a slip in this key must not send the pushes to the public server.
    server: secret(field(z.string(), '', 'The address of the ntfy server.')),
    topic: secret(
      field(
        z.string().check(z.regex(/^[\w-]{0,64}$/, 'Use at most 64 letters, digits, "-" and "_".')),
        '',
        'The topic that the phone subscribes to. Keep it secret.',
      ),
    ),
    allowHttp: field(z.boolean(), false, 'Allow an unencrypted connection to a server on another machine.'),
    detail: field(
      z.enum(['terse', 'requests', 'full']),
      'terse',
      'What a push shows: "terse" (project and state), "requests" (also the request) or "full" (also errors and last messages).',
    ),
    approvals: field(
      z.boolean(),
      false,
      'Add answer buttons to pushes. Anyone who can read the topic can then answer.',
    ),
    replies: field(
      z
        .array(z.string().check(z.regex(/\S/, 'Write a reply that is not empty.'), z.maxLength(1000)))
        .check(z.maxLength(3, 'List at most three replies: a push has room for three buttons.')),
      ['Continue'],
      'Up to three replies that a push offers as buttons.',
    ),
    limits: field(z.boolean(), false, "End each push with the account's usage limits."),
    imessage: secret(
      field(z.string(), '', 'Your phone number or Apple Account, for alerts by iMessage on macOS.'),
    ),
  });
