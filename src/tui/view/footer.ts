import {findOpenField} from '../field/current.ts';
import {layoutField} from '../field/layout.ts';
import {keyScopeOf, listBindings} from '../keys.ts';
import {type Model, selectedRequest, selectedSession, selectedUsageSession} from '../model.ts';
import {type ScreenLine, type Span, clip, lineWidth, span, gap, join} from '../../core/terminal-text/line.ts';
import {wrap} from '../../core/terminal-text/width.ts';
import {layoutReplyField, replyStatusLine} from './reply.ts';

/** A part of a hint, with the name of the key that a click on it presses. */
export interface HintSpan extends Span {
  key?: string;
}

const KEY_NAMES: Record<string, string> = {
  '⏎': 'enter',
  'alt-⏎': 'alt-enter',
  esc: 'escape',
  '←': 'left',
  '→': 'right',
};

/** The last lines of the screen: what the last key did, the text being typed, and the keys. */
export function layoutFooter(model: Model, scrolls: boolean, width: number): ScreenLine[] {
  const {message, visible, size} = model;
  const open = model.replyField ? undefined : findOpenField(model);
  const input = open ? layoutField(open.field, open.box) : [];
  // The usage view keeps no line free, so a message takes the place of the keys.
  if (message && model.view.name === 'usage') return layoutMessage(message, width, 2);
  // Two lines are always free. More would cover text, which must not happen to a request that can be answered.
  const besideReplyField = Math.max(1, size.height - 2 - layoutReplyField(model).length);
  const room = visible
    ? 2 - Math.min(1, input.length)
    : Math.min(Math.floor(size.height / 2) - input.length, besideReplyField);
  const status = ['list', 'open'].includes(model.view.name) ? replyStatusLine(model) : undefined;
  const notice = message ? layoutMessage(message, width, room) : status ? [clip(status, width)] : [];
  const hasRoomForHints = !visible || notice.length + Math.min(1, input.length) < 2;
  return [...notice, ...input, ...(hasRoomForHints ? [hintLine(model, scrolls, width)] : [])];
}

/** A message that needs more than `height` lines ends in an ellipsis. */
function layoutMessage(
  {text, role}: NonNullable<Model['message']>,
  width: number,
  height: number,
): ScreenLine[] {
  const lines = wrap(text, width);
  return lines
    .slice(0, height)
    .map((line, index) => clip([span(index < height - 1 ? line : lines.slice(index).join(''), role)], width));
}

/** The keys that work now, as many as fit. */
function hintLine(model: Model, scrolls: boolean, width: number): ScreenLine {
  const session = model.view.name === 'usage' ? selectedUsageSession(model) : selectedSession(model);
  const context = {model, scrolls, session, request: selectedRequest(model)};
  let hints = listBindings(keyScopeOf(model)).flatMap((binding) =>
    [binding.hint ?? []].flat().flatMap((hint) => {
      const label = hint.label(context);
      return label ? [{shown: hint.shown ?? binding.shown, label, rank: hint.rank}] : [];
    }),
  );
  for (;;) {
    const parts = hints.map(({shown, label}) => hintSpans(shown, label));
    const line = join(parts, gap(3));
    if (lineWidth(line) <= width) return line;
    const least = hints.reduce((a, b) => (b.rank >= a.rank ? b : a));
    hints = hints.filter((hint) => hint !== least);
  }
}

/** Where a hint has two keys, each can be clicked, and its label stands for the first one. */
function hintSpans(shown: string, label: string): HintSpan[] {
  const keys = shown.split(' ').map((name, index) => ({
    ...span(index === 0 ? name : ` ${name}`, 'strong'),
    key: KEY_NAMES[name] ?? name,
  }));
  return [...keys, {...span(` ${label}`, 'faint'), key: keys[0]?.key}];
}
