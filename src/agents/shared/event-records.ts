import * as z from 'zod/mini';
import {isInFuture} from '../../core/time.ts';
import type {HookEvent} from './merge-events.ts';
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
