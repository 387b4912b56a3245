import type {AgentRequest} from '../../../core/request.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {describePlan, toRequestId, PERMISSIONS_LABEL} from './describe.ts';
import type {PendingRequest} from '../state/records.ts';
import type {Rollout} from '../rollout/rollout.ts';
import type {Thread} from '../state/threads.ts';
import type {Turn} from '../state/turn.ts';
import {hasPassed} from '../../shared/session.ts';
import {createRequest} from '../../shared/payload.ts';

/** Something that waits for a person. `request` is missing when the daemon reports a wait without sending a request. */
export interface ThreadNeed {
  state: 'approval' | 'question';
  sinceMs: number;
  episode: string;
  evidence: string;
  request?: AgentRequest;
}

/** The daemon reports a wait shortly before it sends the request, and until shortly after the answer. */
const REQUEST_DELAY_MS = 250;
/**
 * Codex usually refuses a blocking question outside Plan mode, and answers a request for permissions itself when that
 * tool is off. The rollout shows the refusal within this time.
 */
const REFUSAL_MS = 1000;

/** The open requests from the thread's hooks and rollout, and the ids of the stored requests that have closed. */
export function partitionRequests(thread: Thread, turn: Turn | undefined, rollout: Rollout) {
  const promptedAtMs = Math.max(rollout.promptedAtMs ?? 0, thread.events.prompt?.atMs ?? 0);
  const isOpen = (pending: PendingRequest) => !isClosed(pending, thread, turn, promptedAtMs);
  // A stored request and its line in the rollout share an id.
  const reported = [...thread.requests, ...listRolloutRequests(thread, turn)];
  const all = new Map(reported.map((pending) => [pending.request.id, pending]));
  return {
    open: [...all.values()].filter(isOpen),
    closedIds: thread.requests.filter((pending) => !isOpen(pending)).map(({request}) => request.id),
  };
}

function listRolloutRequests({id: threadId}: Thread, turn: Turn | undefined): PendingRequest[] {
  if (!turn?.record) return [];
  return turn.record.questions.map(({callId, kind, atMs, description}) => {
    const request = createRequest(description, toRequestId(threadId, callId), atMs);
    return {kind, threadId, rootId: threadId, turnId: turn.id, callId, subject: '', request};
  });
}

function isClosed(
  pending: PendingRequest,
  thread: Thread,
  turn: Turn | undefined,
  promptedAtMs: number,
): boolean {
  const {openedAtMs} = pending.request;
  if (openedAtMs < thread.openedAtMs || thread.isOrphaned) return true;
  // An async question is answered by a message, so any later prompt closes it.
  if (pending.kind === 'later' && promptedAtMs > openedAtMs) return true;
  // Codex writes that message only at the model's next step, which a long command delays.
  if (thread.snapshot?.repliedIds?.includes(pending.request.id)) return true;
  if (turn?.id !== pending.turnId) return (turn?.startedAtMs ?? 0) > openedAtMs;
  if (pending.kind === 'later') return turn.end !== undefined && turn.end.state !== 'done';

  const {snapshot} = thread;
  const isAnswered = thread.isConnected && snapshot?.waiting === null && snapshot.waitingAtMs > openedAtMs;
  if (turn.end || (pending.kind === 'approval' && (isAnswered || turn.record?.isReviewed))) return true;
  if (!turn.record) return false;
  const {settled, stepEndedAtMs} = turn.record;
  const isItsOwn = ({name, atMs}: (typeof settled)[number]) =>
    name === pending.callId || (name === pending.subject && atMs > openedAtMs);
  return stepEndedAtMs > openedAtMs || settled.some(isItsOwn);
}

