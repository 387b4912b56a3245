import {countContextTokens, CALL_FLAGS, type ApiCall} from './api-call.ts';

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
export function flagCacheMiss(cacheState: CacheState, call: ApiCall, cacheMs: number): CacheState {
  const lostCache =
    call.atMs - cacheState.atMs > cacheState.cacheMs && call.cacheRead < cacheState.context / 2;
  if (cacheState.compacted) call.flags |= CALL_FLAGS.afterCompaction;
  else if (lostCache) call.flags |= CALL_FLAGS.afterBreak;
  return {atMs: call.atMs, context: countContextTokens(call), cacheMs, compacted: false};
}
