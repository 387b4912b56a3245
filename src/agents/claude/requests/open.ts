import type {AgentRequest} from '../../../core/request.ts';
import type {Reader} from '../../../store/reader.ts';
import {
  findSettledTime,
  deriveDialogState,
  listDialogRecheckTimes,
  type StoredRequest,
  readHookState,
  type HookState,
} from './pending.ts';
import {readTranscript} from '../transcript/transcript.ts';
import {latest} from '../state/turn.ts';
import type {SessionInputs} from '../state/inputs.ts';
import {hasPassed} from '../../shared/session.ts';

/** How long the status file may take to show the effect of a decision, on a busy machine. */
const STATUS_DELAY_MS = 2000;

/** Sorts one session's requests into those that its row lists, the oldest first, and the ids of the closed ones. */
export function sortRequests(inputs: SessionInputs, reader: Reader) {
  const {requests, status, nowMs} = inputs;
  const clock = {reader, nowMs};
  const open: StoredRequest[] = [];
  const closed: string[] = [];
  const decided: StoredRequest[] = [];
  let hasUnansweredDialog = false;

  for (const stored of requests) {
    const {request, decidedAtMs} = stored;
    const hook = readHookState(stored, reader, nowMs);
    const requestTranscript = readTranscript(stored.transcript, reader);
    const isIntercepted = hook === 'waiting' && request.subagent !== null && decidedAtMs === undefined;
    const dialogState = deriveDialogState(stored, inputs, {requestTranscript, isIntercepted});
    for (const atMs of listDialogRecheckTimes(stored, inputs)) if (atMs > nowMs) reader.wakeAt(atMs);

    if (dialogState === 'closed') {
      closed.push(request.id);
    } else if (decidedAtMs !== undefined) {
      if (hasPassed(decidedAtMs + STATUS_DELAY_MS, clock) && wasActedOn(stored, inputs))
        closed.push(request.id);
      // A background subagent shows no dialog after its hook, unless it has ignored the decision.
      else if (status?.phase === 'waiting' || (!status && request.subagent === null)) decided.push(stored);
    } else {
      // An intercepted request counts too, since a foreground subagent shows its dialog while the hook waits.
      hasUnansweredDialog = true;
      // A released subagent's request was on the board already, and stays while its dialog comes up.
      const isComingUp = request.subagent !== null && (status?.atMs ?? 0) < stored.dialogAtMs;
      if (dialogState !== 'open' && !isComingUp) continue;
      const whyNot = explainTerminalOnly(request, hook);
      const terminalOnly: AgentRequest = {...request, status: 'terminal-only', whyNot};
      open.push(hook === 'waiting' ? stored : {...stored, request: terminalOnly});
    }
  }

  // The status file says only that some dialog is open, and an allowed command may leave no trace until it ends.
  // So a decision counts as ignored only when nothing else explains the wait, and the queue has stopped changing.
  if (decided.length > 0) {
    const queueMovedAtMs = latest(
      ...requests.map(({decidedAtMs}) => decidedAtMs),
      ...requests.map((stored) => findSettledTime(stored, readTranscript(stored.transcript, reader))),
      ...inputs.transcript.calls.map(({settledAtMs}) => settledAtMs),
    );
    const isQueueStable = hasPassed(queueMovedAtMs + STATUS_DELAY_MS, clock);
    // A form of an MCP server fires no hook, and reads `input needed` like a question.
    const candidates = decided.filter(
      ({request}) => status?.waitingFor !== 'input needed' || request.kind === 'question',
    );
    const ignored =
      isQueueStable && !hasUnansweredDialog ? candidates.toSorted(byLikelihoodIgnored)[0] : undefined;
    const isRecent = ({decidedAtMs = 0}: StoredRequest) => nowMs < decidedAtMs + STATUS_DELAY_MS;
    open.push(...decided.filter((stored) => stored === ignored || isRecent(stored)));
    // The files of closed requests tell when the queue moved, so they stay until it has stopped changing.
    if (!isQueueStable) closed.length = 0;
  }
  return {open: open.toSorted((a, b) => a.request.openedAtMs - b.request.openedAtMs), closed};
}

/** For a decision that is old enough to have had its effect: whether its dialog is gone. */
function wasActedOn({request, decidedAtMs = 0}: StoredRequest, {status}: SessionInputs): boolean {
  // Only a question or a plan is sure to be named in the transcript as soon as it is answered.
  if (!status) return request.kind === 'permission';
  if (status.phase !== 'waiting' || status.waitingFor === 'dialog open') return true;
  // A later `status.atMs` belongs to another dialog. A subagent's own dialog opens just after its hook has ended.
  return status.atMs > decidedAtMs + (request.subagent === null ? 0 : STATUS_DELAY_MS);
}

/** Puts first the decision that was most likely ignored: a command may just be running, and so may an earlier call. */
function byLikelihoodIgnored(a: StoredRequest, b: StoredRequest): number {
  const isCommand = ({request}: StoredRequest) => Number(request.body.type === 'command');
  return isCommand(a) - isCommand(b) || latest(b.decidedAtMs) - latest(a.decidedAtMs);
}

function explainTerminalOnly({whyNot: stated, subagent}: AgentRequest, hook: HookState): string {
  if (stated !== null) return stated;
  if (hook === 'silent')
    return 'The hook that delivers answers does not respond, so its container may have stopped.';
  return subagent === null
    ? 'The hook that delivers answers has ended, so only the terminal can answer.'
    : "A subagent's dialog stays hidden while bellboard waits for an answer, so this one was left to the terminal.";
}
