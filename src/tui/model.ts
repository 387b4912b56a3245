import type {Board} from '../core/board.ts';
import type {ClosedSession} from '../core/closed-session.ts';
import type {Conversation, ConversationResult, ConversationTarget} from '../core/conversation.ts';
import type {AgentRequest} from '../core/request.ts';
import {isLocal, type Session} from '../core/session.ts';
import type {ScreenLine} from '../core/terminal-text/line.ts';
import type {ReadableLine} from '../alerts/model/log-lines.ts';
import {formatDay, startOfDay} from '../usage/model/period.ts';
import type {UsageReport} from '../usage/model/report.ts';
import type {Draft, SentReply} from './drafts.ts';
import type {KeyAction} from './keys.ts';
import {type Grouping, listContents} from './list-entries.ts';
import type {ColorRole} from '../core/terminal-text/theme.ts';
import type {BoardEffect} from './update/transition.ts';

/** The choices made so far for one question. `cursor` may be one past the last option, on the typed answer. */
export interface QuestionChoices {
  cursor: number;
  picked: number[];
  text: string;
}

export const USAGE_PAGES = ['overview', 'days', 'models', 'projects', 'sessions'] as const;

/** The periods on the number keys of the usage view. */
export const USAGE_PERIODS = [
  {name: 'today', days: 1},
  {name: '7 days', days: 7},
  {name: '30 days', days: 30},
  {name: 'all', days: Infinity},
];

export interface UsageView {
  name: 'usage';
  page: (typeof USAGE_PAGES)[number];
  days: number;
  /** How many days before today the period ends. */
  daysBack: number;
}

export interface ReportQuery {
  /** The flags of `bellboard usage` that select the period. */
  flags: string;
  /** Today's cost at the time of the query. A change means that the report is out of date. */
  todayUsd: number | null | undefined;
}

/** A usage report, or why there is none. */
export interface LoadedReport extends ReportQuery {
  report?: UsageReport;
  problem?: string;
}

/** The pure functions that lay out the usage view. They come in an event, so that the first frame need not load them. */
export interface UsageLayout {
  /** All lines above the footer. */
  layoutUsage(model: Model, view: UsageView): ScreenLine[];
  /** How many rows fit on the screen, the largest `Model.scroll`, and whether there are more rows than fit. */
  measureUsage(model: Model, view: UsageView): {pageRows: number; maxScroll: number; scrolls: boolean};
}

/** The pure functions that lay out conversations and plans. They load with Ink, since they need a Markdown parser. */
export interface ConversationLayout {
  layoutConversation(conversation: Conversation, width: number, agentName: string): ScreenLine[];
  layoutMarkdown: (text: string, width: number) => ScreenLine[];
}

/** The conversation that is being watched. */
export interface WatchedConversation {
  /** Its `conversationKey`. */
  key: string;
  turnCount: number;
  /** `turnCount` turns were asked for, and have not come yet. */
  isLoading: boolean;
  result: ConversationResult | null;
}

/** A running or a closed session. */
export type Row = Session | ClosedSession;

export type View =
  | {name: 'list' | 'filter' | 'open' | 'requestClosed' | 'help' | 'info'}
  | UsageView
  | {name: 'log'; entries: ReadableLine[]}
  | {name: 'picker'; cursor: number}
  | {name: 'message'; text: string}
  | {name: 'always'; cursor: number; picked: number[]}
  // `answer` is a question whose answer is being typed.
  | {name: 'question' | 'answer'; index: number; choices: QuestionChoices[]};

/** Where a key applies: in a view, or in the reply field, which lies over a view. */
export type KeyScope = View['name'] | 'reply';

/** What the screen shows of the selected request. */
export interface VisibleRequest {
  /** Differs for every request, and for every step of answering it. */
  id: string;
  /** Enough of the request has been on screen to allow it. */
  whole: boolean;
}

