/** Something that a hook reported, stamped with the time at which that hook started. */
export interface Fact {
  atMs: number;
}

/** The later of two reports. Ties are settled by content, so that the order of delivery never matters. */
export function laterFact<T extends Fact>(a: T, b: T): T {
  if (a.atMs !== b.atMs) return a.atMs > b.atMs ? a : b;
  return JSON.stringify(a) > JSON.stringify(b) ? a : b;
}

/** Keeps the later report under each name. Any order or repetition of the same reports gives the same bytes. */
export function mergeFacts<T extends {[Name in keyof T]?: Fact}>(stored: T, reported: T): T {
  const merged: T = {...stored};
  for (const name of Object.keys(reported) as (keyof T)[]) {
    const [known, fact] = [stored[name], reported[name]];
    if (fact) merged[name] = known ? laterFact<typeof fact>(known, fact) : fact;
  }
  return Object.fromEntries(Object.entries(merged).sort(([a], [b]) => (a < b ? -1 : 1))) as T;
}
