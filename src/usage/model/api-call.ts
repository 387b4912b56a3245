/** Tokens by the way they are billed. `input` leaves out the cached ones. */
export interface Tokens {
  input: number;
  output: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
}

/** What else is known about a step. The values are stored, so they never change. */
export const CALL_FLAGS = {
  fast: 1,
  /** Served from a chosen region, at a surcharge. */
  regional: 2,
  /** The record was written before the reply ended, so its output is a lower bound. */
  unfinished: 4,
  /** The first step after a break that outlasted the cache. */
  afterBreak: 8,
  afterCompaction: 16,
};

/** One request to a model. */
export interface ApiCall extends Tokens {
  /** The same for every copy of this step, in whichever file. */
  key: number;
  atMs: number;
  webSearches: number;
  flags: number;
}

/** Who took a step. */
export interface CallOrigin {
  agent: string;
  /** The agent's folder, which stands for the account. */
  home: string;
  /** The conversation; for a subagent, its parent's. */
  session: string;
  cwd: string;
  model: string;
}

/** Steps of one origin. */
export interface CallGroup {
  origin: CallOrigin;
  calls: ApiCall[];
}

/** All that the model was sent. */
export function countContextTokens(tokens: Tokens): number {
  return tokens.input + tokens.cacheWrite5m + tokens.cacheWrite1h + tokens.cacheRead;
}

/** A step's key: 53 bits of what identifies it. Keys are stored, so this never changes. */
export function hashCallId(identity: string): number {
  let [low, high] = [0x2f6b9d13, 0x7c4a51e9];
  for (let index = 0; index < identity.length; index++) {
    const code = identity.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0x85ebca77);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Folds another copy of a step into the known one: the copy with the most tokens counts. True if that changed it. */
export function mergeCopy(known: ApiCall, copy: ApiCall): boolean {
  const gain = countContextTokens(copy) + copy.output - countContextTokens(known) - known.output;
  const finishes = (known.flags & ~copy.flags & CALL_FLAGS.unfinished) !== 0;
  if (gain < 0 || (gain === 0 && !finishes)) return false;
  // Only a reply's first line shows what came before it.
  const history = known.flags & (CALL_FLAGS.afterBreak | CALL_FLAGS.afterCompaction);
  Object.assign(known, copy, {atMs: known.atMs, flags: copy.flags | history});
  return true;
}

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
