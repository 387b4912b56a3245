// A click selects a row or presses a hint's key, a double click jumps, and the wheel scrolls. No click answers or sends.
import {widthOf} from '../../core/terminal-text/width.ts';
import {findAction, type KeyAction, keyScopeOf} from '../keys.ts';
import {type Model, type MouseInput, selectedRequest, showsRows} from '../model.ts';
import type {HintSpan} from '../view/footer.ts';
import {layoutFrame} from '../view/frame.ts';
import {isTooSmall, linesAboveRows, measurePanes} from '../view/geometry.ts';
import {layoutList} from '../view/list.ts';
import {ACTIONS} from './actions.ts';
import {move} from './moving.ts';
import {refuseKey, type Transition, transition, withView} from './transition.ts';

const DOUBLE_CLICK_MS = 500;
const LINES_PER_STEP = 3;

const ANSWERS_OR_SENDS = new Set<KeyAction>(['allow', 'deny', 'always', 'confirm', 'submit', 'stop']);

const keyNamed = (name: string) => ({name, text: '', burst: false});

export function useMouse(model: Model, mouse: MouseInput): Transition {
  if (isTooSmall(model)) return transition(model);
  if (model.sequence?.pending)
    return refuseKey({...model, sequence: {...model.sequence, pending: null}}, 'Cancelled.');
  if (mouse.kind === 'wheel') return scroll(model, mouse);
  return mouse.y === model.size.height - 1 ? clickHint(model, mouse) : clickRow(model, mouse);
}

/** The line of the list that the pointer is on, or undefined when it is on the detail pane. */
function findListLine(model: Model, {x, y}: MouseInput): number | undefined {
  const {list, detail, isSideBySide} = measurePanes(model);
  // The header takes one line, and the margin one column.
  const line = y - 1 - linesAboveRows(model).length;
  const isOnDetail = detail.height > 0 && (isSideBySide ? x > list.width : line >= list.height);
  return isOnDetail ? undefined : line;
}

/** The click before this one, if the two make a double click. */
function findFirstClick({lastClick, nowMs}: Model, {y}: MouseInput): Model['lastClick'] {
  return lastClick?.y === y && nowMs - lastClick.atMs < DOUBLE_CLICK_MS ? lastClick : null;
}

function clickRow(model: Model, mouse: MouseInput): Transition {
  // The selection stays on the session that a reply is being written to.
  const line = showsRows(model) && !model.replyField ? findListLine(model, mouse) : undefined;
  if (line === undefined) return transition(model);
  // The first click may have scrolled the list, so the second one acts on the row that the first one selected.
  if (model.selectedId !== null && findFirstClick(model, mouse)?.target === model.selectedId)
    return ACTIONS.jump(withView({...model, lastClick: null}, {name: 'list'}), keyNamed('enter'));
  const id = layoutList(model, measurePanes(model).list).rowIds[line];
  if (!id) return transition(model);
  return transition({...model, selectedId: id, lastClick: {y: mouse.y, target: id, atMs: model.nowMs}});
}

function findHintKey(model: Model, x: number): string | undefined {
  let end = 0;
  const spans: HintSpan[] = layoutFrame(model).footer.at(-1) ?? [];
  return spans.find(({text}) => (end += widthOf(text)) > x)?.key;
}

function clickHint(model: Model, mouse: MouseInput): Transition {
  const key = findHintKey(model, mouse.x);
  const action = key && findAction(keyScopeOf(model), key);
  if (!key || !action) return transition(model);
  // The first half of a double click may have put another hint under the pointer.
  const first = findFirstClick(model, mouse);
  if (first && first.target !== action) return transition(model);
  // After a dismissal the next closed session is selected, and a double click must not dismiss that one too.
  if (first && action === 'seen') return transition(model);
  const isHarmless = !model.replyField && ['filter', 'picker'].includes(model.view.name);
  if (ANSWERS_OR_SENDS.has(action) && !isHarmless)
    return refuseKey(model, 'A click never answers or sends. Press the key.');
  const lastClick = {y: mouse.y, target: action, atMs: model.nowMs};
  return ACTIONS[action]({...model, lastClick, textCursor: Infinity}, keyNamed(key));
}

function scroll(model: Model, mouse: MouseInput & {kind: 'wheel'}): Transition {
  const {steps} = mouse;
  if (model.view.name === 'usage') return transition({...model, scroll: model.scroll + steps});
  if (!showsRows(model)) return transition({...model, scroll: model.scroll + steps * LINES_PER_STEP});
  if (findListLine(model, mouse) !== undefined)
    return model.replyField ? transition(model) : move(steps)(model, keyNamed('wheel'));
  // The detail pane shows the end of a conversation or the start of a request. The rest is in the opened view.
  const isTowardsRest = selectedRequest(model) ? steps > 0 && model.visible?.whole === false : steps < 0;
  if (!isTowardsRest || model.view.name !== 'list') return transition(model);
  return model.replyField
    ? transition(withView(model, {name: 'open'}))
    : ACTIONS.open(model, keyNamed('space'));
}
