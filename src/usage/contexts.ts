import * as z from 'zod/mini';
import {defineRecords} from '../store/records.ts';

/** By conversation: what its status line last said. `apiMs` grows with each reply; `limits` is a digest. */
export const reportedContexts = defineRecords(
  'usage/contexts',
  z.object({
    model: z.string(),
    tokens: z.number(),
    share: z.nullable(z.number()),
    apiMs: z.number(),
    limits: z.string(),
  }),
);
