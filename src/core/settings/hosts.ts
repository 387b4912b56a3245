import * as z from 'zod/mini';
import {field} from './field.ts';

export const hostSettings = field(
  z.record(z.string(), z.strictObject({command: z.optional(z.array(z.string()))})),
  {},
  'Other machines, by name. Edit them with `bellboard hosts`.',
);
