import * as z from 'zod/mini';
import {isInFuture} from '../../../core/time.ts';
import {requestSchema} from '../../../core/request.ts';
import type {Reader} from '../../../store/reader.ts';
import {defineRecords} from '../../../store/records.ts';
import {processRefSchema} from '../../../system/process/index.ts';
import type {Transcript} from '../transcript/transcript.ts';
import {type Evidence, latest, PAIRING_MS} from '../state/turn.ts';

const storedSchema = z.object({
  session: z.string(),
  /** The waiting hook, which alone can deliver an answer. */
  holder: z.nullable(processRefSchema),
  /** When its row began to need a person, which names the episode. */
  needSinceMs: z.number(),
  /** From when its dialog can be on screen: a subagent's appears only once our hook has let go. */
  dialogAtMs: z.number(),
  /** When the hook gave Claude Code a decision. */
  decidedAtMs: z.optional(z.number()),
  callKey: z.string(),
  agentId: z.nullable(z.string()),
  /** The transcript that will name its call. A subagent has its own. */
  transcript: z.string(),
  request: requestSchema,
});

export type StoredRequest = z.infer<typeof storedSchema>;

/** By request id. The file exists only while the request is open. */
export const requestFiles = defineRecords('requests/claude', storedSchema);

/** The requests on file for one session. */
export function requestsOf(session: string, reader: Reader): StoredRequest[] {
  return [...requestFiles.readAll(reader).values()].filter((stored) => stored.session === session);
}

/** `pending`: its dialog has not appeared yet, or is just closing. */
export type Standing = 'pending' | 'open' | 'closed';

export interface Surroundings extends Evidence {
  /** The transcript that the request names. */
  ownTranscript: Transcript;
  /** The session's other requests. */
  others: StoredRequest[];
  /** Its dialog may be hidden behind our hook, so the status file says nothing about it. */
  isHeld: boolean;
}

/** How long the status file may take to tell of a dialog. After that, the hook's word is enough. */
const DIALOG_DELAY_MS = 1000;
/** Between two dialogs the status reads `busy` for some 30 ms, and the second's hook may have started by then. */
const GAP_MS = 100;

/** Whether a request still waits for a person. Neither source says so outright. */
export function standingOf(stored: StoredRequest, around: Surroundings): Standing {
  const {status, facts, transcript, nowMs} = around;
  const {dialogAtMs} = stored;
  const isOverdue = nowMs - dialogAtMs >= DIALOG_DELAY_MS;
  const settledAtMs = settledAt(stored, around.ownTranscript);
  if (settledAtMs >= stored.request.openedAtMs) return 'closed';
  if (around.isHeld) return 'open';

  if (!status) {
    // A background subagent may go on asking after its parent's turn has ended.
    const outlivesTurn = facts.stop?.tasks.some(({id}) => id === stored.agentId);
    const turnEnds = outlivesTurn ? [] : [facts.stop?.atMs, facts.failure?.atMs, transcript.resetAtMs];
    return latest(facts.start?.atMs, ...turnEnds) > dialogAtMs ? 'closed' : 'open';
  }
  const laterByMs = status.atMs - dialogAtMs;
  if (status.phase === 'waiting') {
    // The stamp stays while dialogs join and leave a queue. A new one that fits another request far better is that one's.
    const isAnothers = around.others.some(
      (other) => Math.abs(other.dialogAtMs - status.atMs) + PAIRING_MS < laterByMs,
    );
    return isAnothers ? 'closed' : 'open';
  }
  if (isInFuture(dialogAtMs, nowMs)) return 'closed';
  if (laterByMs > 0) return laterByMs > PAIRING_MS || nowMs - status.atMs >= GAP_MS ? 'closed' : 'pending';
  if (!isOverdue) return 'pending';
  // On a slow machine the user can answer before our hook has even started.
  return settledAtMs > 0 ? 'closed' : 'open';
}

/** The times at which `standingOf` may answer differently although no file changed. */
export function standingRecheckTimes({dialogAtMs}: StoredRequest, {status}: Evidence): number[] {
  return [dialogAtMs + DIALOG_DELAY_MS, latest(status?.atMs) + GAP_MS];
}

/** When the last of the calls that look like this one was settled; 0 while any of them is not. */
export function settledAt({callKey}: StoredRequest, {calls}: Transcript): number {
  const times = calls.filter(({key}) => key === callKey).map(({settledAtMs}) => settledAtMs ?? 0);
  return times.includes(0) ? 0 : latest(...times);
}
