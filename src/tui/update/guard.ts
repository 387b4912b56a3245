// A request takes an answer only once it could be read: it has been on screen for long enough.
import {SECOND_MS} from '../../core/time.ts';
import {type Model, selectedRequest} from '../model.ts';
import {selectedVisibleId, findVisibleRequest} from '../view/frame.ts';
import {commandsInRows} from '../view/list.ts';
import {fingerprint} from '../view/request.ts';
import {type Timer, refuseKey, type Transition} from './transition.ts';

/** How long a request must have been on screen before a key answers it. */
const READING_MS = 400;

/** The same for a request that replaced another, since a key may still be on its way to the one that closed. */
const REPLACED_READING_MS = SECOND_MS;

/** A request that appears this soon after another closed has replaced it. */
const REPLACES_WITHIN_MS = 2 * SECOND_MS;

/** Records which requests are on screen now. `isByKey` says that the user brought them there. */
export function trackVisible(model: Model, before: Model, isByKey: boolean): Model {
  const closedAtMs = hasClosedElsewhere(model, before) ? model.nowMs : model.closedAtMs;
  // Someone who writes a reply is not reading the requests that arrive meanwhile.
  const visible = model.replyField ? null : findVisibleRequest(model);
  const isReplacement =
    visible?.id === before.visible?.id
      ? model.isReplacement
      : !isByKey && model.nowMs - closedAtMs < REPLACES_WITHIN_MS;
  const rowCommands = model.replyField ? [] : commandsInRows(model);
  const tracked = {...model, closedAtMs, visible, isReplacement, rowCommands};
  const ids = new Set(allTimers(tracked).map(({id}) => id));
  return {...tracked, elapsedTimers: model.elapsedTimers.filter((id) => ids.has(id))};
}

function hasClosedElsewhere(model: Model, before: Model): boolean {
  const was = selectedRequest(before);
  if (model.board === before.board || was?.status !== 'open') return false;
  if (model.answeredIds.includes(was.id) || model.stoppedRequestId === was.id) return false;
  const is = model.board.sessions.flatMap(({requests}) => requests).find(({id}) => id === was.id);
  return !is || is.status === 'sent' || fingerprint(is) !== fingerprint(was);
}

/** The reading times that have not run out yet. */
export function readingTimers(model: Model): Timer[] {
  return allTimers(model).filter(({id}) => !model.elapsedTimers.includes(id));
}

/** One wait for the selected request, and one for each command that stands whole in its row. */
function allTimers(model: Model): Timer[] {
  const {visible, rowCommands, isReplacement} = model;
  const ms = isReplacement ? REPLACED_READING_MS : READING_MS;
  return [
    ...(visible ? [{id: timerId(model, 'selected', visible.id), ms}] : []),
    ...rowCommands.map((id) => ({id: timerId(model, 'row', id), ms: READING_MS})),
  ];
}

function timerId({returnCount}: Model, kind: 'selected' | 'row', visibleId: string | null): string {
  return `${kind}:${returnCount}:${visibleId}`;
}

/** Why the selected request cannot have been read yet, or undefined when it can take an answer. */
function whyUnread(model: Model): string | undefined {
  const {visible, elapsedTimers, isReplacement} = model;
  if (!visible) return 'The request is not on screen.';
  if (elapsedTimers.includes(timerId(model, 'selected', visible.id))) return undefined;
  if (isReplacement)
    return 'That request closed, and this one has only just appeared. Read it, then press the key again.';
  return elapsedTimers.includes(timerId(model, 'row', selectedVisibleId(model)))
    ? undefined
    : 'This has only just appeared. Read it, then press the key again.';
}

/** Makes the transition only if the selected request could be read. */
export function ifRead(model: Model, next: Transition): Transition {
  const reason = whyUnread(model);
  return reason ? refuseKey(model, reason) : next;
}
