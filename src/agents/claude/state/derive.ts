import {type SessionState, UNPROMPTED_TURN} from '../../../core/session.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import type {Task} from './hook-events.ts';
import type {StoredRequest} from '../requests/pending.ts';
import {SETTLE_MS, type Status} from './status-file.ts';
import type {ToolCall} from '../transcript/transcript.ts';
import {
  type TurnEnding,
  HOOK_DELAY_MS,
  latest,
  latestUpTo,
  PAIRING_MS,
  type Turn,
  deriveTurn,
} from './turn.ts';
import type {DerivedState} from '../../shared/session.ts';
import type {SessionInputs} from './inputs.ts';

/** Claude Code writes its history and its transcript this long after the event, at most. */
const WRITE_DELAY_MS = 500;

/** Claude Code goes on about a minute after a limit resets. If it has not by this time, the error is a need again. */
const CONTINUE_GRACE_MS = 5 * MINUTE_MS;

/** The one place that decides a Claude Code session's state. `requests` are those that wait for a person now. */
export function deriveState(inputs: SessionInputs, requests: StoredRequest[]): DerivedState {
  const turn = deriveTurn(inputs);
  const [request] = requests;
  if (request) return fromRequest(request, inputs.status);
  return inputs.status ? fromStatusFile(inputs.status, inputs, turn) : fromHooksAndTranscript(inputs, turn);
}

/** The times at which `deriveState` may answer differently although no file changed. */
export function listRecheckTimes({status, file, hookEvents, transcript}: SessionInputs): number[] {
  const settling = [status?.atMs, file?.promptedAt, hookEvents.prompt?.atMs].map(
    (atMs) => latest(atMs) + SETTLE_MS,
  );
  return [
    ...settling,
    latest(status?.atMs) + WRITE_DELAY_MS,
    latest(hookEvents.failure?.atMs) + WRITE_DELAY_MS,
    latest(file?.sessionSince, transcript.resetAtMs) + WRITE_DELAY_MS,
    latest(transcript.ending?.atMs) + HOOK_DELAY_MS,
    latest(transcript.limitResetsAtMs) + CONTINUE_GRACE_MS,
  ];
}

function createState(state: SessionState, sinceMs: number, source: string): DerivedState {
  return {state, sinceMs, episode: `${state}-${Math.round(sinceMs)}`, evidence: source};
}

function fromRequest({request, needSinceMs}: StoredRequest, status: Status | undefined): DerivedState {
  // The status file may tell of the dialog before the hook does, and both must name the same episode.
  // A subagent's request comes first, as its dialog waits for our hook.
  const isPaired = status?.phase === 'waiting' && request.subagent === null;
  const source =
    status?.phase === 'waiting' ? 'status file and PermissionRequest hook' : 'PermissionRequest hook';
  const state = request.kind === 'question' ? 'question' : 'approval';
  return {
    ...createState(state, isPaired ? status.atMs : needSinceMs, source),
    detail: request.summary,
    tool: request.kind === 'permission' ? request.tool : null,
  };
}

function fromStatusFile(status: Status, inputs: SessionInputs, turn: Turn): DerivedState {
  const {file, hookEvents, transcript, nowMs} = inputs;
  const {ending} = turn;
  // A change away from `idle` cannot be the end of a turn.
  const movedAtMs = status.previous?.status === 'idle' ? undefined : status.atMs;
  const isFresh = nowMs - latestUpTo(nowMs, movedAtMs, hookEvents.prompt?.atMs, file?.promptedAt) < SETTLE_MS;
  const wasBusy = status.previous?.status === 'busy';
  // The transcript tells of an ending before the hook does. An earlier turn's ending says nothing about this turn.
  const mayHaveEnded = isFresh || latest(transcript.ending?.atMs) >= turn.activeAtMs;

  if (status.phase === 'waiting') {
    if (status.waitingFor === 'permission prompt')
      return dialogState('approval', status.atMs, 'status file', inputs);
    // A dialog such as /config is the user's own doing, unless it stops a turn that has got under way.
    // A dialog that was opened during a turn shows in the status file only when that turn ends.
    const stopsTurn = turn.isOpen && !mayHaveEnded && (wasBusy || transcript.replyAtMs > turn.userPromptAtMs);
    if (status.waitingFor !== 'dialog open' || stopsTurn)
      return dialogState('question', status.atMs, 'status file', inputs);
  }

  const subagentWait = findSubagentWait(status, inputs, turn);
  if (status.phase === 'busy') {
    const compactingSinceMs = findCompactionStart(inputs, status.atMs - PAIRING_MS);
    if (compactingSinceMs)
      return createState('compacting', compactingSinceMs, 'status file and PreCompact hook');
    if (subagentWait) return subagentWait;
    // Subagents keep the status busy after the turn. Without them, a Stop that left it busy was blocked by another hook.
    const isOver = ending?.failed
      ? ending.atMs > status.atMs && !mayRunQueuedPrompt(ending, inputs)
      : ending?.tasks.some(({kind}) => kind === 'agent');
    if (!isOver && !(ending && isLocalCommand(status, ending, inputs)))
      return workingState(status.atMs, 'status file', inputs);
  }

  if (ending) {
    const hasBeenIdle = latest(file?.lastIdleAtMs) > ending.atMs - PAIRING_MS;
    const runs = ({kind}: Task) => kind === 'timer' || (!hasBeenIdle && (status.phase !== 'idle' || isFresh));
    const tasks = ending.tasks.filter(runs);
    // Claude Code waits for the subagents of earlier turns too. With the status `shell`, none is left.
    const awaitsAgents = status.phase !== 'shell' || isFresh;
    return endedState({...ending, tasks}, `status file and ${ending.source}`, inputs, turn, awaitsAgents);
  }
  // The status changes for a moment between a subagent's end and the turn that its report starts.
  if (subagentWait && isFresh && status.atMs > turn.resetAtMs + PAIRING_MS) return subagentWait;
  // A turn that goes from a dialog straight to the prompt was interrupted, so no hook is to come.
  const wasInterrupted =
    status.previous?.status === 'waiting' && status.atMs > turn.activeAtMs && transcript.ending === null;
  const isIdle = !turn.isOpen || !mayHaveEnded || wasInterrupted;
  if (isIdle && !mayFollowQueuedClear(status, inputs)) return createState('idle', status.atMs, 'status file');
  // The row keeps its time, and so its place, until the reason is known.
  const busySinceMs = wasBusy && status.atMs > turn.userPromptAtMs ? status.previous?.atMs : undefined;
  return workingState(busySinceMs ?? turn.activeAtMs, 'status file', inputs);
}

