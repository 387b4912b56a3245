import {listBindings} from '../keys.ts';
import {type Model, selectedRequest, selectedSession, selectedUsageSession} from '../model.ts';
import {tailOf, widthOf} from '../../core/terminal-text/width.ts';
import {type ScreenLine, lineWidth, span, gap, join} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';

/** The last lines of the screen: what the last key did, the text being typed, and the keys. */
export function layoutFooter(model: Model, scrolls: boolean, width: number): ScreenLine[] {
  const {message, visible, size} = model;
  const field = findTextField(model);
  const typed = field && tailOf(field.text, width - widthOf(field.prompt) - 1);
  const input = field
    ? [[span(field.prompt, 'accent', true), span(`${typed}`), span('_', 'accent', true)]]
    : [];
  // The usage view keeps no line free, so a message takes the place of the keys.
  if (message && model.view.name === 'usage') return paragraph(message.text, width, message.role).slice(0, 2);
  // Two lines are always free. More would cover text, which must not happen to a request that can be answered.
  const room = (visible ? 2 : Math.floor(size.height / 2)) - input.length;
  const lines = [...(message ? paragraph(message.text, width, message.role).slice(0, room) : []), ...input];
  return lines.length > 1 && visible ? lines : [...lines, hintLine(model, scrolls, width)];
}

/** The keys that work now, as many as fit. */
function hintLine(model: Model, scrolls: boolean, width: number): ScreenLine {
  const session = model.view.name === 'usage' ? selectedUsageSession(model) : selectedSession(model);
  const context = {model, scrolls, session, request: selectedRequest(model)};
  let hints = listBindings(model.view.name).flatMap((binding) =>
    [binding.hint ?? []].flat().flatMap((hint) => {
      const label = hint.label(context);
      return label ? [{shown: hint.shown ?? binding.shown, label, rank: hint.rank}] : [];
    }),
  );
  for (;;) {
    const parts = hints.map(({shown, label}) => [span(shown, 'strong'), span(` ${label}`, 'faint')]);
    const line = join(parts, gap(3));
    if (lineWidth(line) <= width) return line;
    const least = hints.reduce((a, b) => (b.rank >= a.rank ? b : a));
    hints = hints.filter((hint) => hint !== least);
  }
}

/** The text field of the current view, if it has one. */
export function findTextField(model: Model): {prompt: string; text: string} | undefined {
  const {view, filter} = model;
  if (view.name === 'filter') return {prompt: '/', text: filter};
  if (view.name === 'answer') return {prompt: 'Answer: ', text: view.choices[view.index]?.text ?? ''};
  if (view.name !== 'message') return undefined;
  return {prompt: selectedRequest(model)?.kind === 'plan' ? 'Send back: ' : 'Deny: ', text: view.text};
}
