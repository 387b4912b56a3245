import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import type {Reader} from '../../../store/reader.ts';
import {readUserFile} from '../../../system/user-file.ts';
import {type Evidence, HOOK_DELAY_MS, latest, turnOf} from './turn.ts';

/** A project's `scheduled_tasks.json`, which holds the timers that outlive a session. */
const savedSchema = z.lazy(() =>
  z.object({tasks: z.array(z.object({id: z.string(), recurring: z.optional(z.boolean())}))}),
);

const loadSaved = (file: string) =>
  parseJson(readUserFile(file, SIZE_LIMITS.settingsBytes) ?? '', savedSchema)?.tasks;

/**
 * Whether a recurring timer started the turn that has ended. A timer that is gone after its turn, such as a single
 * wake-up or a poll that found what it waited for, has finished the user's own prompt.
 */
export function isTimerTick(evidence: Evidence, projectFolder: string, reader: Reader): boolean {
  const timerId = startingTimer(evidence);
  const ending = timerId ? turnOf(evidence).ending : undefined;
  if (!ending) return false;
  // Only the Stop hook lists the session's own timers.
  if (ending.source === 'transcript' || ending.tasks.some(({id}) => id === timerId)) return true;
  const saved = reader.read(path.join(projectFolder, '.claude', 'scheduled_tasks.json'), loadSaved) ?? [];
  return saved.some(({id, recurring}) => id === timerId && recurring);
}

function startingTimer({file, facts, transcript}: Evidence): string | null {
  if (transcript.promptAtMs > 0) return transcript.timerId;
  // A first read of a long turn does not reach back to its prompt.
  const run = file?.cronRuns?.find(
    ({ranAt = 0}) =>
      ranAt > latest(file.promptedAt) && Math.abs(ranAt - latest(facts.prompt?.atMs)) < HOOK_DELAY_MS,
  );
  return run?.id ?? null;
}
