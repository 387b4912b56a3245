import type {AgentRequest} from '../../../core/request.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {describePlan, requestIdOf, requestOf} from './describe.ts';
import {PERMISSIONS_LABEL} from './permissions.ts';
import type {Ask} from '../state/records.ts';
import type {Rollout} from '../rollout/rollout.ts';
import type {Thread} from '../state/threads.ts';
import type {Turn} from '../state/turn.ts';

/** Something that waits for a person. Only the daemon may know of one without knowing what it is. */
export interface Need {
  state: 'approval' | 'question';
  sinceMs: number;
  episode: string;
  evidence: string;
  request?: AgentRequest;
}

/** The daemon says that a thread waits a moment before it hands over the request, and until a moment after its answer. */
const HANDOVER_MS = 250;
/**
 * Codex usually refuses the blocking question outside Plan mode, and settles a request for permissions by itself when
 * that tool is off. It writes so within this time.
 */
const REFUSAL_MS = 1000;

/** What the thread may be asking, by its hooks and its rollout, and the ids of the stored asks that are over. */
export function sortAsks(
  thread: Thread,
  turn: Turn | undefined,
  rollout: Rollout,
): {open: Ask[]; over: string[]} {
  const promptedAtMs = Math.max(rollout.promptedAtMs ?? 0, thread.facts.prompt?.atMs ?? 0);
  const isOpen = (ask: Ask) => !isOver(ask, thread, turn, promptedAtMs);
  // A stored ask and its line in the rollout share an id.
  const all = new Map([...thread.asks, ...writtenAsks(thread, turn)].map((ask) => [ask.request.id, ask]));
  return {
    open: [...all.values()].filter(isOpen),
    over: thread.asks.filter((ask) => !isOpen(ask)).map(({request}) => request.id),
  };
}

function writtenAsks({id: threadId}: Thread, turn: Turn | undefined): Ask[] {
  if (!turn?.record) return [];
  return turn.record.questions.map(({callId, kind, atMs, description}) => {
    const request = requestOf(description, requestIdOf(threadId, callId), atMs);
    return {kind, threadId, rootId: threadId, turnId: turn.id, callId, subject: '', request};
  });
}

function isOver(ask: Ask, thread: Thread, turn: Turn | undefined, promptedAtMs: number): boolean {
  const {openedAtMs} = ask.request;
  if (openedAtMs < thread.openedAtMs || thread.isStranded) return true;
  // Its answer, like any other word from the user, comes as a message.
  if (ask.kind === 'later' && promptedAtMs > openedAtMs) return true;
  // Codex writes that message only at the model's next step, which a long command delays.
  if (thread.mirror?.repliedIds?.includes(ask.request.id)) return true;
  if (turn?.id !== ask.turnId) return (turn?.startedAtMs ?? 0) > openedAtMs;
  if (ask.kind === 'later') return turn.end !== undefined && turn.end.state !== 'done';

  const {mirror} = thread;
  const isAnswered = thread.isLinked && mirror?.waiting === null && mirror.waitingAtMs > openedAtMs;
  if (turn.end || (ask.kind === 'approval' && (isAnswered || turn.record?.isReviewed))) return true;
  if (!turn.record) return false;
  const {settled, stepEndedAtMs} = turn.record;
  const isItsOwn = ({name, atMs}: (typeof settled)[number]) =>
    name === ask.callId || (name === ask.subject && atMs > openedAtMs);
  return stepEndedAtMs > openedAtMs || settled.some(isItsOwn);
}

/** What waits for a person in one thread, given its open asks. While the daemon is linked, its word decides. */
export function needsOf(
  thread: Thread,
  turn: Turn | undefined,
  asks: Ask[],
  {nowMs, reader}: ReadContext,
): Need[] {
  function hasCome(atMs: number): boolean {
    if (atMs > nowMs) reader.wakeAt(atMs);
    return atMs <= nowMs;
  }

  const later = asks.filter(({kind}) => kind === 'later').map((ask) => needOf(ask, thread));
  const blocking = asks.filter(({kind}) => kind === 'approval' || kind === 'question');
  const {mirror} = thread;
  if (!thread.isLinked || !mirror) {
    const mayBeRefused = ({kind, request}: Ask) =>
      (request.tool === PERMISSIONS_LABEL || (kind === 'question' && turn?.record?.isPlanning === false)) &&
      !hasCome(request.openedAtMs + REFUSAL_MS);
    return [...blocking.filter((ask) => !mayBeRefused(ask)).map((ask) => needOf(ask, thread)), ...later];
  }

  const {requests, waiting, waitingAtMs, foundAtMs} = mirror;
  const evidence = "Codex's daemon";
  const handed = requests.map(({episode, request}) => ({...needFor(request), episode, evidence}));
  if (handed.length > 0 || !waiting) return [...handed, ...later];
  const isOverdue = hasCome(waitingAtMs + HANDOVER_MS);
  // What was on the board before the link came stays there, or it would end and be alerted anew.
  const shown = blocking.filter(({request}) => isOverdue || request.openedAtMs < foundAtMs);
  if (shown.length > 0 || !isOverdue) return [...shown.map((ask) => needOf(ask, thread)), ...later];
  return [{state: waiting, sinceMs: waitingAtMs, episode: `waiting-${waitingAtMs}`, evidence}, ...later];
}

/**
 * The plan of a finished turn. "Implement this plan?" is the terminal's own dialog, of which no source says a word,
 * so the plan waits until the next turn.
 */
export function planOf({id: threadId}: Thread, turn: Turn | undefined): Need[] {
  if (!turn?.end || turn.record?.plan === undefined) return [];
  const request = {
    ...requestOf(describePlan(turn.record.plan), requestIdOf(threadId, turn.id), turn.end.atMs),
    whyNot: 'Codex takes the answer to a plan only in its terminal.',
  };
  return [{...needFor(request), episode: request.id, evidence: "a plan at the rollout's end"}];
}

function needFor(request: AgentRequest) {
  const state = request.kind === 'question' ? 'question' : 'approval';
  return {state, sinceMs: request.openedAtMs, request} as const;
}

function needOf({kind, queueId, request}: Ask, thread: Thread): Need {
  // The reply to such a question is a message, which the daemon takes for any thread that a person can write to.
  const isRoot = thread.isLinked && thread.mirror?.rootId === thread.id;
  const answerable = kind === 'later' && isRoot && request.body.type === 'questions';
  const whyNot = answerable ? null : (request.whyNot ?? whyOnlyTerminal(thread));
  return {
    ...needFor({...request, status: answerable ? 'open' : 'terminal-only', takesMessage: answerable, whyNot}),
    episode: queueId ?? request.id,
    evidence: evidenceOf(kind, request),
  };
}

function evidenceOf(kind: Ask['kind'], {tool}: AgentRequest): string {
  if (kind !== 'approval') return 'a question that has no answer yet';
  return tool === PERMISSIONS_LABEL
    ? 'a request in the rollout that has no answer yet'
    : 'PermissionRequest hook';
}

function whyOnlyTerminal({host, isLinked}: Thread): string {
  if (isLinked) return "Codex's daemon did not hand this request over, so only the terminal can answer.";
  return host.mode === 'daemon'
    ? "bellboard is not connected to Codex's daemon: `bellboard doctor` says why."
    : "This session runs without Codex's daemon, so only its terminal can answer.";
}
