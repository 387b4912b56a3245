import path from 'node:path';
import type {Reader} from '../../../store/reader.ts';
import type {Facts} from './hook-events.ts';
import {ownTranscript} from '../transcript/own-transcript.ts';
import {type StatusFile, statusOf} from './status-file.ts';
import {EMPTY_TRANSCRIPT, readTranscriptFile, type TranscriptFile} from '../transcript/transcript.ts';
import {type Evidence, latest} from './turn.ts';

/** What the status folder and our hooks each have on one process. At least one of them has something. */
export interface Traces {
  home: string;
  file: StatusFile | undefined;
  facts: Facts;
  /** Another live process has the same conversation open. */
  isOpenElsewhere?: boolean;
}

/** Claude Code cuts a longer folder name, and adds a hash of its own. */
const MAX_FOLDER_NAME = 200;

/** Adds the transcript. With `statesOnly` it is left unread where the other two settle whether the session needs anyone. */
export function gatherEvidence(
  traces: Traces,
  look: {reader: Reader; nowMs: number; statesOnly: boolean},
): Evidence {
  const {file, facts} = traces;
  const status = statusOf(file);
  const endedAtMs = latest(facts.stop?.atMs, facts.failure?.atMs);
  const isSettled =
    status &&
    facts.origin &&
    // Only the transcript says whether Claude Code waits out a limit.
    !(facts.failure?.limited && facts.failure.atMs === endedAtMs) &&
    (status.phase !== 'idle' || !facts.prompt || Math.abs(status.atMs - endedAtMs) < 1000);
  const found = look.statesOnly && isSettled ? undefined : findTranscript(traces, look.reader);
  const transcript = found ? ownTranscript(found, traces) : EMPTY_TRANSCRIPT;
  return {file, status, facts, transcript, nowMs: look.nowMs};
}

function findTranscript(
  {home, file, facts: {conversation}}: Traces,
  reader: Reader,
): TranscriptFile | undefined {
  const isReported = conversation && (!file || file.sessionId === conversation.id);
  const reported = isReported ? readTranscriptFile(conversation.transcript, reader) : undefined;
  // Entering a worktree moves the transcript, and no hook says so until the turn ends.
  const location = file && !reported && transcriptPath(home, file, reader);
  return location ? readTranscriptFile(location, reader) : reported;
}

function transcriptPath(home: string, file: StatusFile, reader: Reader): string | undefined {
  const projects = path.join(home, 'projects');
  const name = file.cwd.replace(/[^a-zA-Z0-9]/g, '-');
  const prefix = name.slice(0, MAX_FOLDER_NAME);
  const folder = name === prefix ? name : reader.list(projects).find((each) => each.startsWith(prefix));
  return folder && path.join(projects, folder, `${path.basename(file.sessionId)}.jsonl`);
}
