import fs from 'node:fs';
import {SECOND_MS} from '../../../core/time.ts';
import {loadModifiedAt, type Reader} from '../../../store/reader.ts';
import type {ProcessRef} from '../../../system/process/index.ts';
import {requestFiles, type StoredRequest} from './pending.ts';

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
  if (nowMs >= silentAtMs) return 'silent';
  reader.wakeAt(silentAtMs);
  return 'waiting';
}
