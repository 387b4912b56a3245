import path from 'node:path';
import type {ReadContext, Reader} from '../../../store/reader.ts';
import {type HookEvents, withCompactionFailure} from './hook-events.ts';
import {ownTranscript} from '../transcript/own-transcript.ts';
import {type StatusFile, toStatus, type Status} from './status-file.ts';
import {
  EMPTY_TRANSCRIPT,
  readTranscript,
  readTranscriptFile,
  type TranscriptFile,
  type Transcript,
} from '../transcript/transcript.ts';
import {latest} from './turn.ts';
import type {StoredRequest} from '../requests/pending.ts';
import type {ProcessRef} from '../../../system/process/index.ts';

/** Everything from which the session of one Claude Code process is derived. */
export interface SessionInputs {
  id: string;
  processRef: ProcessRef;
  configDir: string;
  /** Claude Code's status file. Either this or `hookEvents` has something. */
  file: StatusFile | undefined;
  hookEvents: HookEvents;
  requests: StoredRequest[];
  /** The process runs where its pid means nothing to us, as in a container that shares the config folder. */
  isForeign?: boolean;
  /** Another live process has the same conversation open. */
  isOpenElsewhere?: boolean;
  status: Status | undefined;
  transcript: Transcript;
  /** The status last changed because of a command such as `/context`, which starts no turn. */
  runsLocalCommand?: boolean;
  /** When the user last went to the rewind menu, after which the last reply may be gone. */
  rewoundAtMs?: number;
  /** The conversation began with a `/clear` that waited for the last turn. That turn's result stays on the row. */
  wasClearQueued?: boolean;
  nowMs: number;
}

/** The inputs that are known before `completeInputs` reads the transcript. */
export type BasicInputs = Omit<SessionInputs, 'status' | 'transcript' | 'nowMs'>;

/** Claude Code cuts a longer folder name, and adds a hash of its own. */
const MAX_FOLDER_NAME = 200;

/** A queued `/clear` is over within this time of the turn's end. Our plugin holds one back for about a second. */
const QUEUED_CLEAR_MS = 3000;

/** Adds the transcript. With `statesOnly` it stays unread if the status file and the hooks already give the state. */
export function completeInputs(
  inputs: BasicInputs,
  context: Pick<ReadContext, 'reader' | 'nowMs' | 'statesOnly'>,
): SessionInputs {
  const {file} = inputs;
  const hookEvents = withCompactionFailure(inputs.hookEvents);
  const status = toStatus(file);
  const endedAtMs = latest(hookEvents.stop?.atMs, hookEvents.failure?.atMs);
  const isStateKnown =
    status &&
    hookEvents.origin &&
    // Only the transcript says whether Claude Code waits out a limit, or runs a queued prompt after an error.
    !(hookEvents.failure?.atMs === endedAtMs && (hookEvents.failure.limited || status.phase === 'busy')) &&
    (status.phase !== 'idle' || !hookEvents.prompt || Math.abs(status.atMs - endedAtMs) < 1000);
  const found = context.statesOnly && isStateKnown ? undefined : findTranscript(inputs, context.reader);
  const transcript = found ? ownTranscript(found, inputs) : EMPTY_TRANSCRIPT;
  const wasClearQueued = followsQueuedClear(inputs, context.reader);
  return {...inputs, hookEvents, status, transcript, wasClearQueued, nowMs: context.nowMs};
}

/** Only the end of the previous conversation's transcript tells a queued `/clear` from one that was typed later. */
function followsQueuedClear({configDir, file, hookEvents}: BasicInputs, reader: Reader): boolean {
  const {stop, failure} = hookEvents;
  const sessionId = (latest(failure?.atMs) > latest(stop?.atMs) ? failure : stop)?.conversationId;
  if (!sessionId || !file?.sessionSince || sessionId === file.sessionId) return false;
  const previousPath = deriveTranscriptPath(configDir, {...file, sessionId}, reader);
  if (!previousPath) return false;
  const {ending, returnedAtMs, dequeuedAtMs} = readTranscript(previousPath, reader);
  if (!ending || dequeuedAtMs < ending.atMs) return false;
  return file.sessionSince - latest(ending.atMs, returnedAtMs) < QUEUED_CLEAR_MS;
}

function findTranscript(
  {configDir, file, hookEvents: {conversation}}: BasicInputs,
  reader: Reader,
): TranscriptFile | undefined {
  const isReported = conversation && (!file || file.sessionId === conversation.id);
  const reported = isReported ? readTranscriptFile(conversation.transcript, reader) : undefined;
  // Entering a worktree moves the transcript, and no hook says so until the turn ends.
  const derivedPath = file && !reported && deriveTranscriptPath(configDir, file, reader);
  return derivedPath ? readTranscriptFile(derivedPath, reader) : reported;
}

/** Where the transcript of a process's conversation belongs, whether or not it is there yet. */
export function deriveTranscriptPath(
  configDir: string,
  file: StatusFile,
  reader: Reader,
): string | undefined {
  const projects = path.join(configDir, 'projects');
  const name = file.cwd.replace(/[^a-zA-Z0-9]/g, '-');
  const prefix = name.slice(0, MAX_FOLDER_NAME);
  const folder = name === prefix ? name : reader.list(projects).find((each) => each.startsWith(prefix));
  return folder && path.join(projects, folder, `${path.basename(file.sessionId)}.jsonl`);
}
