import type {Answer} from '../../core/request.ts';
import {type Model, showsRows} from '../model.ts';
import {onRequest, whyAccidental} from './guard.ts';
import {type Handler, refuse, showing, type Step, step} from './step.ts';

const UNREAD = 'There is more below. Read to the end first: G goes there.';

/** The only way from a key to an answer. To deny it is enough to have seen a part; all else needs the whole. */
export function answerWith(answer: Answer): Handler {
  return onRequest((model, key, request, session) => {
    const reason =
      answer.decision !== 'deny' && model.sight?.whole === false ? UNREAD : whyAccidental(model, key);
    if (reason) return refuse(model, reason);
    const answered = showing({...model, answeredId: request.id}, {name: 'list'});
    return step(answered, {kind: 'answer', session, request, answer});
  });
}

function openToRead(model: Model): Step {
  return refuse(
    showing(model, {name: 'open'}),
    'It did not fit, so it was opened. Read to its end, then answer.',
  );
}

/** The model with a request's first question on screen. */
export function askingQuestions(model: Model, count: number): Model {
  const replies = Array.from({length: count}, () => ({cursor: 0, picked: [], text: ''}));
  return showing(model, {name: 'question', index: 0, replies});
}

/** Allows what is on screen, or else brings it there. */
export const allow = onRequest((model, key, {body}) => {
  if (body.type === 'questions') return step(askingQuestions(model, body.questions.length));
  if (showsRows(model) && !model.sight?.whole) return openToRead(model);
  return answerWith({decision: 'allow'})(model, key);
});

/** Denies what is on screen, or else brings it there. */
export const deny = onRequest((model, key) =>
  model.sight ? answerWith({decision: 'deny'})(model, key) : openToRead(model),
);

/** Starts a denial with a message. It is guarded like an answer, since the keys after it become that message. */
export const explain = onRequest((model, key, {takesMessage}) => {
  if (!takesMessage) return refuse(model, 'This agent takes no message with a denial. n denies.');
  if (!model.sight) return openToRead(model);
  const reason = whyAccidental(model, key);
  return reason ? refuse(model, reason) : step({...model, view: {name: 'message', text: ''}});
});

/** Shows what "always" would grant. A change of mode reaches far past this request, so it starts unticked. */
export const always = onRequest((model, key, {offers}) => {
  if (offers.length === 0)
    return refuse(model, 'The agent offers no rule for this request. y allows it once.');
  if (!model.sight?.whole) return showsRows(model) ? openToRead(model) : refuse(model, UNREAD);
  const reason = whyAccidental(model, key);
  if (reason) return refuse(model, reason);
  const picked = offers.flatMap(({kind}, index) => (kind === 'mode' && offers.length > 1 ? [] : [index]));
  return step(showing(model, {name: 'always', cursor: 0, picked}));
});
