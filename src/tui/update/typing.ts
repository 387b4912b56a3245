// The keys of the open text field.
import {findOpenField} from '../field/current.ts';
import {EDITS, type Field, insertText} from '../field/field.ts';
import {type FieldBox, moveByLine} from '../field/layout.ts';
import {listContents} from '../list-entries.ts';
import type {Model} from '../model.ts';
import {answerWith} from './answering.ts';
import {finishQuestion, withChoices} from './choosing.ts';
import {move} from './moving.ts';
import {submitReply} from './replying.ts';
import {type ActionHandler, refuseKey, type Transition, transition, toList} from './transition.ts';

/** Changes the open field, if there is one. */
function edit(model: Model, change: (field: Field, box: FieldBox) => Field): Transition {
  const open = findOpenField(model);
  if (!open) return transition(model);
  const {text, cursor, erased} = change(open.field, open.box);
  if (text.length > Math.max(open.maxLength, open.field.text.length))
    return refuseKey(model, `That is more than ${open.maxLength} characters, so it was not added.`);
  return transition(withText({...model, textCursor: cursor, erasedText: erased}, text));
}

function withText(model: Model, text: string): Model {
  if (model.replyField) return {...model, replyField: {...model.replyField, text}};
  if (model.view.name === 'filter') return {...model, filter: text.replace(/\s/g, ' ')};
  if (model.view.name === 'message') return {...model, view: {name: 'message', text}};
  return withChoices(model, {text});
}

/** Adds typed or pasted text at the cursor. */
export function typeText(model: Model, text: string): Transition {
  return edit(model, (field) => insertText(field, text));
}

/** A handler for each of the field's edits. */
export const EDIT_ACTIONS = Object.fromEntries(
  Object.entries(EDITS).map(([name, change]) => [name, (model: Model) => edit(model, change)]),
) as Record<keyof typeof EDITS, (model: Model) => Transition>;

/** Moves the cursor up or down. The filter has one line, so there the key moves the selection. */
export function moveLine(direction: 1 | -1): ActionHandler {
  return (model, key) =>
    model.view.name === 'filter'
      ? move(direction)(model, key)
      : edit(model, (field, box) => moveByLine(field, direction, box));
}

/** Keeps the filter, or sends the text. */
export const submit: ActionHandler = (model, key) => {
  const {view, replyField} = model;
  // A terminal that does not mark pastes sends each line break of a paste as Enter.
  if (replyField && key.burst) {
    const {model: broken} = typeText(model, '\n');
    return refuseKey(broken, 'That Enter came with other text, so it added a line. Press ⏎ to send.');
  }
  if (replyField) return submitReply(model, replyField);
  if (view.name === 'answer') return finishQuestion(model, key);
  // A slash command that was meant for an agent, such as "/compact", must not leave every row hidden.
  if (view.name === 'filter' && model.filter !== '' && listContents(model).rows.length === 0) {
    const list = toList({...model, filter: ''});
    return refuseKey(list, `No session matches /${model.filter}, so the filter was cleared.`);
  }
  if (view.name !== 'message') return transition(toList(model));
  if (view.text.trim() === '') return refuseKey(model, 'Type a message first, or go back with esc.');
  return answerWith({decision: 'deny', message: view.text.trim()})(model, key);
};
