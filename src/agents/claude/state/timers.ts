import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import type {Reader} from '../../../store/reader.ts';
import {readUserFile} from '../../../system/user-file.ts';
import {HOOK_DELAY_MS, latest, deriveTurn} from './turn.ts';
import type {SessionInputs} from './inputs.ts';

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
export function isTimerTick(inputs: SessionInputs, projectFolder: string, reader: Reader): boolean {
  const timerId = findTimerId(inputs);
  const ending = timerId ? deriveTurn(inputs).ending : undefined;
  if (!ending) return false;
  // Only the Stop hook lists the session's own timers.
  if (ending.source === 'transcript' || ending.tasks.some(({id}) => id === timerId)) return true;
  return readSaved(projectFolder, reader).some(({id, recurring}) => id === timerId && recurring);
}

/** Whether a timer may start a turn after the one that has ended. */
export function hasTimers(inputs: SessionInputs, projectFolder: string, reader: Reader): boolean {
  const {hookEvents, transcript} = inputs;
  // Only the Stop hook lists the session's own timers. Without hooks, the call that set one may still be known.
  const wasSet = () => transcript.calls.some(({tool}) => tool === 'CronCreate');
  if (hookEvents.stop ? hookEvents.stop.tasks.some(({kind}) => kind === 'timer') : wasSet()) return true;
  return readSaved(projectFolder, reader).length > 0;
}

function readSaved(projectFolder: string, reader: Reader) {
  return reader.read(path.join(projectFolder, '.claude', 'scheduled_tasks.json'), loadSaved) ?? [];
}

/** The timer that started the last turn. */
export function findTimerId({file, hookEvents, transcript}: SessionInputs): string | null {
  if (transcript.promptAtMs > 0) return transcript.timerId;
  // A first read of a long turn does not reach back to its prompt.
  const run = file?.cronRuns?.find(
    ({ranAt = 0}) =>
      ranAt > latest(file.promptedAt) && Math.abs(ranAt - latest(hookEvents.prompt?.atMs)) < HOOK_DELAY_MS,
  );
  return run?.id ?? null;
}
