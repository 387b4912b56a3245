import fs from 'node:fs';
import * as z from 'zod/mini';
import {isInFuture, SECOND_MS} from '../../../core/time.ts';
import {digest} from '../../../core/text.ts';
import {requestSchema} from '../../../core/request.ts';
import {type Reader, loadModifiedAt} from '../../../store/reader.ts';
import {defineRecords} from '../../../store/records.ts';
import {processRefSchema, type ProcessRef} from '../../../system/process/index.ts';
import type {Transcript} from '../transcript/transcript.ts';
import {latest, PAIRING_MS} from '../state/turn.ts';
import type {SessionInputs} from '../state/inputs.ts';
import {hasPassed} from '../../shared/session.ts';

const storedSchema = z.object({
  session: z.string(),
  /** The waiting hook, which alone can deliver an answer. The stored name of this field stays. */
  holder: z.nullable(processRefSchema),
  /** When its row began to need a person, which names the episode. */
  needSinceMs: z.number(),
  /** From when its dialog can be on screen: a subagent's dialog appears only after our hook has ended. */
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

/** What the ids of a session's requests start with. A waiting hook then need not load other sessions' requests. */
export const requestIdPrefix = (session: string): string => `${digest(session)}-`;

export function readSessionRequests(session: string, reader: Reader): StoredRequest[] {
  const prefix = requestIdPrefix(session);
  return requestFiles
    .keys(reader)
    .flatMap((id) => (id.startsWith(prefix) && requestFiles.read(id, reader)) || []);
}

/** `pending`: the request's dialog has not appeared yet, or is just closing. */
export type DialogState = 'pending' | 'open' | 'closed';

/** How long the status file may take to tell of a dialog. After that, the hook's report alone counts. */
const DIALOG_DELAY_MS = 1000;
/** Between two dialogs the status reads `busy` for some 30 ms, and the second dialog's hook may have started by then. */
const GAP_MS = 100;

/**
 * Whether a request still waits for a person. Neither the status file nor the transcript says so outright.
 * `requestTranscript` is the one that `stored` names. With `isIntercepted` our hook may be hiding the dialog, so the
 * status file says nothing about it.
 */
export function deriveDialogState(
  stored: StoredRequest,
  {status, hookEvents, transcript, requests, nowMs}: SessionInputs,
  {requestTranscript, isIntercepted}: {requestTranscript: Transcript; isIntercepted: boolean},
): DialogState {
  const {dialogAtMs} = stored;
  const isOverdue = nowMs - dialogAtMs >= DIALOG_DELAY_MS;
  const settledAtMs = findSettledTime(stored, requestTranscript);
  if (settledAtMs >= stored.request.openedAtMs) return 'closed';
  if (isIntercepted) return 'open';

  if (!status) {
    // A background subagent may go on asking after its parent's turn has ended.
    const outlivesTurn = hookEvents.stop?.tasks.some(({id}) => id === stored.agentId);
    const turnEndedAtMs = latest(hookEvents.stop?.atMs, hookEvents.failure?.atMs, transcript.resetAtMs);
    return latest(hookEvents.start?.atMs, outlivesTurn ? 0 : turnEndedAtMs) > dialogAtMs ? 'closed' : 'open';
  }
  const laterByMs = status.atMs - dialogAtMs;
  if (status.phase === 'waiting') {
    // `status.atMs` does not change while dialogs are queued. If it is much nearer to another request's `dialogAtMs`,
    // this request's dialog has closed.
    const isForAnotherRequest = requests.some(
      (other) => Math.abs(other.dialogAtMs - status.atMs) + PAIRING_MS < laterByMs,
    );
    return isForAnotherRequest ? 'closed' : 'open';
  }
  if (isInFuture(dialogAtMs, nowMs)) return 'closed';
  if (laterByMs > 0) return laterByMs > PAIRING_MS || nowMs - status.atMs >= GAP_MS ? 'closed' : 'pending';
  if (!isOverdue) return 'pending';
  // On a slow machine the user can answer before our hook has even started.
  return settledAtMs > 0 ? 'closed' : 'open';
}

/** The times at which `deriveDialogState` may answer differently although no file changed. */
export function listDialogRecheckTimes({dialogAtMs}: StoredRequest, {status}: SessionInputs): number[] {
  return [dialogAtMs + DIALOG_DELAY_MS, latest(status?.atMs) + GAP_MS];
}

/** When the last of the calls that look like this one was settled; 0 while any of them is not. */
export function findSettledTime({callKey}: StoredRequest, {calls}: Transcript): number {
  const times = calls.filter(({key}) => key === callKey).map(({settledAtMs}) => settledAtMs ?? 0);
  return times.includes(0) ? 0 : latest(...times);
}

const HEARTBEAT_MS = 2 * SECOND_MS;
const SILENT_MS = 8 * SECOND_MS;
/** Linux gives its first pid namespace this fixed number. Any other one belongs to a container. */
const FIRST_PID_NAMESPACE = 'pid:[4026531836]';

/** Each heartbeat wakes every board, so only a hook whose pid the boards may not see has one. */
const hasHeartbeat = ({domain}: ProcessRef) => domain !== null && domain !== FIRST_PID_NAMESPACE;

/** In a container, keeps touching the request's file for as long as this hook runs. */
export function startHeartbeat({holder, request}: StoredRequest): void {
  if (!holder || !hasHeartbeat(holder)) return;
  // If the file is gone, the request has closed, and the hook is about to notice.
  const touch = () => fs.utimes(requestFiles.fileOf(request.id), new Date(), new Date(), () => {});
  setInterval(touch, HEARTBEAT_MS).unref();
}

/** `silent`: the hook's heartbeat has stopped. */
export type HookState = 'waiting' | 'ended' | 'silent';

/** Whether the hook that stored this request still waits for an answer. */
export function readHookState({holder, request}: StoredRequest, reader: Reader, nowMs: number): HookState {
  const liveness = holder ? reader.liveness(holder) : 'dead';
  if (!holder || liveness === 'dead') return 'ended';
  if (liveness !== 'foreign' || !hasHeartbeat(holder)) return 'waiting';
  const silentAtMs = (reader.read(requestFiles.fileOf(request.id), loadModifiedAt) ?? 0) + SILENT_MS;
  return hasPassed(silentAtMs, {reader, nowMs}) ? 'silent' : 'waiting';
}
