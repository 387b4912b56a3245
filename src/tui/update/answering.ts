import type {Answer, AgentRequest} from '../../core/request.ts';
import {type Session, nameOf} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import {
  findOpenRequest,
  type KeyPress,
  type Model,
  selectedRequest,
  selectedSession,
  showsRows,
} from '../model.ts';
import {whyNot} from '../view/request.ts';
import {ifRead} from './guard.ts';
import {mustShowEveryLine, nextPageStart} from './paging.ts';
import {
  type ActionHandler,
  refuseKey,
  withMessage,
  withView,
  type Transition,
  transition,
  toList,
} from './transition.ts';

/** An agent can report that it waits a moment before its hook delivers the request. */
const ARRIVES_WITHIN_MS = 2 * SECOND_MS;

/** Wraps a handler so that it runs only while the selected request can be answered. */
export function onRequest(
  handle: (model: Model, key: KeyPress, request: AgentRequest, session: Session) => Transition,
): ActionHandler {
  return (model, key) => {
    const [session, request] = [selectedSession(model), selectedRequest(model)];
    if (!session || !request) {
      if (session?.state !== 'approval' && session?.state !== 'question')
        return refuseKey(model, 'No request waits here. If there was one, it was answered elsewhere.');
      return refuseKey(
        model,
        model.nowMs - session.sinceMs < ARRIVES_WITHIN_MS
          ? 'The request is not here yet. Press the key again, or ⏎ to jump there.'
          : 'Only its terminal shows this request. Press ⏎ to jump there.',
      );
    }
    if (request.status === 'sent')
      return refuseKey(
        model,
        model.answeredIds.includes(request.id) ? 'This is already answered.' : 'Another answer came first.',
      );
    return request.status === 'open'
      ? handle(model, key, request, session)
      : refuseKey(model, whyNot(request));
  };
}

/** Every answer goes through here. A denial needs only a part of the request to have been shown; other answers need all of it. */
export function answerWith(answer: Answer): ActionHandler {
  return onRequest((model, _key, request, session) => {
    if (answer.decision !== 'deny' && model.visible?.whole === false)
      return refuseKey(model, 'There is more below. Read to the end first: G goes there.');
    return ifRead(model, transition(toList(model), {kind: 'answer', session, request, answer}));
  });
}

function openToRead(model: Model): Transition {
  const opened = withView(model, {name: 'open'});
  return refuseKey(opened, 'It did not fit, so it was opened. Read it, then answer.');
}

/** Shows a request's first question. */
export function showQuestions(model: Model, count: number): Model {
  const choices = Array.from({length: count}, () => ({cursor: 0, picked: [], text: ''}));
  return withView(model, {name: 'question', index: 0, choices});
}

const allowSelected = onRequest((model, key, request) => {
  if (request.body.type === 'questions')
    return transition(showQuestions(model, request.body.questions.length));
  if (model.visible?.whole) return answerWith({decision: 'allow'})(model, key);
  if (showsRows(model)) return openToRead(model);
  const scroll = nextPageStart(model, request);
  const hasSkipped = mustShowEveryLine(request) && scroll < model.scroll;
  const paged = {...model, scroll};
  return hasSkipped
    ? refuseKey(paged, 'Every line must be shown before you can allow this.')
    : transition(paged);
});

/** Allows the request, or shows more of it. If the selected session has no open request, this selects the next one. */
export const allow: ActionHandler = (model, key) => {
  if (selectedRequest(model)?.status === 'open') return allowSelected(model, key);
  const next = findOpenRequest(model);
  if (!next) {
    const result = allowSelected(model, key);
    // A `y` that comes before the next request must not keep that request from taking the selection.
    const isAdvancing = showsRows(model) && model.answeredIds.length > 0;
    return transition({...result.model, isAdvancing}, ...result.effects);
  }
  const selected = {...toList(model), selectedId: next.session.id, requestId: next.request.id};
  return transition(
    withMessage(selected, `${whySkipped(model)} Selected the request of ${nameOf(next.session)}.`),
  );
};

function whySkipped(model: Model): string {
  const session = selectedSession(model);
  return session && selectedRequest(model)?.status === 'terminal-only'
    ? `Answer ${nameOf(session)} in its terminal.`
    : 'Nothing to answer there.';
}

/** Denies the request if it is on screen, and otherwise opens it. */
export const deny = onRequest((model, key) =>
  model.visible ? answerWith({decision: 'deny'})(model, key) : openToRead(model),
);

/** Opens the field for a denial's message. This is guarded like an answer, because the next keys become that message. */
export const explain = onRequest((model, _key, {takesMessage}) => {
  if (!takesMessage) return refuseKey(model, 'This agent takes no message with a denial. n denies.');
  if (!model.visible) return openToRead(model);
  return ifRead(model, transition({...model, view: {name: 'message', text: ''}}));
});

/** Shows what "always" would grant. A change of mode affects all later requests, so it starts unticked. */
export const always = onRequest((model, _key, {offers}) => {
  if (offers.length === 0)
    return refuseKey(model, 'The agent offers no rule for this request. y allows it once.');
  if (!model.visible?.whole)
    return showsRows(model)
      ? openToRead(model)
      : refuseKey(model, 'Read the rest first: y shows the next page.');
  const picked = offers.flatMap(({kind}, index) => (kind === 'mode' && offers.length > 1 ? [] : [index]));
  return ifRead(model, transition(withView(model, {name: 'always', cursor: 0, picked})));
});
