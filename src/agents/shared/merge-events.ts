/** Something that a hook reported, stamped with the time at which that hook started. */
export interface HookEvent {
  atMs: number;
}

/** The later of two reports. Ties are settled by content, so that the order of delivery never matters. */
export function pickLaterEvent<T extends HookEvent>(a: T, b: T): T {
  if (a.atMs !== b.atMs) return a.atMs > b.atMs ? a : b;
  return JSON.stringify(a) > JSON.stringify(b) ? a : b;
}

/** Keeps the later report under each name. Any order or repetition of the same reports gives the same bytes. */
export function mergeHookEvents<T extends Record<string, HookEvent | undefined>>(stored: T, reported: T): T {
  const names = Object.keys({...stored, ...reported}).sort();
  const entries = names.map((name) => {
    const [known, event] = [stored[name], reported[name]];
    return [name, known && event ? pickLaterEvent(known, event) : (known ?? event)];
  });
  return Object.fromEntries(entries) as T;
}
