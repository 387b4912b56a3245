import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const usageSettings = section({
  contextAlert: field(
    z.boolean(),
    true,
    'Alert once when a session is nine tenths of the way to compaction.',
  ),
});
