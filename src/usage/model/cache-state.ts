import {countContextTokens, FLAGS, type ApiCall} from './api-call.ts';

/** Tells, for the steps of one conversation in order, which came after a compaction or after the cache ran out. */
export interface CacheState {
  atMs: number;
  context: number;
  cacheMs: number;
  compacted: boolean;
}

/** A conversation before its first step. */
export const EMPTY_CACHE_STATE: CacheState = {atMs: 0, context: 0, cacheMs: 0, compacted: false};

/** Flags the step by what came before it, and gives the pace after it. */
export function flagCacheMiss(pace: CacheState, step: ApiCall, cacheMs: number): CacheState {
  const lostCache = step.atMs - pace.atMs > pace.cacheMs && step.cacheRead < pace.context / 2;
  if (pace.compacted) step.flags |= FLAGS.afterCompaction;
  else if (lostCache) step.flags |= FLAGS.afterBreak;
  return {atMs: step.atMs, context: countContextTokens(step), cacheMs, compacted: false};
}
