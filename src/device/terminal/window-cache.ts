import * as z from 'zod/mini';
import {defineRecords} from '../../store/records.ts';
import {livenessOf, processRef, processRefSchema} from '../../system/process/index.ts';
import type {TerminalProcess} from './process.ts';

const cachedWindowSchema = z.object({
  process: processRefSchema,
  window: z.string(),
  tab: z.optional(z.string()),
});

/** By the pid in the terminal. */
const records = defineRecords('windows', cachedWindowSchema);

/** The window and the tab that were in front when the user last typed a prompt in this terminal. */
export function readCachedWindow({pid}: TerminalProcess): z.infer<typeof cachedWindowSchema> | undefined {
  const cached = pid === null ? undefined : records.read(String(pid));
  return cached && livenessOf(cached.process) === 'alive' ? cached : undefined;
}

/** Remembers a process's window and tab, and forgets the processes that have ended. */
export function cacheWindow(pid: number, window: string, tab: string | undefined): void {
  for (const [key, cached] of records.readAll())
    if (livenessOf(cached.process) !== 'alive') records.remove(key);
  records.write(String(pid), {process: processRef(pid), window, tab});
}
