// The keys that write a reply and stop a turn. `sent-replies.ts` follows them once they were sent.
import {isInTurn, nameOf, type Session} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import {type Draft, findDraft} from '../drafts.ts';
import {type Model, selectedClosed, selectedRequest, selectedSession} from '../model.ts';
import {isTooSmall} from '../view/geometry.ts';
import {explain, showQuestions} from './answering.ts';
import {write} from './choosing.ts';
import {ifRead} from './guard.ts';
import {type ActionHandler, refuseKey, type Transition, transition, withMessage} from './transition.ts';

export const OFFER_JUMP = 'Press ⏎ to jump there.';

/** For this long after the screen changed by itself, a key may still be meant for what it showed before. */
const CHANGED_WITHIN_MS = SECOND_MS;

/** Opens the field that the screen calls for: an answer to the selected request, or else a reply. */
export const writeToSession: ActionHandler = (model, key) => {
  const [session, request] = [selectedSession(model), selectedRequest(model)];
  if (!session) return refuseKey(model, whyNoSession(model));
  const isAsking = session.state === 'approval' || session.state === 'question';
  if (request?.status === 'open' && request.body.type === 'questions')
    return ifRead(model, write(showQuestions(model, request.body.questions.length), key));
  if (request ? request.status !== 'sent' : isAsking) return explain(model, key);
  if (model.nowMs - model.closedAtMs < CHANGED_WITHIN_MS)
    return refuseKey(model, 'That request has just closed. Press > again to write a reply instead.');
  const reason = whyNotNow(model, session.whyNoReply);
  if (reason) return refuseKey(model, reason);

  const draft = findDraft(model, session);
  const {id: sessionId, conversationId} = session;
  const replyField = {
    sessionId,
    conversationId,
    name: nameOf(session),
    text: draft?.text ?? '',
    problem: null,
  };
  const opened = {...model, replyField, drafts: model.drafts.filter((other) => other !== draft)};
  return transition(draft?.problem ? withMessage(opened, draft.problem, 'attention') : opened);
};

export function whyNoSession(model: Model): string {
  return selectedClosed(model) ? 'This session is closed. Press ⏎ to resume it.' : 'No session is selected.';
}

function whyNotNow(model: Model, sessionReason: string | null): string | undefined {
  if (sessionReason) return `${sessionReason} ${OFFER_JUMP}`;
  if (isTooSmall(model)) return 'The session is not on screen.';
  return model.nowMs - model.conversationChangedAtMs < CHANGED_WITHIN_MS
    ? 'This conversation has only just appeared. Look at it, then press the key again.'
    : undefined;
}

/** Stores unsent text. If the session has a draft already, the text follows it on a new line. */
export function keepDraft(model: Model, added: Draft): Model {
  if (added.text.trim() === '') return model;
  const earlier = model.drafts.find(({sessionId}) => sessionId === added.sessionId);
  const draft = earlier
    ? {...added, text: `${earlier.text}\n${added.text}`, problem: added.problem ?? earlier.problem}
    : added;
  return {...model, drafts: [...model.drafts.filter((other) => other !== earlier), draft]};
}

/** Closes the field, and keeps its text as a draft. */
export function closeReplyField(model: Model, draft: Draft): Model {
  // The draft of a session that has ended has no row, so Ctrl-Y is the way to use its text elsewhere.
  const hasEnded = !model.board.sessions.some(({id}) => id === draft.sessionId);
  const erasedText = (hasEnded && draft.text) || model.erasedText;
  return keepDraft({...model, replyField: null, erasedText}, draft);
}

/** Sends the field's text, but only to the conversation that was on screen when the field opened. */
export function submitReply(model: Model, draft: Draft): Transition {
  const text = draft.text.trim();
  if (text === '') return refuseKey(model, 'Type a reply first, or go back with esc.');
  const session = model.board.sessions.find(({id}) => id === draft.sessionId);
  if (!session)
    return refuseKey(
      model,
      'Not sent: the session has ended. After esc, ctrl-y puts the text into any field.',
    );
  const reason =
    session.conversationId === draft.conversationId
      ? session.whyNoReply
      : 'It started another conversation while you typed.';
  if (!reason)
    return transition({...model, replyField: null}, {kind: 'reply', session, content: {kind: 'text', text}});
  const problem = `Reply to ${draft.name} not sent: ${reason}`;
  const closed = closeReplyField(model, {...draft, problem});
  return refuseKey(closed, `${problem} The text is kept as a draft. ${OFFER_JUMP}`);
}

/** Interrupts the selected session's turn. */
export const stop: ActionHandler = (model) => {
  const session = selectedSession(model);
  if (!session) return refuseKey(model, whyNoSession(model));
  // A stop also cancels a turn that would start by itself after a usage limit.
  if (!isInTurn(session) && session.state !== 'unknown' && session.continuesAtMs === null)
    return refuseKey(model, `${nameOf(session)} is not in a turn, so there is nothing to stop.`);
  const reason = whyNotNow(model, session.whyNoStop);
  return reason
    ? refuseKey(model, reason)
    : transition(model, {kind: 'reply', session, content: {kind: 'stop'}});
};

/** Whether the turn that `was` showed has ended, so that a stop would reach another turn or none. */
export function hasTurnEnded({board}: Model, was: Session): boolean {
  const is = board.sessions.find(({id}) => id === was.id);
  if (!is || is.conversationId !== was.conversationId || is.promptedAtMs !== was.promptedAtMs) return true;
  return isInTurn(was) && !isInTurn(is);
}

/** Keeps the session selected while a reply to it is being written. */
export function keepReplySelected(model: Model): Model {
  const session = model.board.sessions.find(({id}) => id === model.replyField?.sessionId);
  return session ? {...model, selectedId: session.id} : model;
}

/** Records when another conversation came on screen without a key, as after `/clear` or when a session ends. */
export function trackConversation(model: Model, before: Model): Model {
  const [was, is] = [selectedSession(before), selectedSession(model)];
  const hasChanged = was && (was.id !== is?.id || was.conversationId !== is.conversationId);
  return hasChanged && model.keyCount === before.keyCount
    ? {...model, conversationChangedAtMs: model.nowMs}
    : model;
}