/** A queued `/clear` is over before the hook and the old transcript say how the last turn ended. */
function mayFollowQueuedClear(status: Status, {file, hookEvents, nowMs}: SessionInputs): boolean {
  const clearedAtMs = latestUpTo(nowMs, file?.sessionSince);
  if (!status.previous || nowMs - clearedAtMs >= WRITE_DELAY_MS) return false;
  // A `/clear` that was typed at the prompt follows a lasting `idle`, which may be the current status.
  return (
    clearedAtMs - status.atMs < SETTLE_MS && latest(file?.lastIdleAtMs) < latest(hookEvents.prompt?.atMs)
  );
}

/** A subagent outlives Esc, `/clear` and `/compact`, and then keeps the status `busy` although no turn runs. */
function findSubagentWait(status: Status, inputs: SessionInputs, turn: Turn): DerivedState | undefined {
  const {file, hookEvents, transcript, nowMs} = inputs;
  if (turn.isOpen || turn.ending || latest(file?.lastIdleAtMs) > turn.activeAtMs) return undefined;
  // No Stop hook lists a subagent that an interrupted turn started.
  const task = hookEvents.stop?.tasks.findLast(({kind}) => kind === 'agent')?.text ?? transcript.task;
  // The call that started it can also be out of reach: before a later prompt, a `/clear`, or the lines that were read.
  const wasReset = turn.resetAtMs > latest(file?.startedAt);
  if (task === null && !(wasReset && stayedBusyThrough(turn.resetAtMs, status, nowMs))) return undefined;
  return {
    ...createState('background', turn.resetAtMs, 'status file'),
    waitingFor: task || 'a background task',
    turn: UNPROMPTED_TURN,
  };
}

/** Whether the current status, or the one that just ended, is a `busy` that began before `atMs` and lasted well past it. */
function stayedBusyThrough(atMs: number, status: Status, nowMs: number): boolean {
  const {phase, previous} = status;
  if (phase !== 'busy' && previous?.status !== 'busy') return false;
  const [fromMs, untilMs] = phase === 'busy' ? [status.atMs, nowMs] : [latest(previous?.atMs), status.atMs];
  return fromMs < atMs && untilMs - atMs >= WRITE_DELAY_MS;
}

/** After an error, `busy` can be a queued prompt that the transcript does not have yet. */
function mayRunQueuedPrompt(failure: TurnEnding, {transcript, nowMs}: SessionInputs): boolean {
  return transcript.promptAtMs > 0 && nowMs - failure.atMs < WRITE_DELAY_MS;
}

/** A new `busy` with no prompt is a command such as `/context`, or a `!command`, which reads `working`. */
function isLocalCommand(status: Status, ending: TurnEnding, inputs: SessionInputs): boolean {
  if (status.atMs < ending.atMs + PAIRING_MS) return false;
  return inputs.runsLocalCommand === true || inputs.nowMs - status.atMs < WRITE_DELAY_MS;
}