/** The lines of an opened request that have been on screen. */
export interface ShownLines {
  visibleId: string;
  /** Differs whenever the lines are numbered differently. */
  layout: string;
  /** In order, and not touching each other. The end of a range is not part of it. */
  ranges: [start: number, end: number][];
  isComplete: boolean;
}

export interface KeyPress {
  /** The character, or a name such as `enter` or `ctrl-c`. */
  name: string;
  /** What the key adds to a text field. */
  text: string;
  /** The key arrived in the same read as other keys, as pasted text does. */
  burst: boolean;
  /** An Enter that ends a short burst, as it does when a slow connection delays the last letters. */
  endsTyping?: true;
}

/** A press of the left button, or steps of the wheel, which count downwards. The top left cell is 0, 0. */
export type MouseInput = {x: number; y: number} & ({kind: 'click'} | {kind: 'wheel'; steps: number});

/** An action that is on screen, and is performed if no further key comes. */
export interface PendingAction extends Pick<Model, 'view' | 'scroll' | 'selectedId' | 'message'> {
  effects: BoardEffect[];
  /** The request that was on screen at the key press, if the action is for that request. */
  visibleId: string | null;
}

/** The keys since the last pause. */
export interface KeySequence {
  /** What was on screen before the first key. */
  start: Pick<Model, 'view' | 'selectedId' | 'requestId' | 'scroll' | 'grouping'>;
  startVisibleId: string | null;
  /** Restores the seen flags and the grouping that these keys changed, if the keys turn out to be text. */
  undo: BoardEffect[];
  /** The kind of characters so far. */
  typed: 'nothing' | 'harmless' | 'other';
  lastAction: KeyAction | undefined;
  pending: PendingAction | null;
  /** The keys looked like text, so further keys are ignored. */
  isLocked: boolean;
}

export interface Size {
  width: number;
  height: number;
}

/** Everything that a frame is drawn from. */
export interface Model {
  /** A `sidebar` shows the list alone. */
  mode: 'board' | 'popup' | 'sidebar' | 'demo';
  board: Board;
  /** The state of the USB display in a word or two. It is empty while the display is off. */
  beacon: string;
  size: Size;
  nowMs: number;
  /** The user's home folder, which paths abbreviate. */
  home: string;
  view: View;
  filter: string;
  /** The reply that is being written. Its field lies over the view, and takes all keys. */
  replyField: Draft | null;
  /** The cursor of the open text field. Infinity is the end of the text. */
  textCursor: number;
  /** The text that Ctrl-Y puts into a field. */
  erasedText: string;
  drafts: Draft[];
  sentReplies: SentReply[];
  /** The user has quit, and the board waits for a reply's receipt. */
  isQuitting: boolean;
  /** When the selected conversation last changed without a key. */
  conversationChangedAtMs: number;
  grouping: Grouping;
  /** A running or a closed session. */
  selectedId: string | null;
  /** The session that the user is in, where that is known. */
  currentId: string | null;
  requestId: string | null;
  /** The list's first row or heading on screen. */
  top: number;
  /** The first line of a page on screen. On the usage view's page of sessions, it is the selected row. */
  scroll: number;
  shownLines: ShownLines | null;
  message: {text: string; role: ColorRole; untilMs: number} | null;
  sequence: KeySequence | null;
  /** The row or the action that was clicked last, which tells a double click. */
  lastClick: {y: number; target: string; atMs: number} | null;
  keyCount: number;
  touchedAtMs: number;
  /** The rows in order of urgency, while `board` keeps the order that it had at the first key. */
  sortedSessions: Session[] | null;
  visible: VisibleRequest | null;
  /** The visible request took the place of one that closed elsewhere. */
  isReplacement: boolean;
  /** When the selected request last closed elsewhere. */
  closedAtMs: number;
  /** The `VisibleRequest.id` of each short command that stands whole in its row. */
  rowCommands: string[];
  /** The ids of the reading timers that have run out. */
  elapsedTimers: string[];
  /** How often the user has come back to the board, from another window or from Ctrl-Z. */
  returnCount: number;
  /** The latest requests that this board answered. */
  answeredIds: string[];
  /** The request that was selected when this board last sent a stop, which closes it. */
  stoppedRequestId: string | null;
  /** The last key sent an answer, so the next open request takes the selection. */
  isAdvancing: boolean;
  /** Null until the usage view's code has loaded. */
  usageLayout: UsageLayout | null;
  loadedReport: LoadedReport | null;
  isLoadingReport: boolean;
  /** Null until Ink has loaded. Until then, the screen shows only what `layoutFirstPaint` gives. */
  conversationLayout: ConversationLayout | null;
  conversation: WatchedConversation | null;
}

