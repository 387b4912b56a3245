import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const alertSettings = section({
  events: section({
    compaction: field(z.boolean(), false, 'Alert when a compaction starts and ends.'),
    failedCommand: field(z.boolean(), false, 'Alert when a command fails. Adds a hook.'),
    riskyCommand: field(
      z.boolean(),
      false,
      'Alert when a risky command is about to run, even when you are here. Adds a hook per command.',
    ),
  }),
});
