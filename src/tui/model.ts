import type {Board} from '../core/board.ts';
import type {Request} from '../core/request.ts';
import type {Session} from '../core/session.ts';
import type {LogEntry} from '../store/log.ts';
import type {Tone} from './theme.ts';

/** The choices made so far for one question. `cursor` may rest one past its options, on the typed answer. */
export interface Reply {
  cursor: number;
  picked: number[];
  text: string;
}

export type View =
  | {name: 'list' | 'filter' | 'open' | 'closed' | 'help' | 'usage'}
  | {name: 'log'; entries: LogEntry[]}
  | {name: 'picker'; cursor: number}
  | {name: 'message'; text: string}
  | {name: 'always'; cursor: number; picked: number[]}
  // `reply` is a question whose answer is being typed.
  | {name: 'question' | 'reply'; index: number; replies: Reply[]};

/** What the screen shows of a request. */
export interface Sight {
  /** Differs for every request, and for every step of answering it. */
  subject: string;
  /** All of it is on screen, or was scrolled to its end. */
  whole: boolean;
}

export interface Key {
  /** The character, or a name such as `enter` or `ctrl-c`. */
  name: string;
  /** What it adds to a text field. */
  text: string;
  /** On a clock that never jumps. */
  atMs: number;
  /** It arrived in one piece with other keys, as pasted text does. */
  burst: boolean;
}

export interface Size {
  width: number;
  height: number;
}

/** Everything that a frame is drawn from. */
export interface Model {
  mode: 'board' | 'popup' | 'demo';
  board: Board;
  /** The state of the USB display in a word or two; empty while it is off. */
  beacon: string;
  size: Size;
  nowMs: number;
  /** The user's home folder, which paths abbreviate. */
  home: string;
  view: View;
  filter: string;
  selectedId: string | null;
  requestId: string | null;
  /** The first row on screen. */
  top: number;
  /** The first line of a page on screen. */
  scroll: number;
  readToEnd: boolean;
  message: {text: string; tone: Tone; untilMs: number} | null;
  lastKey: Key | null;
  touchedAtMs: number;
  sight: Sight | null;
  /** Counts up whenever the screen shows more of a request than it did, or another one. */
  sightSerial: number;
  /** The sight has been on screen for long enough to be answered. */
  settled: boolean;
  /** The last request that this board answered. */
  answeredId: string | null;
  /** When a request was taken from the screen, unless a key was pressed since. */
  lostAtMs: number;
}

/** The sessions that pass the filter, which ignores case unless it has a capital. */
export function listedSessions({board, filter}: Model): Session[] {
  if (filter === '') return board.sessions;
  const words = filter.split(' ');
  const ignoresCase = filter === filter.toLowerCase();
  return board.sessions.filter(({label, title, branch, cwd, host, agent, state}) => {
    const text = [label, title, branch, cwd, host && `@${host}`, agent, state].join(' ');
    return words.every((word) => (ignoresCase ? text.toLowerCase() : text).includes(word));
  });
}

/** The session that the keys act on. */
export function selectedSession({board, selectedId}: Model): Session | undefined {
  return board.sessions.find(({id}) => id === selectedId);
}

/** The request that the keys act on. */
export function selectedRequest(model: Model): Request | undefined {
  return selectedSession(model)?.requests.find(({id}) => id === model.requestId);
}

/** True for the views that show the rows; all others fill the screen with one page. */
export function showsRows({view}: Model): boolean {
  return view.name === 'list' || view.name === 'filter';
}

/** Keeps a number within bounds. The lower bound wins. */
export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
