// Decides whose conversation is read and how many turns of it, and keeps the reader's place while it grows.
import type {ConversationResult} from '../../core/conversation.ts';
import type {ScreenLine} from '../../core/terminal-text/line.ts';
import {conversationKey, type Model, selectedRequest, selectedRow, showsRows} from '../model.ts';
import {conversationLines, selectedConversation} from '../view/conversation.ts';
import {layoutWholeConversation, measureText} from '../view/detail.ts';
import {isTooSmall, measurePanes, pageHeight, textWidth} from '../view/geometry.ts';
import {showsWholeConversation} from '../view/page.ts';
import {type Transition, transition} from './transition.ts';

const FIRST_TURN_COUNT = 4;
const MAX_TURN_COUNT = 4096;

/** Watches the conversation that is on screen and no other, with enough turns to fill its room. */
export function requestConversation(model: Model): Transition {
  const {conversation} = model;
  const row = isConversationOnScreen(model) ? selectedRow(model) : undefined;
  if (!row?.conversationId) {
    if (!conversation) return transition(model);
    return transition({...model, conversation: null}, {kind: 'watchConversation', watch: null});
  }
  const key = conversationKey(row);
  const known = conversation?.key === key ? conversation : undefined;
  if (known && (known.isLoading || known.turnCount >= MAX_TURN_COUNT || !needsEarlierTurns(model)))
    return transition(model);
  const turnCount = known ? known.turnCount * 2 : FIRST_TURN_COUNT;
  return transition(
    {...model, conversation: {key, turnCount, isLoading: true, result: known?.result ?? null}},
    {kind: 'watchConversation', watch: {target: row, turnCount}},
  );
}

/** Keeps a result, unless the selection has moved on since it was asked for. */
export function receiveConversation(model: Model, key: string, result: ConversationResult): Model {
  const {conversation} = model;
  return conversation?.key === key
    ? {...model, conversation: {...conversation, isLoading: false, result}}
    : model;
}

function isConversationOnScreen(model: Model): boolean {
  if (!model.conversationLayout || isTooSmall(model)) return false;
  return showsRows(model) ? measurePanes(model).detail.height > 0 : showsWholeConversation(model);
}

function needsEarlierTurns(model: Model): boolean {
  if (!selectedConversation(model)?.hasEarlier || selectedRequest(model)) return false;
  if (!showsRows(model)) return model.scroll === 0;
  const {detail, isSideBySide} = measurePanes(model);
  const {width, height} = measureText({...detail, isSideBySide});
  return conversationLines(model, width).length < height;
}

/** Where the opened conversation scrolls to. It opens at its end and follows it, until the user scrolls up. */
export function followConversation(model: Model, before: Model): number {
  if (!showsWholeConversation(before) || model.selectedId !== before.selectedId) return Infinity;
  const isSame = model.conversation?.result === before.conversation?.result && model.size === before.size;
  if (model.scroll !== before.scroll) return model.scroll;
  const old = layoutWholeConversation(before, textWidth(before));
  if (before.scroll + pageHeight(before) >= old.length) return Infinity;
  if (isSame) return model.scroll;

  const lines = layoutWholeConversation(model, textWidth(model));
  if (model.size.width !== before.size.width) return Math.round((before.scroll * lines.length) / old.length);
  if (before.conversation?.isLoading) return before.scroll + lines.length - old.length;
  // A new turn pushes the oldest one out, which moves every line up.
  const page = old.slice(before.scroll, before.scroll + pageHeight(before)).map(textOf);
  for (let start = before.scroll; start >= 0; start--)
    if (page.every((text, index) => text === textOf(lines[start + index] ?? []))) return start;
  return model.scroll;
}

function textOf(line: ScreenLine): string {
  return line.map(({text}) => text).join('');
}
