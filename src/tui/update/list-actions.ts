import type {ClosedSession} from '../../core/closed-session.ts';
import {type Model, selectedClosed} from '../model.ts';
import {
  type ActionHandler,
  refuseKey,
  toList,
  type Transition,
  transition,
  withMessage,
  withView,
} from './transition.ts';

/** Switches between the two orders of the list. The selection stays on its session. */
export const switchGrouping: ActionHandler = (model) => {
  const grouping = model.grouping === 'urgency' ? 'repository' : 'urgency';
  const text = grouping === 'urgency' ? 'The most urgent come first.' : 'Grouped by repository.';
  return transition(withMessage({...model, grouping, top: 0}, text), {kind: 'saveGrouping', grouping});
};

/** Gives a key one meaning on a closed row, and another elsewhere. */
export function onClosed(
  handle: (model: Model, closed: ClosedSession) => Transition,
  otherwise: ActionHandler,
): ActionHandler {
  return (model, key) => {
    const closed = model.view.name === 'usage' ? undefined : selectedClosed(model);
    return closed ? handle(model, closed) : otherwise(model, key);
  };
}

/** Opens a closed session's conversation, or returns from it to the list. */
export function toggleClosed(model: Model): Transition {
  return transition(model.view.name === 'open' ? toList(model) : withView(model, {name: 'open'}));
}

export function resume(model: Model, target: ClosedSession): Transition {
  return transition(toList(model), {kind: 'resume', target});
}

/**
 * A dismissal cannot be undone, so its `x` needs a pause before it, and `keyboard.ts` waits for one after it. Otherwise
 * text could dismiss a session, and so could a run of `x j x j` that marks results as seen.
 */
export function dismiss(model: Model, closed: ClosedSession): Transition {
  if (model.sequence) return refuseKey(model, `To dismiss ${closed.label}, pause and press x again.`);
  return transition(withMessage(toList(model), `Dismissed ${closed.label}.`), {kind: 'dismiss', closed});
}