/** What waits for a person in one thread, given its open requests. While connected, the daemon's state decides. */
export function findNeeds(
  thread: Thread,
  turn: Turn | undefined,
  pendingRequests: PendingRequest[],
  context: ReadContext,
): ThreadNeed[] {
  const toNeeds = (list: PendingRequest[]) => list.map((pending) => toNeed(pending, thread));
  const asyncQuestions = toNeeds(pendingRequests.filter(({kind}) => kind === 'later'));
  const blocking = pendingRequests.filter(({kind}) => kind === 'approval' || kind === 'question');
  const {snapshot} = thread;
  if (!thread.isConnected || !snapshot) {
    const mayBeRefused = ({kind, request}: PendingRequest) =>
      (request.tool === PERMISSIONS_LABEL || (kind === 'question' && turn?.record?.isPlanning === false)) &&
      !hasPassed(request.openedAtMs + REFUSAL_MS, context);
    return [...toNeeds(blocking.filter((pending) => !mayBeRefused(pending))), ...asyncQuestions];
  }

  const {requests, waiting, waitingAtMs, foundAtMs} = snapshot;
  const evidence = "Codex's daemon";
  const fromDaemon = requests.map(({episode, request}) => ({...describeWait(request), episode, evidence}));
  if (fromDaemon.length > 0 || !waiting) return [...fromDaemon, ...asyncQuestions];
  const isOverdue = hasPassed(waitingAtMs + REQUEST_DELAY_MS, context);
  // A request that was shown before the sidecar connected stays, or its need would end and alert again.
  const shown = blocking.filter(({request}) => isOverdue || request.openedAtMs < foundAtMs);
  if (shown.length > 0 || !isOverdue) return [...toNeeds(shown), ...asyncQuestions];
  const withoutRequest = {state: waiting, sinceMs: waitingAtMs, episode: `waiting-${waitingAtMs}`, evidence};
  return [withoutRequest, ...asyncQuestions];
}

/**
 * The plan of a finished turn. No source reports the terminal's own "Implement this plan?" dialog, so the plan counts
 * as waiting until the next turn.
 */
export function findPlanNeed({id: threadId}: Thread, turn: Turn | undefined): ThreadNeed[] {
  if (!turn?.end || turn.record?.plan === undefined) return [];
  const request = {
    ...createRequest(describePlan(turn.record.plan), toRequestId(threadId, turn.id), turn.end.atMs),
    whyNot: 'Codex takes the answer to a plan only in its terminal.',
  };
  return [{...describeWait(request), episode: request.id, evidence: 'a plan at the end of the transcript'}];
}

function describeWait(request: AgentRequest) {
  const state = request.kind === 'question' ? 'question' : 'approval';
  return {state, sinceMs: request.openedAtMs, request} as const;
}

function toNeed({kind, queueId, request}: PendingRequest, thread: Thread): ThreadNeed {
  // The reply to an async question is a message, which the daemon accepts only for a session's main thread.
  const isRoot = thread.isConnected && thread.snapshot?.rootId === thread.id;
  const answerable = kind === 'later' && isRoot && request.body.type === 'questions';
  const whyNot = answerable ? null : (request.whyNot ?? whyOnlyTerminal(thread));
  const status = answerable ? 'open' : 'terminal-only';
  const wait = describeWait({...request, status, takesMessage: answerable, whyNot});
  return {...wait, episode: queueId ?? request.id, evidence: describeEvidence(kind, request)};
}

function describeEvidence(kind: PendingRequest['kind'], {tool}: AgentRequest): string {
  if (kind !== 'approval') return 'a question that has no answer yet';
  return tool === PERMISSIONS_LABEL
    ? 'a request in the transcript that has no answer yet'
    : 'PermissionRequest hook';
}

function whyOnlyTerminal({codex, isConnected}: Thread): string {
  if (isConnected)
    return "Codex's daemon did not pass this request to bellboard, so only the terminal can answer.";
  return codex.mode === 'daemon'
    ? "bellboard is not connected to Codex's daemon: `bellboard doctor` says why."
    : "This session runs without Codex's daemon, so only its terminal can answer.";
}
