import * as z from 'zod/mini';
import {defineRecords} from '../../store/records.ts';
import {livenessOf, processRef, processRefSchema} from '../../system/process/index.ts';
import type {TerminalRef} from './process.ts';

const cachedWindowSchema = z.object({
  process: processRefSchema,
  window: z.string(),
  tab: z.optional(z.string()),
});

/** By the pid in the terminal, or by the session's id when that pid is not known. */
const records = defineRecords('windows', cachedWindowSchema);
const keyOf = ({pid, sessionId}: TerminalRef) => (pid === null ? sessionId : String(pid));

/** The window and the tab that were in front when the user last typed a prompt in this terminal. */
export function readCachedWindow(terminal: TerminalRef): z.infer<typeof cachedWindowSchema> | undefined {
  const key = keyOf(terminal);
  const cached = key === undefined ? undefined : records.read(key);
  return cached && livenessOf(cached.process) === 'alive' ? cached : undefined;
}

/** Remembers a window and tab until the terminal's process ends or, when its pid is not known, until this process does. */
export function cacheWindow(terminal: TerminalRef, window: string, tab: string | undefined): void {
  for (const [key, cached] of records.readAll())
    if (livenessOf(cached.process) !== 'alive') records.remove(key);
  const key = keyOf(terminal);
  if (key !== undefined) records.write(key, {process: processRef(terminal.pid ?? process.pid), window, tab});
}
