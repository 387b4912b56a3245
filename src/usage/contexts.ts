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

/** The status line gives whole percents, so a smaller share says little about where compaction comes. */
const TELLING_SHARE = 0.1;

/**
 * How far a context is on its way to compaction, from 0 to 1: by what the status line last said of that
 * conversation, else by the model's `compactsAt`. Null when neither is known to hold.
 */
export function estimateContextShare(
  tokens: number,
  line: {tokens: number; share: number | null} | undefined,
  compactsAt: number | undefined,
): number | null {
  if (line?.share) {
    if (line.tokens === tokens) return line.share;
    if (line.share >= TELLING_SHARE || !compactsAt) return Math.min(1, (tokens * line.share) / line.tokens);
  }
  // Well past the model's point, this conversation evidently has a larger window.
  return compactsAt && tokens < compactsAt * 1.05 ? Math.min(1, tokens / compactsAt) : null;
}
