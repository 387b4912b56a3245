/** Tokens by the way they are billed. `input` leaves out the cached ones. */
export interface Tokens {
  input: number;
  output: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
}

/** The bits of `ApiCall.flags`. They are stored, so their values must never change. */
export const CALL_FLAGS = {
  fast: 1,
  /** Served from a chosen region, at a surcharge. */
  regional: 2,
  /** The record was written before the reply ended, so its output is a lower bound. */
  unfinished: 4,
  /** The first call after a break that outlasted the cache. */
  afterBreak: 8,
  afterCompaction: 16,
};

/** One call to a model. */
export interface ApiCall extends Tokens {
  /** The same for every copy of this call, in whichever file. */
  key: number;
  atMs: number;
  webSearches: number;
  flags: number;
  /** The cost as the agent reported it. It wins over the price list. */
  reportedUsd?: number;
}

/** The history cannot store a much higher cost for one call. */
export const MAX_CALL_USD = 100_000;

/** Where an API call came from. These fields are stored under these names. */
export interface CallOrigin {
  agent: string;
  /** The agent's config folder, which identifies the account. */
  home: string;
  /** The conversation; for a subagent, its parent's. */
  session: string;
  cwd: string;
  model: string;
}

export interface CallGroup {
  origin: CallOrigin;
  calls: ApiCall[];
}

/** The size of the prompt, whether its tokens were cached or not. */
export function countContextTokens(tokens: Tokens): number {
  return tokens.input + tokens.cacheWrite5m + tokens.cacheWrite1h + tokens.cacheRead;
}

/** A 53-bit hash for `ApiCall.key`. Keys are stored, so this function must never change. */
export function hashCallId(identity: string): number {
  let low = 0x2f6b9d13;
  let high = 0x7c4a51e9;
  for (let index = 0; index < identity.length; index++) {
    const code = identity.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0x85ebca77);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Updates `known` from `copy` if the copy has more tokens or is finished. Returns whether `known` changed. */
export function mergeCopy(known: ApiCall, copy: ApiCall): boolean {
  const gain = countContextTokens(copy) + copy.output - countContextTokens(known) - known.output;
  const finishes = (known.flags & ~copy.flags & CALL_FLAGS.unfinished) !== 0;
  if (gain < 0 || (gain === 0 && !finishes)) return false;
  // Only a reply's first line has these flags, so keep them.
  const history = known.flags & (CALL_FLAGS.afterBreak | CALL_FLAGS.afterCompaction);
  Object.assign(known, copy, {atMs: known.atMs, flags: copy.flags | history});
  return true;
}

/** What a conversation's last call left in the prompt cache. It is stored with the scan's cursors. */
export interface CacheState {
  atMs: number;
  context: number;
  cacheMs: number;
  compacted: boolean;
}

export const EMPTY_CACHE_STATE: CacheState = {atMs: 0, context: 0, cacheMs: 0, compacted: false};

/** Flags `call` if it follows a compaction or an expired cache, and returns the state after it. */
export function flagCacheMiss(cacheState: CacheState, call: ApiCall, cacheMs: number): CacheState {
  const lostCache =
    call.atMs - cacheState.atMs > cacheState.cacheMs && call.cacheRead < cacheState.context / 2;
  if (cacheState.compacted) call.flags |= CALL_FLAGS.afterCompaction;
  else if (lostCache) call.flags |= CALL_FLAGS.afterBreak;
  return {atMs: call.atMs, context: countContextTokens(call), cacheMs, compacted: false};
}
