import {needsYou, type Session} from '../../core/session.ts';
import {listContents} from '../list-entries.ts';
import {clamp, listedSessions, type Model, selectedSession, showsRows, selectedIndex} from '../model.ts';
import {measurePanes, pageHeight} from '../view/geometry.ts';
import {countVisibleEntries} from '../view/list.ts';
import {findMenuCursor, withCursor} from './choosing.ts';
import {type ActionHandler, refuseKey, withView, transition} from './transition.ts';

/** Moves the selection, the menu's cursor or the page, whichever the view has. */
export function move(by: number): ActionHandler {
  return (model) => {
    if (showsRows(model)) return transition(selectBy(model, by));
    const menu = findMenuCursor(model);
    const cursor = menu && clamp(menu.cursor + by, 0, menu.count - 1);
    // At either end of a menu the key goes on to scroll, so that a long text above it can be read.
    if (cursor !== undefined && cursor !== menu?.cursor) return transition(withCursor(model, cursor));
    return transition({...model, scroll: model.scroll + by});
  };
}

/** Moves by a screenful. */
export function turnPage(direction: 1 | -1): ActionHandler {
  return (model) => {
    if (showsRows(model)) return transition(selectByPage(model, direction));
    const {view, usageLayout} = model;
    const lines =
      view.name === 'usage' ? (usageLayout?.measureUsage(model, view).pageRows ?? 0) : pageHeight(model) - 1;
    return transition({...model, scroll: model.scroll + direction * Math.max(1, lines)});
  };
}

function selectBy(model: Model, by: number): Model {
  const {rows} = listContents(model);
  return {...model, selectedId: rows[clamp(selectedIndex(model) + by, 0, rows.length - 1)]?.id ?? null};
}

/** Headings take lines too, so a screenful may hold fewer rows than lines. */
function selectByPage(model: Model, direction: 1 | -1): Model {
  const {entries} = listContents(model);
  const lines = countVisibleEntries(model, measurePanes(model).list);
  const index = entries.findIndex((entry) => entry.kind !== 'heading' && entry.id === model.selectedId);
  const passed =
    direction === 1
      ? entries.slice(index + 1, index + 1 + lines)
      : entries.slice(Math.max(0, index - lines), index);
  return selectBy(model, direction * Math.max(1, passed.filter(({kind}) => kind !== 'heading').length));
}

/** Cycles through the sessions that need the user or are unseen. From any other row, one that needs the user comes first. */
export function nextNeed(direction: 1 | -1): ActionHandler {
  const isWaiting = (session: Session) => needsYou(session) || session.unseen;
  return (model) => {
    const listed = listedSessions(model);
    const sessions = direction === 1 ? listed : listed.toReversed();
    const index = sessions.findIndex(({id}) => id === model.selectedId);
    const [current, others] = [
      sessions[index],
      [...sessions.slice(index + 1), ...sessions.slice(0, Math.max(0, index))],
    ];
    const next =
      (current && isWaiting(current) ? undefined : others.find(needsYou)) ?? others.find(isWaiting);
    return next
      ? transition({...model, selectedId: next.id})
      : refuseKey(model, 'No other session needs you.');
  };
}

/** Selects another of the session's open requests. */
export function nextRequest(direction: 1 | -1): ActionHandler {
  return (model) => {
    const requests = selectedSession(model)?.requests ?? [];
    if (requests.length < 2) return transition(model);
    const index = requests.findIndex(({id}) => id === model.requestId);
    const requestId = requests.at((index + direction) % requests.length)?.id ?? null;
    return transition({...withView(model, model.view), requestId});
  };
}
