import type {Reply} from '../../core/reply.ts';
import {SECOND_MS, isInFuture} from '../../core/time.ts';

/** A deliverer takes a reply within this time or never. Later, the session may have moved on. */
export const TAKE_WITHIN_MS = 5 * SECOND_MS;
/** A board waits a little longer before it says so, since it may not have seen a take at the last moment. */
export const NOT_TAKEN_AFTER_MS = TAKE_WITHIN_MS + SECOND_MS;
/** How long after the sending a reply that was taken must have its first receipt. It allows for a trip to a host. */
export const RECEIPT_WITHIN_MS = 15 * SECOND_MS;

export const NOT_TAKEN = 'The session did not take it in time, so it was not sent.';
export const MOVED_ON = 'The session has moved on to another conversation, so it was not sent.';
export const NEW_TURN = 'The session has started another turn since, so it was not sent.';
export const STOPPED = 'The turn was stopped, so it was not sent.';
export const NO_TURN = 'No turn is running.';
export const UNCONFIRMED = 'The agent did not confirm it. Look in its terminal before you send it again.';

/** Whether a refused reply may have arrived after all. A reason from a host has more words before it. */
export function isUnconfirmed(reason: string | null): boolean {
  return reason?.endsWith(UNCONFIRMED) ?? false;
}

export interface ReplyInputs {
  sentAtMs: number;
  /** No deliverer has taken the reply. */
  isWaiting: boolean;
  receipt: Pick<Reply, 'status' | 'reason'> | undefined;
  /** The process that wrote the receipt has ended, so no further receipt will come. */
  isDelivererGone: boolean;
  nowMs: number;
}

export interface ReplyDecision extends Pick<Reply, 'status' | 'reason'> {
  /** When the status will change by the clock alone. */
  changesAtMs?: number;
}

/** Whether it is too late to take a reply. One from before the clock was set back has no known age. */
export function hasExpired(sentAtMs: number, nowMs: number): boolean {
  return nowMs >= sentAtMs + TAKE_WITHIN_MS || isInFuture(sentAtMs, nowMs);
}

/** Decides the status that every surface shows. It says "not sent" only of a reply that can no longer be delivered. */
export function decideReplyStatus(inputs: ReplyInputs): ReplyDecision {
  const {sentAtMs, isWaiting, receipt, isDelivererGone, nowMs} = inputs;
  if (receipt?.status === 'queued' && isDelivererGone) return {status: 'refused', reason: UNCONFIRMED};
  if (receipt) return {status: receipt.status, reason: receipt.reason};
  const changesAtMs = sentAtMs + (isWaiting ? NOT_TAKEN_AFTER_MS : RECEIPT_WITHIN_MS);
  if (nowMs < changesAtMs && !isInFuture(sentAtMs, nowMs))
    return {status: 'sending', reason: null, changesAtMs};
  return {status: 'refused', reason: isWaiting ? NOT_TAKEN : UNCONFIRMED};
}
