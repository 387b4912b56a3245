import type * as z from 'zod/mini';
import {withLock} from './lock.ts';
import {defineRecords} from './records.ts';

/**
 * One agent's session files, written only by hooks. `merge` must give the same result for any order and any
 * repetition of reports, since hooks arrive late, twice and at once.
 */
export function defineFacts<T>(
  agent: string,
  schema: z.ZodMiniType<T>,
  merge: (stored: T, reported: T) => T,
) {
  const records = defineRecords(`sessions/${agent}`, schema);
  return {
    ...records,
    report(key: string, reported: T): void {
      withLock(`${records.fileOf(key)}.lock`, () =>
        records.write(key, merge(records.read(key) ?? reported, reported)),
      );
    },
  };
}
