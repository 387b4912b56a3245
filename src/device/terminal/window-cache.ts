import * as z from 'zod/mini';
import {defineRecords} from '../../store/records.ts';
import {livenessOf, processRef, processRefSchema} from '../../system/process/index.ts';
import type {TerminalProcess} from './process.ts';

const learnedSchema = z.object({process: processRefSchema, window: z.string(), tab: z.optional(z.string())});

/** By the pid in the terminal. */
const records = defineRecords('windows', learnedSchema);

/** The window and the tab that were in front when the user last typed a prompt at this seat. */
export function learnedOf({pid}: TerminalProcess): z.infer<typeof learnedSchema> | undefined {
  const learned = pid === null ? undefined : records.read(String(pid));
  return learned && livenessOf(learned.process) === 'alive' ? learned : undefined;
}

/** Remembers where a process sits, and forgets those that have ended. */
export function rememberWindow(pid: number, window: string, tab: string | undefined): void {
  for (const [key, {process}] of records.readAll()) if (livenessOf(process) !== 'alive') records.remove(key);
  records.write(String(pid), {process: processRef(pid), window, tab});
}
