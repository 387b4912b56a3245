// Keeps the rows from being sorted again while the user moves among them.
import type {Board} from '../../core/board.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {Model} from '../model.ts';
import type {Timer} from './transition.ts';

const HOLD_MS = 3 * SECOND_MS;

export function holdOrder(model: Model): Model {
  return {...model, sortedSessions: model.sortedSessions ?? model.board.sessions};
}

/** Takes a new board. While the order is held, the rows keep their places and new ones go last. */
export function receiveBoard(model: Model, board: Board): Model {
  if (!model.sortedSessions) return {...model, board};
  const indexes = new Map(model.board.sessions.map(({id}, index) => [id, index]));
  const findIndex = ({id}: {id: string}) => indexes.get(id) ?? indexes.size;
  const sessions = board.sessions.toSorted((a, b) => findIndex(a) - findIndex(b));
  return {...model, board: {...board, sessions}, sortedSessions: board.sessions};
}

/** The wait after the last key, at whose end the rows are sorted again. */
export function orderTimer({sortedSessions, keyCount}: Model): Timer | undefined {
  return sortedSessions ? {id: `order:${keyCount}`, ms: HOLD_MS} : undefined;
}

export function releaseOrder(model: Model): Model {
  const {board, sortedSessions} = model;
  return {...model, board: {...board, sessions: sortedSessions ?? board.sessions}, sortedSessions: null};
}
