import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {DAY_MS} from '../../../core/time.ts';
import type {Reader} from '../../../store/reader.ts';

/** The first line holds the model's whole instructions, some 20 KB. */
const HEADER_BYTES = 256 * 1024;

const headerSchema = z.lazy(() =>
  z.object({
    payload: z.object({
      id: z.string(),
      session_id: z.optional(z.string()),
      cwd: z.string(),
      /** Text such as `exec` for a session, and an object for a thread that Codex itself started. */
      source: z.unknown(),
      thread_source: z.optional(z.unknown()),
    }),
  }),
);

export type RolloutHeader = z.infer<typeof headerSchema>['payload'];

/** A thread's rollout, once it has one. It is filed under the local date on which its id was made. */
export function findRollout(configDir: string, threadId: string, reader: Reader): string | null {
  const madeAtMs = Number.parseInt(threadId.replace('-', '').slice(0, 12), 16);
  // Codex may run in another time zone than we do.
  for (const shiftMs of [0, -DAY_MS, DAY_MS]) {
    const date = new Date(madeAtMs + shiftMs);
    const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
    const folder = path.join(configDir, 'sessions', ...parts.map((part) => String(part).padStart(2, '0')));
    const name = reader.list(folder).find((candidate) => candidate.endsWith(`${threadId}.jsonl`));
    if (name) return path.join(folder, name);
  }
  return null;
}

export function readHeader(file: string | null, reader: Reader): RolloutHeader | undefined {
  return file === null ? undefined : reader.read(file, loadHeader);
}

function loadHeader(file: string, previous: RolloutHeader | undefined): RolloutHeader | undefined {
  if (previous) return previous;
  const fd = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(HEADER_BYTES);
    const bytes = buffer.subarray(0, fs.readSync(fd, buffer));
    return parseJson(bytes.toString('utf8', 0, bytes.indexOf('\n')), headerSchema)?.payload;
  } finally {
    fs.closeSync(fd);
  }
}

/** Whether a thread's `source` says that Codex started it for itself: a subagent, a reviewer, a summariser. */
export function isHelperSource(source: unknown): boolean {
  return typeof source === 'object' && source !== null && ('subagent' in source || 'subAgent' in source);
}
