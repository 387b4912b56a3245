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
      /** After a rewind or a fork: the rollout whose first bytes hold the conversation up to there. */
      history_base: z.catch(
        z.nullish(z.object({thread_id: z.string(), end_byte_offset: z.number()})),
        undefined,
      ),
    }),
  }),
);

export type RolloutHeader = z.infer<typeof headerSchema>['payload'];

/** A thread's rollout, once it has one. It is filed under the local date on which its id was made. */
export function findRollout(configDir: string, threadId: string, reader: Reader): string | null {
  // Codex may run in another time zone than we do.
  for (const shiftMs of [0, -DAY_MS, DAY_MS]) {
    const folder = path.join(configDir, 'sessions', ...toDateParts(threadId, shiftMs));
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

/** The year, month and day on which an id was made, as they name folders. */
function toDateParts(id: string, shiftMs: number): string[] {
  const date = new Date(Number.parseInt(id.replace('-', '').slice(0, 12), 16) + shiftMs);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) =>
    String(part).padStart(2, '0'),
  );
}

/**
 * The rollout that a thread writes to now. A rewind starts a new one, `…THREAD_ID_NEW_ID.jsonl`, and `reported` may
 * still name the old one.
 */
export function findLatestRollout(
  configDir: string,
  threadId: string,
  reported: string | null,
  reader: Reader,
): string | null {
  function search(folder: string, earliestDate: string[]): string | undefined {
    const [earliest, ...rest] = earliestDate;
    const names = reader.list(folder);
    if (earliest === undefined) {
      const name = names
        .filter((each) => each.includes(`${threadId}_`) && each.endsWith('.jsonl'))
        .sort()
        .at(-1);
      return name && path.join(folder, name);
    }
    for (const name of names
      .filter((each) => /^\d+$/.test(each) && each >= earliest)
      .sort()
      .reverse()) {
      const found = search(path.join(folder, name), name === earliest ? rest : rest.map(() => ''));
      if (found) return found;
    }
    return undefined;
  }
  const rewound = search(path.join(configDir, 'sessions'), toDateParts(threadId, -DAY_MS));
  return rewound ?? reported ?? findRollout(configDir, threadId, reader);
}
