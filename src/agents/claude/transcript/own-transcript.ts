import type {HookEvents} from '../state/hook-events.ts';
import {type StatusFile, toStatus} from '../state/status-file.ts';
import {EMPTY_TRANSCRIPT, type Transcript, type TranscriptFile} from './transcript.ts';
import {LATE_STAMP_MS, latest, PAIRING_MS} from '../state/turn.ts';
import type {BasicInputs} from '../state/inputs.ts';

/**
 * The part of a transcript that one process wrote. After `claude --continue` in a second terminal, the file also holds
 * that terminal's turns, and keeps them when it exits.
 */
export function ownTranscript(
  {whole, branches}: TranscriptFile,
  {file, hookEvents, isOpenElsewhere = false}: BasicInputs,
): Transcript {
  if (!file) return whole;
  const lastSentAtMs = latest(...branches.map(({sentAtMs}) => sentAtMs));
  const {model, contextTokens, aiTitle, customTitle, pullRequest} = whole;
  const withoutTurns = {...EMPTY_TRANSCRIPT, model, contextTokens, aiTitle, customTitle, pullRequest};
  const promptedAtMs = latest(file.promptedAt);
  if (promptedAtMs <= latest(file.sessionSince))
    return (isOpenElsewhere || lastSentAtMs > 0) && hasHadNoTurn(file, hookEvents, whole)
      ? withoutTurns
      : whole;

  const own = findOwnBranch(branches, promptedAtMs, isOpenElsewhere);
  if (!isOpenElsewhere && lastSentAtMs <= (own?.sentAtMs ?? promptedAtMs)) return whole;
  if (own) return own.state;
  // The process's prompt lies before the part that was read, or was of a kind that starts no branch.
  const earlier = branches.findLast(({sentAtMs}) => sentAtMs < promptedAtMs);
  return earlier && !isIdleSince(file, lastActivityAt(earlier.state)) ? earlier.state : withoutTurns;
}

/** The status file stamps a prompt before the transcript does: by a few milliseconds, or by more on a busy machine. */
function findOwnBranch(branches: TranscriptFile['branches'], promptedAtMs: number, isOpenElsewhere: boolean) {
  const distance = ({sentAtMs}: {sentAtMs: number}) => Math.abs(sentAtMs - promptedAtMs);
  const [nearest] = branches.toSorted((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < PAIRING_MS) return nearest;
  if (isOpenElsewhere) return undefined;
  return branches.find((branch) => branch.sentAtMs > promptedAtMs && distance(branch) < LATE_STAMP_MS);
}

/** Whether the process has had no turn. A missing `promptedAt` is no proof, since a version may leave that field out. */
function hasHadNoTurn(
  file: StatusFile,
  {start, prompt, stop, failure}: HookEvents,
  whole: Transcript,
): boolean {
  const hooksSawNoTurn = start !== undefined && latest(prompt?.atMs, stop?.atMs, failure?.atMs) < start.atMs;
  return hooksSawNoTurn || isIdleSince(file, lastActivityAt(whole));
}

/** Whether the process has been idle since before `atMs`, so that it cannot have written a line at that time. */
function isIdleSince(file: StatusFile, atMs: number): boolean {
  const status = toStatus(file);
  return status?.phase === 'idle' && latest(status.atMs, file.promptedAt) + PAIRING_MS < atMs;
}

function lastActivityAt({promptAtMs, replyAtMs, ending}: Transcript): number {
  return latest(promptAtMs, replyAtMs, ending?.atMs);
}
