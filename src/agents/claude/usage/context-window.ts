import {WIDE_SUFFIX} from '../../../usage/model/models.ts';

/** Claude Code compacts this many tokens before its window is full. */
const RESERVED_TOKENS = 33_000;
const SMALL_WINDOW = 200_000;
/** Recent models have a million tokens, of which Claude Code uses this many. */
const RECENT_WINDOW = 400_000;
const WIDE_WINDOW = 1_000_000;

/** The context at which a model, as `modelWithWindow` names it, is compacted. */
export function usualCompaction(model: string): number | undefined {
  const version = Number(/^claude-[a-z]+-(\d+(?:-\d)?)(?:\[|$)/.exec(model)?.[1]?.replace('-', '.'));
  if (!version) return undefined;
  if (version >= 4.7) return RECENT_WINDOW - RESERVED_TOKENS;
  return (model.endsWith(WIDE_SUFFIX) ? WIDE_WINDOW : SMALL_WINDOW) - RESERVED_TOKENS;
}

/** The share of the way to compaction, from the status line's figures. */
export function reportedShare(percent: number, tokens: number, windowTokens: number): number {
  // In a small window, Claude Code compacts when its own figure is 83%, so that figure would never look full.
  const share = windowTokens === SMALL_WINDOW ? tokens / (SMALL_WINDOW - RESERVED_TOKENS) : percent / 100;
  return Math.min(1, Math.max(0, share));
}