function fromHooksAndTranscript(inputs: SessionInputs, turn: Turn): DerivedState {
  const {hookEvents, transcript} = inputs;
  const source = hookEvents.origin ? 'hooks and transcript' : 'transcript';
  const settledAtMs = latest(...transcript.calls.map((call) => call.settledAtMs));
  const notice = hookEvents.dialog;
  const movedAtMs = latest(turn.activeAtMs, turn.resetAtMs, turn.ending?.atMs, settledAtMs);
  if (notice && notice.state !== 'closed' && notice.atMs > movedAtMs) {
    return dialogState(notice.state, notice.atMs, 'Notification hook', inputs);
  }
  const compactingSinceMs = findCompactionStart(inputs, turn.activeAtMs);
  if (compactingSinceMs) return createState('compacting', compactingSinceMs, 'PreCompact hook');
  if (turn.ending) return endedState(turn.ending, turn.ending.source, inputs, turn);
  const promptAtMs = latest(hookEvents.prompt?.atMs, transcript.promptAtMs);
  if (turn.isOpen) return workingState(promptAtMs || turn.activeAtMs, source, inputs);
  if (hookEvents.start || hookEvents.compactEnd || transcript.resetAtMs > 0)
    return createState('idle', turn.resetAtMs, source);
  const sinceMs = turn.resetAtMs || latest(hookEvents.origin?.atMs);
  return createState('unknown', sinceMs, 'the process runs; nothing else is known');
}

/** Esc during a compaction fires no event, so one that began before `notBeforeMs` is taken as over. */
function findCompactionStart(inputs: SessionInputs, notBeforeMs: number): number | undefined {
  const {compactStart, compactEnd, stop, failure} = inputs.hookEvents;
  const {replyAtMs, resetAtMs} = inputs.transcript;
  const overAtMs = latest(notBeforeMs, compactEnd?.atMs, stop?.atMs, failure?.atMs, replyAtMs, resetAtMs);
  return compactStart && compactStart.atMs > overAtMs ? compactStart.atMs : undefined;
}

function dialogState(state: SessionState, sinceMs: number, source: string, inputs: SessionInputs) {
  const {transcript} = inputs;
  // The transcript tells of an answer before the status file does, and the row keeps its detail meanwhile.
  const answered = ({settledAtMs}: ToolCall) =>
    transcript.replyAtMs < sinceMs && latest(settledAtMs) > sinceMs;
  const call =
    transcript.calls.find(({settledAtMs}) => settledAtMs === null) ?? transcript.calls.findLast(answered);
  const fallback = state === 'approval' ? 'A permission prompt is open' : 'A dialog waits for your answer';
  const tool = state === 'approval' && call?.summary ? call.tool : null;
  return {...createState(state, sinceMs, source), detail: call?.summary || fallback, tool};
}

function workingState(sinceMs: number, source: string, {transcript}: SessionInputs): DerivedState {
  const running = transcript.calls.findLast(({isFinished}) => !isFinished);
  const isCurrent = transcript.replyAtMs >= transcript.promptAtMs && transcript.ending === null;
  const call = isCurrent ? (running ?? transcript.calls.at(-1)) : undefined;
  const isPromptOpen = transcript.ending === null && transcript.promptAtMs > transcript.resetAtMs;
  const detail = call?.summary ?? (isPromptOpen ? transcript.prompt : '');
  return {...createState('working', sinceMs, source), detail, tool: call?.tool ?? null};
}

function endedState(
  ending: TurnEnding,
  source: string,
  inputs: SessionInputs,
  turn: Turn,
  awaitsAgents = false,
): DerivedState {
  const {transcript} = inputs;
  const {userPromptAtMs} = turn;
  if (ending.failed) return errorState(ending, source, inputs);
  // An old dev server must not hide every later `done`.
  const awaited = ending.tasks.findLast(
    ({kind, firstAtMs}) => firstAtMs > userPromptAtMs || (awaitsAgents && kind === 'agent'),
  );
  return {
    ...createState(awaited ? 'background' : 'done', ending.atMs, source),
    detail: ending.text,
    waitingFor: awaited ? awaited.text || 'a background task' : null,
    turn: {
      durationMs: userPromptAtMs > 0 ? ending.atMs - userPromptAtMs : null,
      filesWritten: transcript.userPromptAtMs > 0 ? transcript.filesWritten.length : null,
      prompted: true,
    },
  };
}

function errorState({atMs, text, limited}: TurnEnding, source: string, inputs: SessionInputs): DerivedState {
  const {transcript, nowMs} = inputs;
  // The hook can come before the lines that say whether Claude Code waits out the limit, and so whether to alert.
  const isUnwritten =
    transcript.promptAtMs > 0 && transcript.ending === null && nowMs - atMs < WRITE_DELAY_MS;
  if (limited && isUnwritten) return workingState(transcript.promptAtMs, source, inputs);
  const resetsAtMs = limited && transcript.waitsOutLimit ? transcript.limitResetsAtMs : null;
  const continuesAtMs = resetsAtMs !== null && nowMs < resetsAtMs + CONTINUE_GRACE_MS ? resetsAtMs : null;
  return {...createState('error', atMs, source), detail: text, limited, continuesAtMs};
}
