import {isInFuture} from '../../../core/time.ts';
import {wasCompactionQueued} from '../transcript/transcript.ts';
import type {HookEvents, Task} from './hook-events.ts';
import type {SessionInputs} from './inputs.ts';

export interface TurnEnding {
  atMs: number;
  promptId?: string;
  source: string;
  text: string;
  failed: boolean;
  limited: boolean;
  /** The tasks that still ran at that moment. */
  tasks: Task[];
}

export interface Turn {
  /** When anything last began: a prompt, or a reply. */
  activeAtMs: number;
  userPromptAtMs: number;
  /** When the session was last put back to its prompt with nothing to report. */
  resetAtMs: number;
  /** Set when the last turn ended and nothing has begun since. */
  ending: TurnEnding | undefined;
  /** A turn began, and neither an end nor an interrupt is known. */
  isOpen: boolean;
}

/** How long a hook may take to report an ending before the transcript's ending is used instead. */
export const HOOK_DELAY_MS = 2000;

/** A hook's time and a time in the status file can be in either order. Within this range they belong to one event. */
export const PAIRING_MS = 300;

/** On a busy machine, a prompt's line in the transcript can be stamped this long after the status file. */
export const LATE_STAMP_MS = 5000;

type Time = number | null | undefined;

/** The latest of these times; 0 when there is none. */
export function latest(...times: Time[]): number {
  return Math.max(0, ...times.map((time) => time ?? 0));
}

/** Like `latest`, but ignores future times. They date from before the clock was set back, and would outrank all since. */
export function latestUpTo(nowMs: number, ...times: Time[]): number {
  return latest(...times.filter((time) => !isInFuture(time ?? 0, nowMs)));
}

/** The last turn, as hooks and transcript report it. The status file says whether that is still true. */
export function deriveTurn(inputs: SessionInputs): Turn {
  const {file, hookEvents, transcript, nowMs} = inputs;
  const last = findLastEnding(inputs);
  const isAnswered = last?.promptId !== undefined && last.promptId === hookEvents.prompt?.promptId;
  const promptAtMs = isAnswered ? 0 : hookEvents.prompt?.atMs;
  const writtenAtMs = [transcript.promptAtMs, transcript.replyAtMs];
  const activeAtMs = latestUpTo(nowMs, promptAtMs, file?.promptedAt, ...writtenAtMs);
  const clearedAtMs = inputs.wasClearQueued ? 0 : file?.sessionSince;
  const starts = file ? [file.startedAt, clearedAtMs] : [hookEvents.start?.atMs];
  const {compactStart} = hookEvents;
  const compactedAtMs = compactStart?.manual && !wasCompactionQueued(transcript) ? compactStart.atMs : 0;
  // Tasks go on through a rewind, and keep the row in `background`.
  const isAwaited = ({kind, firstAtMs}: Task) => kind === 'agent' || firstAtMs > latest(file?.promptedAt);
  const rewoundAtMs = last?.tasks.some(isAwaited) ? 0 : inputs.rewoundAtMs;
  const resetAtMs = latestUpTo(nowMs, ...starts, compactedAtMs, rewoundAtMs, transcript.resetAtMs);
  const ending = last && last.atMs >= activeAtMs && last.atMs > resetAtMs ? last : undefined;
  return {
    activeAtMs,
    // `promptedAt` is not changed by a timer's prompt, which a hook cannot tell from the user's.
    userPromptAtMs: file?.promptedAt ?? latest(hookEvents.userPrompt?.atMs, transcript.userPromptAtMs),
    resetAtMs,
    ending,
    isOpen: !ending && activeAtMs > resetAtMs,
  };
}

function findLastEnding(inputs: SessionInputs): TurnEnding | undefined {
  const {file, hookEvents, transcript, wasClearQueued, nowMs} = inputs;
  const conversationId = file?.sessionId ?? hookEvents.conversation?.id;
  const counts = (event: HookEvents['stop' | 'failure']) =>
    wasClearQueued || event?.conversationId === conversationId;
  const stop = counts(hookEvents.stop) ? hookEvents.stop : undefined;
  const {failedAtMs, promptAtMs} = transcript;
  // Claude Code starts a queued prompt without waiting for the StopFailure hook, whose time can then be the later one.
  const isOutdated = promptAtMs > failedAtMs && latest(hookEvents.failure?.atMs) - failedAtMs < LATE_STAMP_MS;
  const failure = counts(hookEvents.failure) && !isOutdated ? hookEvents.failure : undefined;
  const reported =
    failure && failure.atMs >= (stop?.atMs ?? 0)
      ? {...failure, source: 'StopFailure hook', failed: true, tasks: []}
      : stop && {...stop, source: 'Stop hook', failed: false, limited: false};
  const written = transcript.ending;
  if (!written || (reported && reported.atMs >= written.atMs)) return reported;
  // An ending with two times would be alerted twice. So where hooks run, wait for the hook's time.
  if (hookEvents.origin && nowMs - written.atMs < HOOK_DELAY_MS) return undefined;

  const kind = written.hasAgents ? 'agent' : 'shell';
  const firstAtMs = transcript.task === null ? 0 : written.atMs;
  const hasTask = written.hasAgents || transcript.task !== null;
  const tasks: Task[] = hasTask ? [{id: '', kind, text: transcript.task ?? '', firstAtMs}] : [];
  return {...written, source: 'transcript', tasks};
}