/** The running sessions that pass the filter, in the order of their rows. */
export function listedSessions(model: Model): Session[] {
  return listContents(model).sessions;
}

/** The closed session that the keys act on. While there is one, `selectedSession` is undefined. */
export function selectedClosed({board, selectedId}: Model): ClosedSession | undefined {
  return board.closed.find(({id}) => id === selectedId);
}

/** The session that the keys act on. */
export function selectedSession({board, selectedId}: Model): Session | undefined {
  return board.sessions.find(({id}) => id === selectedId);
}

/** The selected session, whether it is running or closed. */
export function selectedRow(model: Model): Row | undefined {
  return selectedSession(model) ?? selectedClosed(model);
}

/** Differs for every session, and changes when the session starts another conversation. */
export function conversationKey({id, conversationId}: ConversationTarget): string {
  return `${id}:${conversationId}`;
}

/** The selected session's index among the list's rows, where closed sessions follow `listedSessions`, or -1. */
export function selectedIndex(model: Model): number {
  return listContents(model).rows.findIndex(({id}) => id === model.selectedId);
}

/** The request that the keys act on. */
export function selectedRequest(model: Model): AgentRequest | undefined {
  return selectedSession(model)?.requests.find(({id}) => id === model.requestId);
}

/** The next request that takes an answer: in the selected session, or else in the rows after it, going round. */
export function findOpenRequest(model: Model): {session: Session; request: AgentRequest} | undefined {
  const sessions = listedSessions(model);
  const index = Math.max(0, selectedIndex(model));
  // The board shows an answer as sent only a moment after it was given.
  const skippedIds = model.isAdvancing ? model.answeredIds : [];
  for (const session of [...sessions.slice(index), ...sessions.slice(0, index)]) {
    const request = session.requests.find(({id, status}) => status === 'open' && !skippedIds.includes(id));
    if (request) return {session, request};
  }
  return undefined;
}

/** The first and last day of the usage view's period, and the flags that select it. All of history has no first day. */
export function reportDates({days, daysBack}: UsageView, nowMs: number) {
  const to = formatDay(startOfDay(nowMs, -daysBack));
  if (days === Infinity) return {to, flags: '--all'};
  const from = formatDay(startOfDay(nowMs, 1 - daysBack - days));
  return {from, to, flags: `--from ${from} --to ${to}`};
}

/** The result for the period that the usage view shows, once it has loaded. */
export function currentReport({view, loadedReport, nowMs}: Model): LoadedReport | undefined {
  if (view.name !== 'usage') return undefined;
  return loadedReport?.flags === reportDates(view, nowMs).flags ? loadedReport : undefined;
}

/** The live session under the usage view's cursor. */
export function selectedUsageSession(model: Model): Session | undefined {
  if (model.view.name !== 'usage' || model.view.page !== 'sessions') return undefined;
  const id = currentReport(model)?.report?.sessions[model.scroll]?.id;
  return model.board.sessions.findLast((session) => isLocal(session) && session.conversationId === id);
}

/** True for the views that show the rows; all others fill the screen with one page. */
export function showsRows({view}: Model): boolean {
  return view.name === 'list' || view.name === 'filter';
}

/** Keeps a number within bounds. The lower bound wins. */
export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
