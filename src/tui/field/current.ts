// The one text field that can be open: the reply, a denial's message, a typed answer or the filter.
import {MAX_REPLY_LENGTH} from '../../core/reply.ts';
import {type Model, selectedRequest} from '../model.ts';
import {innerWidth, measureField} from '../view/geometry.ts';
import type {Field} from './field.ts';
import type {FieldBox} from './layout.ts';

/** The limit of every field but the reply. */
const MAX_LENGTH = 10_000;

/** A field in the footer covers the request that it answers, so it stays small. */
const MAX_FOOTER_LINES = 5;

/** The reply field's border takes a line above and below, and a line and a space on each side. */
const BORDER = {width: 4, height: 2};

export interface OpenField {
  field: Field;
  box: FieldBox;
  maxLength: number;
}

/** The open field with its place on the screen, or undefined when the keys are commands. */
export function findOpenField(model: Model): OpenField | undefined {
  const found = findPromptAndText(model);
  if (!found) return undefined;
  const {prompt, text} = found;
  const field = {text, cursor: Math.min(model.textCursor, text.length), erased: model.erasedText};
  if (model.replyField) {
    const {width, height} = measureField(model);
    const box = {prompt, width: width - BORDER.width, maxLines: height - BORDER.height};
    return {field, box, maxLength: MAX_REPLY_LENGTH};
  }
  const maxLines = Math.min(MAX_FOOTER_LINES, Math.floor(model.size.height / 4));
  return {field, box: {prompt, width: innerWidth(model), maxLines}, maxLength: MAX_LENGTH};
}

function findPromptAndText(model: Model): {prompt: string; text: string} | undefined {
  const {view, filter, replyField} = model;
  if (replyField) return {prompt: '> ', text: replyField.text};
  if (view.name === 'filter') return {prompt: '/', text: filter};
  if (view.name === 'answer') return {prompt: 'Answer: ', text: view.choices[view.index]?.text ?? ''};
  if (view.name !== 'message') return undefined;
  return {prompt: selectedRequest(model)?.kind === 'plan' ? 'Send back: ' : 'Deny: ', text: view.text};
}
