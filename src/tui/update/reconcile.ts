import {compareUrgency, needsYou} from '../../core/session.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {listContents} from '../list-entries.ts';
import {
  clamp,
  findOpenRequest,
  type KeyPress,
  type Model,
  selectedClosed,
  selectedRequest,
  selectedSession,
  showsRows,
  type View,
  selectedIndex,
} from '../model.ts';
import {findOpenField} from '../field/current.ts';
import {countLines} from '../text/line-list.ts';
import {measurePanes, pageHeight} from '../view/geometry.ts';
import {scrollToSelection} from '../view/list.ts';
import {layoutWholePage, showsWholeConversation} from '../view/page.ts';
import {fingerprint} from '../view/request.ts';
import {findMenuCursor} from './choosing.ts';
import {followConversation} from './conversation.ts';
import {trackVisible} from './guard.ts';
import {dropStaleAction} from './keyboard.ts';
import {trackShownLines} from './paging.ts';
import {keepReplySelected, trackConversation} from './replying.ts';
import {withMessage, withView, toList} from './transition.ts';

/** The views that belong to one session or one request, and end with it. */
const BOUND_VIEWS: View['name'][] = ['open', 'message', 'always', 'question', 'answer', 'picker'];

/** Adjusts the selection, the view and the scrolling to what changed since `before`, and records what is visible. */
export function reconcile(model: Model, before: Model, key?: KeyPress): Model {
  const selected = withNextRequest(withRequest(keepReplySelected(withSession(model, before)), before));
  const scrolled = withScroll(closeStaleView(trackConversation(selected, before), before), before);
  // Keys that arrive together share one frame, so the pages between them are never drawn.
  const shown = dropStaleAction(key?.burst ? scrolled : trackShownLines(scrolled));
  const hasExpired = (shown.message?.untilMs ?? Infinity) <= shown.nowMs;
  return trackVisible(hasExpired ? {...shown, message: null} : shown, before, key !== undefined);
}

function withSession(model: Model, before: Model): Model {
  const {board, selectedId} = model;
  const {sessions, closed} = showsRows(model) ? listContents(model) : board;
  const selected = sessions.find(({id}) => id === selectedId);
  if (!selected && !closed.some(({id}) => id === selectedId))
    return {...model, selectedId: findNextSelection(model, before)?.id ?? null};
  // A closed row is often selected only because nothing else was listed.
  const first = before.board.sessions.length === 0 && model.view.name === 'list' && sessions[0];
  if (first) return {...model, selectedId: first.id};
  // On a board that nobody is using, a new need takes the selection, so that one key answers it.
  const isUnused = model.view.name === 'list' && model.nowMs - model.touchedAtMs > MINUTE_MS;
  const need = isUnused && !selected?.requests.length && sessions.filter(needsYou).sort(compareUrgency)[0];
  const staysSelected = !need || (need.requests.length === 0 && selected && needsYou(selected));
  return staysSelected ? model : {...model, selectedId: need.id};
}

/** The row that takes the selection when the selected one is gone, or when there was none. */
function findNextSelection(model: Model, before: Model): {id: string} | undefined {
  const {sessions, closed, rows} = listContents(model);
  if (before.selectedId === null || model.filter !== before.filter) {
    const isStart = model.filter === '' && model.grouping === 'repository';
    return (isStart ? sessions.toSorted(compareUrgency)[0] : undefined) ?? rows[0];
  }
  const wasClosed = selectedClosed(before);
  const resumed =
    wasClosed && sessions.find(({conversationId}) => conversationId === wasClosed.conversationId);
  // A key that was meant for a running session must not resume or dismiss a closed one.
  const last = (wasClosed || sessions.length === 0 ? sessions.length + closed.length : sessions.length) - 1;
  return resumed ?? rows[clamp(selectedIndex(before), 0, last)];
}

function withRequest(model: Model, before: Model): Model {
  const requests = selectedSession(model)?.requests ?? [];
  const current = selectedRequest(model);
  const wasJustSent =
    current?.status === 'sent' &&
    model.requestId === before.requestId &&
    selectedRequest(before)?.status !== 'sent';
  if (current && !wasJustSent) return model;
  const next = requests.find(({status}) => status !== 'sent') ?? current ?? requests[0];
  return {...model, requestId: next?.id ?? null};
}

/** After an answer, the next open request takes the selection, also if it arrives later. */
function withNextRequest(model: Model): Model {
  const next = model.isAdvancing && findOpenRequest(model);
  if (!next) return model;
  return {...model, selectedId: next.session.id, requestId: next.request.id, isAdvancing: false};
}

/** Leaves the view when its request has changed, so that another request never replaces the one being read or answered. */
function closeStaleView(model: Model, before: Model): Model {
  if (model.board === before.board || !BOUND_VIEWS.includes(model.view.name)) return model;
  const [was, is] = [selectedRequest(before), selectedRequest(model)].map(
    (each) => each && fingerprint(each),
  );
  if (model.selectedId === before.selectedId && (was === is || model.view.name === 'picker')) return model;

  // Keys meant for the text must not fall through to the board.
  if (model.view.name === 'message' || model.view.name === 'answer')
    return withView(
      {...model, erasedText: findOpenField(model)?.field.text || model.erasedText},
      {name: 'requestClosed'},
    );
  const list = toList(model);
  return was ? withMessage(list, 'That request was answered elsewhere, or withdrawn.', 'attention') : list;
}

function withScroll(model: Model, before: Model): Model {
  if (model.view.name === 'usage') {
    const maxScroll = model.scroll > 0 ? model.usageLayout?.measureUsage(model, model.view).maxScroll : 0;
    return {...model, scroll: clamp(model.scroll, 0, maxScroll ?? 0)};
  }
  if (showsRows(model)) return {...model, top: scrollToSelection(model, measurePanes(model).list)};
  const {lines, focus} = layoutWholePage(model);
  const height = pageHeight(model);
  if (showsWholeConversation(model))
    return {...model, scroll: clamp(followConversation(model, before), 0, lines.length - height)};
  const isNewOffer = model.view.name === 'always' && before.view.name !== 'always';
  const hasMoved =
    model.view.name === before.view.name && findMenuCursor(model)?.cursor !== findMenuCursor(before)?.cursor;
  const followed =
    focus && hasMoved ? Math.min(focus.start, Math.max(model.scroll, focus.end - height)) : model.scroll;
  const wanted = isNewOffer ? (focus?.start ?? 0) - 1 : followed;
  return {...model, scroll: Math.max(0, countLines(lines, wanted + height) - height)};
}
