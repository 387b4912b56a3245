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
        records.write(key, merge(soundFacts(records.peek(key) ?? {}), reported)),
      );
    },
  };
}

/** What was stamped before the clock was set back makes way, or it would outrank every new report. */
function soundFacts<T extends Record<string, HookEvent | undefined>>(facts: Partial<T>): T {
  const isSound = (fact?: HookEvent) => typeof fact?.atMs === 'number' && !isInFuture(fact.atMs, Date.now());
  return Object.fromEntries(Object.entries(facts).filter(([, fact]) => isSound(fact))) as T;
}

/** The facts with no conversation text. A fact keeps such text only under the key `text`, and the model's name is none. */
export function concealHookEvents<T extends Record<string, HookEvent | undefined>>(facts: T): T {
  const blankText = (key: string, value: unknown) => (key === 'text' ? '' : value);
  const concealed = JSON.parse(JSON.stringify(facts, blankText)) as T;
  return facts.model ? {...concealed, model: facts.model} : concealed;
}
