import type {Facts} from '../state/hook-events.ts';
import {type StatusFile, statusOf} from '../state/status-file.ts';
import {EMPTY_TRANSCRIPT, type Transcript, type TranscriptFile} from './transcript.ts';
import {latest, PAIRING_MS} from '../state/turn.ts';

/**
 * The part of a transcript that one process wrote. After `claude --continue` in a second terminal, the file also holds
 * that terminal's turns, and keeps them when it exits. `isOpenElsewhere`: another live process has the conversation open.
 */
export function ownTranscript(
  {whole, branches}: TranscriptFile,
  {
    file,
    facts,
    isOpenElsewhere = false,
  }: {file: StatusFile | undefined; facts: Facts; isOpenElsewhere?: boolean},
): Transcript {
  if (!file) return whole;
  const lastSentAtMs = latest(...branches.map(({sentAtMs}) => sentAtMs));
  const {model, contextTokens, aiTitle, customTitle} = whole;
  const withoutTurns = {...EMPTY_TRANSCRIPT, model, contextTokens, aiTitle, customTitle};
  const promptedAtMs = latest(file.promptedAt);
  if (promptedAtMs <= latest(file.sessionSince))
    return (isOpenElsewhere || lastSentAtMs > 0) && hasDoneNothing(file, facts, whole) ? withoutTurns : whole;

  // The status file stamps a prompt a few milliseconds before the transcript does.
  if (!isOpenElsewhere && lastSentAtMs < promptedAtMs + PAIRING_MS) return whole;
  const distance = ({sentAtMs}: {sentAtMs: number}) => Math.abs(sentAtMs - promptedAtMs);
  const [nearest] = branches.toSorted((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < PAIRING_MS) return nearest.state;
  // Its prompt lies before the part that was read, or was of a kind that starts no branch.
  const earlier = branches.findLast(({sentAtMs}) => sentAtMs < promptedAtMs);
  return earlier && !isRestingSince(file, lastActivityAt(earlier.state)) ? earlier.state : withoutTurns;
}

/** A missing `promptedAt` is not enough to tell, since a version may leave that field out. */
function hasDoneNothing(file: StatusFile, {start, prompt, stop, failure}: Facts, whole: Transcript): boolean {
  const hooksSawNoTurn = start !== undefined && latest(prompt?.atMs, stop?.atMs, failure?.atMs) < start.atMs;
  return hooksSawNoTurn || isRestingSince(file, lastActivityAt(whole));
}

/** Whether the process has been at its prompt since before that time, so cannot have written a line then. */
function isRestingSince(file: StatusFile, atMs: number): boolean {
  const status = statusOf(file);
  return status?.phase === 'idle' && latest(status.atMs, file.promptedAt) + PAIRING_MS < atMs;
}

function lastActivityAt({promptAtMs, replyAtMs, ending}: Transcript): number {
  return latest(promptAtMs, replyAtMs, ending?.atMs);
}
