// A recurring timer runs turns that nobody prompted. They must not replace a result that the user has yet to see,
// because that would end its unseen mark and its alerts.
import * as z from 'zod/mini';
import {isSameJson} from '../../../core/json.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {defineRecords} from '../../../store/records.ts';
import type {Cleanup} from '../../../store/stored-text.ts';
import {seenFlags} from '../../../store/user-flags.ts';
import {type DerivedState, hasPassed} from '../../shared/session.ts';
import type {SessionInputs} from './inputs.ts';
import {findTimerId, hasTimers} from './timers.ts';
import {deriveTurn, HOOK_DELAY_MS} from './turn.ts';

const resultSchema = z.lazy(() =>
  z.object({
    state: z.enum(['done', 'background', 'error']),
    sinceMs: z.number(),
    episode: z.string(),
    detail: z.string(),
    waitingFor: z.nullable(z.string()),
    turn: z.nullable(
      z.object({
        durationMs: z.nullable(z.number()),
        filesWritten: z.nullable(z.number()),
        prompted: z.boolean(),
      }),
    ),
  }),
);

type Result = z.infer<typeof resultSchema>;

/** By session that has a timer: the result of the user's last turn, while it is unseen. */
export const unseenResults = defineRecords('live/claude/results', resultSchema);

/** The result without conversation text. */
export function concealResult(result: Result): Result {
  return {...result, detail: '', waitingFor: result.waitingFor && 'a background task'};
}

/** The state that the row shows: `derived`, or the user's unseen result if only timers' turns have come since. */
export function keepUnseenResult(
  derived: DerivedState,
  inputs: SessionInputs,
  projectFolder: string,
  context: ReadContext,
): {shown: DerivedState; cleanups: Cleanup[]} {
  const {id} = inputs;
  const {reader} = context;
  const stored = unseenResults.read(id, reader);
  const remove = stored ? [() => unseenResults.remove(id)] : [];
  function isSeen({episode}: Result): boolean {
    const flag = seenFlags.read(id, reader);
    return flag?.episode === episode && flag.seen;
  }

  const own = toUsersResult(derived, inputs);
  const {userPromptAtMs, resetAtMs} = deriveTurn(inputs);
  const isWanted = stored && Math.max(userPromptAtMs, resetAtMs) <= stored.sinceMs && !isSeen(stored);
  if (isWanted && isTimersTurn(derived, stored, inputs, context)) {
    const evidence = `the end of your last turn; a later turn, which you did not prompt, is ${derived.state}`;
    return {shown: {...stored, evidence}, cleanups: []};
  }
  if (!own) return {shown: derived, cleanups: isWanted ? [] : remove};
  // Such a pass has not read all that the result says.
  if (context.statesOnly) return {shown: derived, cleanups: []};
  if (!hasTimers(inputs, projectFolder, reader) || isSeen(own)) return {shown: derived, cleanups: remove};
  const result = context.settings.privacy === 'strict' ? concealResult(own) : own;
  return {
    shown: derived,
    cleanups: isSameJson(result, stored) ? [] : [() => unseenResults.write(id, result)],
  };
}

function toUsersResult(derived: DerivedState, inputs: SessionInputs): Result | undefined {
  const {state, sinceMs, episode, detail = '', waitingFor = null, turn = null} = derived;
  if (state !== 'done' && state !== 'background' && state !== 'error') return undefined;
  // A timer's turn that succeeds shows that a usage limit is over.
  const isOwn = state === 'error' ? !derived.limited && findTimerId(inputs) === null : turn?.prompted;
  return isOwn ? {state, sinceMs, episode, detail, waitingFor, turn} : undefined;
}

/** A timer's request or error needs the user, so it is shown and does not count here. */
function isTimersTurn(
  derived: DerivedState,
  stored: Result,
  inputs: SessionInputs,
  context: ReadContext,
): boolean {
  if (derived.turn?.prompted === false) return true;
  const isRunning = derived.state === 'working' || derived.state === 'compacting';
  if (isRunning && findTimerId(inputs) !== null) return true;
  // The status file and the hooks tell of a turn, and even of its end, before the transcript says what started it.
  const isNewTurn = isRunning || (!!derived.turn && derived.sinceMs > stored.sinceMs);
  const isUnwritten = inputs.transcript.promptAtMs < stored.sinceMs;
  return isNewTurn && isUnwritten && !hasPassed(derived.sinceMs + HOOK_DELAY_MS, context);
}
