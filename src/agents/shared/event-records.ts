import * as z from 'zod/mini';
import {isInFuture} from '../../core/time.ts';
import {withLock} from '../../store/lock.ts';
import {defineRecords} from '../../store/records.ts';

/** The schema of one kind of hook event: the time at which its hook started, and these fields. */
export function hookEventSchema<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.optional(z.object({atMs: z.number(), ...shape}));
}

/**
 * One agent's session files, written only by hooks. `merge` must give the same result for any order and any
 * repetition of reports, since hooks arrive late, twice and at once.
 */
export function defineHookEvents<T extends Record<string, HookEvent | undefined>>(
  agent: string,
  schema: z.ZodMiniType<T>,
  merge: (stored: T, reported: T) => T,
) {
  const records = defineRecords(`sessions/${agent}`, schema);
  return {
    ...records,
    report(key: string, reported: T): void {
      withLock(`${records.fileOf(key)}.lock`, () =>
        records.write(key, merge(dropFutureEvents(records.peek(key) ?? {}), reported)),
      );
    },
  };
}

/** Drops events with a future time. They date from before the clock was set back, and would outrank every new event. */
function dropFutureEvents<T extends Record<string, HookEvent | undefined>>(events: Partial<T>): T {
  const hasValidTime = (event?: HookEvent) =>
    typeof event?.atMs === 'number' && !isInFuture(event.atMs, Date.now());
  return Object.fromEntries(Object.entries(events).filter(([, event]) => hasValidTime(event))) as T;
}

/** The events without conversation text. Such text is only ever under the key `text`. The model's name is kept. */
export function concealHookEvents<T extends Record<string, HookEvent | undefined>>(events: T): T {
  const blankText = (key: string, value: unknown) => (key === 'text' ? '' : value);
  const concealed = JSON.parse(JSON.stringify(events, blankText)) as T;
  return events.model ? {...concealed, model: events.model} : concealed;
}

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
