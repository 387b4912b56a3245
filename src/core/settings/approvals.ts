import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const approvalSettings = section({
  enabled: field(z.boolean(), true, 'Whether requests can be answered from bellboard.'),
  risks: section({
    off: field(z.array(z.string()), [], 'Names of built-in risk flags to switch off.'),
    extra: field(
      z.record(z.string(), z.string()),
      {},
      'Risk flags of your own: a name, and a regular expression for the command.',
    ),
  }),
});
