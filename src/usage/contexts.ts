import * as z from 'zod/mini';
import {PULL_REQUEST_STATES} from '../core/session.ts';
import {defineRecords} from '../store/records.ts';

/** By conversation: the status line's last figures. `apiMs` grows with each reply; `limits` is a digest. */
export const reportedContexts = defineRecords(
  'usage/contexts',
  z.object({
    model: z.string(),
    tokens: z.number(),
    share: z.nullable(z.number()),
    apiMs: z.number(),
    limits: z.string(),
    pullRequest: z.optional(z.object({number: z.number(), state: z.nullable(z.enum(PULL_REQUEST_STATES))})),
  }),
);

/** The status line gives whole percents, so a smaller share says little about where compaction comes. */
const MIN_USEFUL_SHARE = 0.1;

/**
 * How close a context is to compaction, from 0 to 1, or null if unknown. It prefers the status line's last
 * figures for the conversation to the model's `compactsAt`.
 */
export function estimateContextShare(
  tokens: number,
  reported: {tokens: number; share: number | null} | undefined,
  compactsAt: number | undefined,
): number | null {
  if (reported?.share) {
    if (reported.tokens === tokens) return reported.share;
    if (reported.share >= MIN_USEFUL_SHARE || !compactsAt)
      return Math.min(1, (tokens * reported.share) / reported.tokens);
  }
  // A context well past `compactsAt` must have a larger window than we know of.
  return compactsAt && tokens < compactsAt * 1.05 ? Math.min(1, tokens / compactsAt) : null;
}
