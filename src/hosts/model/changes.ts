import type {ServerMessage} from './protocol.ts';
import type {SharedBoard} from './shared-session.ts';

type Change = Omit<Extract<ServerMessage, {type: 'change'}>, 'type' | 'atMs'>;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** What turns one board into the next, or undefined when they are alike. */
export function changeBetween(before: SharedBoard, after: SharedBoard): Change | undefined {
  const known = new Map(before.sessions.map((session) => [session.id, session]));
  const sessions = after.sessions.filter((session) => !same(session, known.get(session.id)));
  for (const {id} of after.sessions) known.delete(id);
  const isAlike =
    sessions.length + known.size === 0 &&
    before.unattended === after.unattended &&
    same(before.warnings, after.warnings);
  return isAlike ? undefined : {...after, sessions, removed: [...known.keys()]};
}

/** The board after a change. Of two sessions with one id, the later counts. */
export function applyChange(before: SharedBoard, change: Change): SharedBoard {
  const sessions = new Map([...before.sessions, ...change.sessions].map((session) => [session.id, session]));
  for (const id of change.removed) sessions.delete(id);
  return {sessions: [...sessions.values()], unattended: change.unattended, warnings: change.warnings};
}
