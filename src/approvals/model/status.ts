import type {AgentRequest} from '../../core/request.ts';
import {SECOND_MS, isInFuture} from '../../core/time.ts';

/** How long an agent has to act on an answer. */
export const CONFIRM_MS = 5 * SECOND_MS;
/** An answer to another host also has to travel there, and the result back. */
const REMOTE_CONFIRM_MS = 8 * SECOND_MS;

export interface StatusInputs {
  /** When it was answered on this machine; undefined when no answer is on file here. */
  answeredAtMs: number | undefined;
  isRemote: boolean;
  approvalsEnabled: boolean;
  nowMs: number;
}

export interface StatusDecision extends Pick<AgentRequest, 'status' | 'whyNot'> {
  /** When the status will change by the clock alone. */
  changesAtMs?: number;
}

const SENT = {status: 'sent', whyNot: 'An answer was sent.'} as const;
const UNCONFIRMED = {
  status: 'unconfirmed',
  whyNot: 'The agent has not acted on your answer, so answer again in its terminal.',
} as const;

/**
 * Decides the status that every surface shows. A source says only whether it can deliver an answer (`open`), has
 * delivered one (`sent`) or cannot (`terminal-only`), and stops listing a request once the agent has acted.
 * So a request that is still listed some seconds after its answer is `unconfirmed`.
 */
export function decideStatus(
  {status, whyNot}: Pick<AgentRequest, 'status' | 'whyNot'>,
  {answeredAtMs, isRemote, approvalsEnabled, nowMs}: StatusInputs,
): StatusDecision {
  if (status === 'unconfirmed') return UNCONFIRMED;
  if (answeredAtMs !== undefined && status !== 'terminal-only') {
    const changesAtMs = answeredAtMs + (isRemote ? REMOTE_CONFIRM_MS : CONFIRM_MS);
    return nowMs >= changesAtMs || isInFuture(answeredAtMs, nowMs) ? UNCONFIRMED : {...SENT, changesAtMs};
  }
  // A host times the answers that were given there. Here, an answer's file is removed only after the time is up.
  if (status === 'sent') return isRemote ? SENT : UNCONFIRMED;
  if (approvalsEnabled) return {status, whyNot};
  return {status: 'terminal-only', whyNot: 'Approvals are switched off in the settings.'};
}
