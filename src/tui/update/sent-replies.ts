// Follows the replies and stops that this board sent. The board keeps a reply's text until the agent has started on it.
import {RECEIPT_WITHIN_MS, UNCONFIRMED} from '../../approvals/model/reply-status.ts';
import type {Reply} from '../../core/reply.ts';
import {SECOND_MS} from '../../core/time.ts';
import {findOpenField} from '../field/current.ts';
import type {SentReply} from '../drafts.ts';
import {type Model, selectedRequest} from '../model.ts';
import {describeProgress, describeRefusal, ENDED, wasCancelled} from '../view/reply.ts';
import {keepDraft, OFFER_JUMP} from './replying.ts';
import {type Timer, type Transition, transition, withMessage} from './transition.ts';

/** A session reports a timeout before this. The board's own is for a reply that the session never lists. */
const GIVE_UP_MS = RECEIPT_WITHIN_MS + 5 * SECOND_MS;

type Outcome = Pick<Reply, 'status' | 'reason'>;

/** Starts to follow a reply. One that could not be stored is refused already. */
export function addSentReply(model: Model, sent: SentReply): Model {
  const added = {...model, sentReplies: [...model.sentReplies, sent]};
  if (sent.status === 'refused') return reportRefusal(added, sent);
  const stopsSelected = sent.kind === 'stop' && sent.sessionId === model.selectedId;
  return stopsSelected ? {...added, stoppedRequestId: selectedRequest(model)?.id ?? null} : added;
}

/** Takes each reply's status from a new board, and says so when one was delivered or refused. */
export function followSentReplies(start: Model): Model {
  return start.sentReplies.reduce((model, sent) => {
    const session = model.board.sessions.find(({id}) => id === sent.sessionId);
    const listed = session?.replies.find(({id}) => id === sent.id);
    if (listed) return listed.status === 'sending' ? model : withOutcome(model, sent, listed);
    if (sent.status === 'refused') return forget(model, sent);
    if (session && sent.status === 'sending') return model;
    return withOutcome(model, sent, {status: 'refused', reason: session ? UNCONFIRMED : ENDED});
  }, start);
}

function forget(model: Model, sent: SentReply): Model {
  return {...model, sentReplies: model.sentReplies.filter(({id}) => id !== sent.id)};
}

function withOutcome(model: Model, sent: SentReply, {status, reason}: Outcome): Model {
  if (status === sent.status) return model;
  const changed = {...sent, status, reason};
  const sentReplies = model.sentReplies.map((each) => (each.id === sent.id ? changed : each));
  if (status === 'refused') return reportRefusal({...model, sentReplies}, changed);
  // A receipt can come after the timeout. The draft that the timeout made would then invite a second sending.
  const drafts = model.drafts.filter(
    ({sessionId, text}) => sent.status !== 'refused' || sessionId !== sent.sessionId || text !== sent.text,
  );
  const next = {...model, sentReplies, drafts};
  if (status !== 'delivered') return next;
  return withMessage(forget(next, sent), describeProgress(sent.kind, status, sent.name), 'good');
}

/** Keeps the text as a draft, shows the reason, and keeps the board open so that the user sees it. */
function reportRefusal(model: Model, sent: SentReply): Model {
  const {id, kind, reason, sessionId, conversationId, name, text} = sent;
  const session = model.board.sessions.find(({replies}) => replies.some((reply) => reply.id === id));
  const problem = describeRefusal(kind, reason, name);
  // A draft's problem shows under every row until the draft is opened, which the user's own stop does not call for.
  const draftProblem = session && wasCancelled(sent, session) ? null : problem;
  const draft = {sessionId, conversationId, name, text, problem: draftProblem};
  const kept = keepDraft({...model, isQuitting: false}, draft);
  if (reason === ENDED && text) {
    const remedy = 'In any field, ctrl-y brings the text back.';
    return withMessage({...kept, erasedText: text}, `${problem} ${remedy}`, 'attention');
  }
  const enterJumps =
    model.selectedId === sessionId && !findOpenField(model) && ['list', 'open'].includes(model.view.name);
  const parts = [problem, text && 'The text is kept as a draft.', enterJumps && OFFER_JUMP];
  return withMessage(kept, parts.filter(Boolean).join(' '), 'attention');
}

const timerIdOf = ({id}: SentReply) => `reply:${id}`;

/** One wait for each reply that has no receipt yet. */
export function replyTimers({sentReplies}: Model): Timer[] {
  return sentReplies.flatMap((sent) =>
    sent.status === 'sending' ? [{id: timerIdOf(sent), ms: GIVE_UP_MS}] : [],
  );
}

/** Undefined if the timer is not one of `replyTimers`. */
export function giveUpOnReply(model: Model, timerId: string): Model | undefined {
  const sent = model.sentReplies.find((each) => timerIdOf(each) === timerId);
  return sent && withOutcome(model, sent, {status: 'refused', reason: UNCONFIRMED});
}

/** Holds back quitting while a reply has no receipt, because a refusal would then go unseen and its text be lost. */
export function quitAfterReceipts({model, effects}: Transition): Transition {
  const others = effects.filter(({kind}) => kind !== 'quit');
  if (!model.isQuitting && others.length === effects.length) return {model, effects};
  if (!model.sentReplies.some(({status}) => status === 'sending'))
    return transition({...model, isQuitting: false}, ...others, {kind: 'quit'});
  const text = 'Closing once the agent confirms. Ctrl-C closes now.';
  return transition(withMessage({...model, isQuitting: true}, text, 'accent'), ...others);
}
