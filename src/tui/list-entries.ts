// What the list holds, and in which order. `view/list.ts` draws it.
import type {Board} from '../core/board.ts';
import type {ClosedSession} from '../core/closed-session.ts';
import type {Session} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';

/** `urgency` puts the most urgent session first. `repository` is an order that no change of state alters. */
export type Grouping = 'urgency' | 'repository';

export interface Heading {
  kind: 'heading';
  name: string;
  /** The host, or the folder where two headings have the same name. */
  note: string;
}

/** A row, with the heading that it stands under. */
export type RowEntry = {id: string; heading: Heading | undefined} & (
  | {kind: 'live'; session: Session}
  | {kind: 'closed'; session: ClosedSession}
);

/** One line of the list. */
export type ListEntry = Heading | RowEntry;

export interface ListContents {
  grouping: Grouping;
  /** The running sessions that pass the filter, in the order of their rows. */
  sessions: Session[];
  closed: ClosedSession[];
  /** Every row, the closed ones last. */
  rows: RowEntry[];
  /** The rows and their headings. */
  entries: ListEntry[];
}

interface ListSource {
  board: Board;
  filter: string;
  grouping: Grouping;
}

/** The list is asked for many times in each frame, so each board keeps its latest one. */
const cache = new WeakMap<Board, {filter: string; contents: ListContents}>();

export function listContents({board, filter, grouping}: ListSource): ListContents {
  const cached = cache.get(board);
  if (cached?.filter === filter && cached.contents.grouping === grouping) return cached.contents;

  const matching = applyFilter(board.sessions, filter, describeLive);
  const closed = applyFilter(board.closed, filter, describeClosed);
  const entries = [
    ...(grouping === 'repository' ? groupByRepository(matching) : toLiveRows(matching)),
    ...toClosedSection(closed),
  ];
  const rows = entries.filter((entry) => entry.kind !== 'heading');
  const sessions = rows.filter((row) => row.kind === 'live').map(({session}) => session);
  const contents = {grouping, sessions, closed, rows, entries};
  cache.set(board, {filter, contents});
  return contents;
}

/** Keeps the items whose text has every word of the filter. Case is ignored unless the filter has a capital. */
function applyFilter<Item>(items: Item[], filter: string, describe: (item: Item) => string): Item[] {
  if (filter === '') return items;
  const words = filter.split(' ');
  const ignoresCase = filter === filter.toLowerCase();
  return items.filter((item) => {
    const text = ignoresCase ? describe(item).toLowerCase() : describe(item);
    return words.every((word) => text.includes(word));
  });
}

function describeLive(session: Session): string {
  const {label, title, branch, cwd, host, agent, state, repository, pullRequest} = session;
  const number = pullRequest && `#${pullRequest.number}`;
  return [label, title, branch, cwd, host && `@${host}`, agent, state, repository?.name, number].join(' ');
}

function describeClosed({label, title, cwd, agent, state}: ClosedSession): string {
  return [label, title, cwd, agent, state, 'closed'].join(' ');
}

function toLiveRows(sessions: Session[], heading?: Heading): RowEntry[] {
  return sessions.map((session) => ({kind: 'live', id: session.id, session, heading}));
}

function toClosedSection(closed: ClosedSession[]): ListEntry[] {
  if (closed.length === 0) return [];
  const heading: Heading = {kind: 'heading', name: 'closed', note: `(${closed.length})`};
  return [
    heading,
    ...closed.map((session): RowEntry => ({kind: 'closed', id: session.id, session, heading})),
  ];
}

/** A session outside any repository is grouped by its folder. */
function groupByRepository(sessions: Session[]): ListEntry[] {
  const groups = new Map<string, {name: string; path: string; host: string | null; sessions: Session[]}>();
  for (const session of sessions) {
    const {name, path} = session.repository ?? {name: session.project, path: session.cwd};
    // The groups are sorted by this key, so by name, and then with this machine's before those of hosts.
    const key = [name.toLowerCase(), session.host, path].join('\n');
    const group = groups.get(key) ?? {name, path, host: session.host, sessions: []};
    group.sessions.push(session);
    groups.set(key, group);
  }
  const sorted = [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
  return sorted.flatMap(({name, path, host, sessions: members}, index) => {
    const neighbours = [sorted[index - 1], sorted[index + 1]];
    const isAmbiguous = neighbours.some((other) => other?.name === name && other.host === host);
    const parents = cleanLine(path.split(/[\\/]/).slice(-3, -1).join('/'));
    const note = [host && `@${host}`, isAmbiguous && `in ${parents}`].filter(Boolean).join(' ');
    const heading: Heading = {kind: 'heading', name, note};
    return [heading, ...toLiveRows(members.sort(compareInRepository), heading)];
  });
}

/** The main checkout's sessions come before those in worktrees. */
function compareInRepository(a: Session, b: Session): number {
  const rank = ({repository}: Session) => (repository?.isWorktree ? 1 : 0);
  return rank(a) - rank(b) || a.number - b.number;
}
