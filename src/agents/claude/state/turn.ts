import {isInFuture} from '../../../core/time.ts';
import type {Facts, Task} from './hook-events.ts';
import type {Status, StatusFile} from './status-file.ts';
import type {Transcript} from '../transcript/transcript.ts';

/** Everything that is known about one process. */
export interface Evidence {
  file: StatusFile | undefined;
  status: Status | undefined;
  facts: Facts;
  transcript: Transcript;
  /** The status last changed because of a command such as `/context`, which starts no turn. */
  runsLocalCommand?: boolean;
  /** When the user last went to the rewind menu, after which the last reply may be gone. */
  rewoundAtMs?: number;
  nowMs: number;
}

/** How a turn ended. */
export interface Ending {
  atMs: number;
  promptId?: string;
  source: string;
  text: string;
  failed: boolean;
  limited: boolean;
  /** All that still ran at that moment. */
  tasks: Task[];
}

export interface Turn {
  /** When anything last began: a prompt, or a reply. */
  activeAtMs: number;
  userPromptAtMs: number;
  /** When the session was last put back to its prompt with nothing to report. */
  resetAtMs: number;
  /** Set when the last turn ended and nothing has begun since. */
  ending: Ending | undefined;
  /** A turn began, and neither an end nor an interrupt is known. */
  isOpen: boolean;
}

/** How long a hook may take to report an ending before the transcript's word is taken instead. */
export const HOOK_DELAY_MS = 2000;

/** Hook times and the status file's stamps have no sound order; this close, they belong to one event. */
export const PAIRING_MS = 300;

type Time = number | null | undefined;

/** The latest of these times; 0 when there is none. */
export function latest(...times: Time[]): number {
  return Math.max(0, ...times.map((time) => time ?? 0));
}

/** The same, without the times from before the clock was set back: they would outrank all that happened since. */
export function latestBy(nowMs: number, ...times: Time[]): number {
  return latest(...times.filter((time) => !isInFuture(time ?? 0, nowMs)));
}

/** Where the conversation stands, by hooks and transcript. The status file says whether that still holds. */
export function turnOf(evidence: Evidence): Turn {
  const {file, facts, transcript, nowMs} = evidence;
  const last = lastEnding(evidence);
  const isAnswered = last?.promptId !== undefined && last.promptId === facts.prompt?.promptId;
  const promptAtMs = isAnswered ? 0 : facts.prompt?.atMs;
  const activeAtMs = latestBy(
    nowMs,
    promptAtMs,
    file?.promptedAt,
    transcript.promptAtMs,
    transcript.replyAtMs,
  );
  const starts = file ? [file.startedAt, file.sessionSince] : [facts.start?.atMs];
  const compactedAtMs = facts.compactStart?.manual ? facts.compactStart.atMs : 0;
  // Tasks go on through a rewind, and keep the row in `background`.
  const isAwaited = ({kind, firstAtMs}: Task) => kind === 'agent' || firstAtMs > latest(file?.promptedAt);
  const rewoundAtMs = last?.tasks.some(isAwaited) ? 0 : evidence.rewoundAtMs;
  const resetAtMs = latestBy(nowMs, ...starts, compactedAtMs, rewoundAtMs, transcript.resetAtMs);
  const ending = last && last.atMs >= activeAtMs && last.atMs > resetAtMs ? last : undefined;
  return {
    activeAtMs,
    // The status file's stamp is not moved by a timer's prompt, which a hook cannot tell from the user's.
    userPromptAtMs: file?.promptedAt ?? latest(facts.userPrompt?.atMs, transcript.userPromptAtMs),
    resetAtMs,
    ending,
    isOpen: !ending && activeAtMs > resetAtMs,
  };
}

function lastEnding({file, facts, transcript, nowMs}: Evidence): Ending | undefined {
  const conversationId = file?.sessionId ?? facts.conversation?.id;
  const stop = facts.stop?.conversationId === conversationId ? facts.stop : undefined;
  const failure = facts.failure?.conversationId === conversationId ? facts.failure : undefined;
  const reported =
    failure && failure.atMs >= (stop?.atMs ?? 0)
      ? {...failure, source: 'StopFailure hook', failed: true, tasks: []}
      : stop && {...stop, source: 'Stop hook', failed: false, limited: false};
  const written = transcript.ending;
  if (!written || (reported && reported.atMs >= written.atMs)) return reported;
  // One ending must have one time, or it would be alerted twice: so where hooks run, theirs is awaited.
  if (facts.origin && nowMs - written.atMs < HOOK_DELAY_MS) return undefined;

  const kind = written.hasAgents ? 'agent' : 'shell';
  const firstAtMs = transcript.task === null ? 0 : written.atMs;
  const hasTask = written.hasAgents || transcript.task !== null;
  const tasks: Task[] = hasTask ? [{id: '', kind, text: transcript.task ?? '', firstAtMs}] : [];
  return {...written, source: 'transcript', tasks};
}
