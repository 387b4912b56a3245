import {listedSessions, type Model} from '../model.ts';
import {graphemesOf} from '../../core/terminal-text/width.ts';
import {findTextField} from '../view/footer.ts';
import {answerWith} from './answering.ts';
import {finishQuestion, withChoices} from './choosing.ts';
import {type ActionHandler, refuseKey, type Transition, transition, toList} from './transition.ts';

const MAX_LENGTH = 10_000;

/** Changes the text of the current field, if there is one. */
export function edit(model: Model, change: (text: string) => string): Transition {
  const field = findTextField(model);
  if (!field) return transition(model);
  const text = change(field.text);
  if (text.length > MAX_LENGTH)
    return refuseKey(model, `That is more than ${MAX_LENGTH} characters, so it was not added.`);
  if (model.view.name === 'filter') return transition({...model, filter: text});
  if (model.view.name === 'message') return transition({...model, view: {name: 'message', text}});
  return transition(withChoices(model, {text}));
}

export const erase: ActionHandler = (model) => edit(model, (text) => graphemesOf(text).slice(0, -1).join(''));

export const eraseWord: ActionHandler = (model) =>
  edit(model, (text) => text.slice(0, text.trimEnd().lastIndexOf(' ') + 1));

/** Keeps the filter, or sends the text. */
export const submit: ActionHandler = (model, key) => {
  const {view} = model;
  if (view.name === 'answer') return finishQuestion(model, key);
  // A slash command that was meant for an agent, such as "/compact", must not leave every row hidden.
  if (view.name === 'filter' && model.filter !== '' && listedSessions(model).length === 0) {
    const list = toList({...model, filter: ''});
    return refuseKey(list, `No session matches /${model.filter}, so the filter was cleared.`);
  }
  if (view.name !== 'message') return transition(toList(model));
  if (view.text.trim() === '') return refuseKey(model, 'Type a message first, or go back with esc.');
  return answerWith({decision: 'deny', message: view.text.trim()})(model, key);
};
