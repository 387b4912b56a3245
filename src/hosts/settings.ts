import * as z from 'zod/mini';
import {field} from '../core/settings.ts';

/** What a host may be called. It becomes an argument of `ssh`, so it never starts with a dash. */
export const HOST_NAME = /^\w[\w.@-]{0,63}$/;
const NAME_REMEDY = 'Name it with letters, digits and "_.@-", starting with a letter or digit.';

export const hostSettings = () =>
  field(
    z.record(
      z.string().check(z.regex(HOST_NAME, NAME_REMEDY)),
      z.strictObject({command: z.optional(z.array(z.string()).check(z.minLength(1)))}),
    ),
    {},
    'Other machines, by name. `bellboard hosts` edits this.',
  );
