import type {Board} from '../../core/board.ts';
import type {ConversationResult} from '../../core/conversation.ts';
import type {ReadableLine} from '../../alerts/model/log-lines.ts';
import type {SentReply} from '../drafts.ts';
import type {
  ConversationLayout,
  KeyPress,
  LoadedReport,
  Model,
  MouseInput,
  Size,
  UsageLayout,
} from '../model.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';
import {receiveConversation, requestConversation} from './conversation.ts';
import {endSequence, paste, pauseTimer, pressKey} from './keyboard.ts';
import {useMouse} from './mouse.ts';
import {reconcile} from './reconcile.ts';
import {holdOrder, orderTimer, receiveBoard, releaseOrder} from './row-order.ts';
import {
  addSentReply,
  followSentReplies,
  giveUpOnReply,
  quitAfterReceipts,
  replyTimers,
} from './sent-replies.ts';
import {withMessage, type Transition, transition, type Timer} from './transition.ts';
import {receiveReport, requestReport} from './usage.ts';

export type BoardEvent =
  | {kind: 'key'; key: KeyPress}
  | {kind: 'mouse'; mouse: MouseInput}
  | {kind: 'paste'; text: string}
  | {kind: 'board'; board: Board; beacon: string}
  | {kind: 'replySent'; sent: SentReply}
  | {kind: 'resize'; size: Size}
  | {kind: 'current'; id: string | null}
  | {kind: 'log'; entries: ReadableLine[]}
  | {kind: 'message'; text: string; role: ColorRole}
  | {kind: 'inkLoaded'; usageLayout: UsageLayout; conversationLayout: ConversationLayout}
  | {kind: 'conversation'; key: string; result: ConversationResult}
  | {kind: 'report'; loaded: LoadedReport}
  | {kind: 'elapsed'; timerId: string}
  // `returned`: the user could not see the board until now, as after Ctrl-Z.
  | {kind: 'tick' | 'returned' | 'quit'};

export function initialModel(
  start: Pick<Model, 'mode' | 'board' | 'beacon' | 'size' | 'nowMs' | 'home'> &
    Partial<Pick<Model, 'grouping'>>,
): Model {
  const model: Model = {
    ...start,
    view: {name: 'list'},
    filter: '',
    replyField: null,
    textCursor: Infinity,
    erasedText: '',
    drafts: [],
    sentReplies: [],
    isQuitting: false,
    conversationChangedAtMs: -Infinity,
    grouping: start.grouping ?? 'urgency',
    selectedId: null,
    currentId: null,
    requestId: null,
    top: 0,
    scroll: 0,
    shownLines: null,
    message: null,
    sequence: null,
    lastClick: null,
    keyCount: 0,
    touchedAtMs: -Infinity,
    sortedSessions: null,
    visible: null,
    isReplacement: false,
    closedAtMs: -Infinity,
    rowCommands: [],
    elapsedTimers: [],
    returnCount: 0,
    answeredIds: [],
    stoppedRequestId: null,
    isAdvancing: false,
    usageLayout: null,
    loadedReport: null,
    isLoadingReport: false,
    conversationLayout: null,
    conversation: null,
  };
  return reconcile(model, model);
}

/** All of the board's logic, as a pure function. */
export function update(before: Model, event: BoardEvent, nowMs: number): Transition {
  if (before.isQuitting && event.kind === 'key' && event.key.name === 'ctrl-c')
    return transition(before, {kind: 'quit'});
  const {model, effects} = quitAfterReceipts(handle({...before, nowMs}, event));
  const next = requestReport(reconcile(model, before, event.kind === 'key' ? event.key : undefined));
  const watched = requestConversation(next.model);
  return transition(watched.model, ...effects, ...next.effects, ...watched.effects);
}

/** The waits that a key starts. */
export function keyTimers(model: Model): Timer[] {
  return [pauseTimer(model), orderTimer(model), ...replyTimers(model)].filter((timer) => timer !== undefined);
}

function handle(model: Model, event: BoardEvent): Transition {
  switch (event.kind) {
    case 'key':
      return pressKey(noteInput(model), event.key);
    case 'mouse':
      // A hand can brush the touchpad while it types.
      return model.sequence?.isLocked ? transition(model) : useMouse(noteInput(model), event.mouse);
    case 'paste':
      return paste(noteInput(model), event.text);
    case 'board':
      return {
        model: followSentReplies({...receiveBoard(model, event.board), beacon: event.beacon}),
        effects: model.view.name === 'log' ? [{kind: 'readLog'}] : [],
      };
    case 'replySent':
      return transition(addSentReply(model, event.sent));
    case 'quit':
      return transition(model, {kind: 'quit'});
    case 'current':
      return transition({...model, currentId: event.id});
    case 'resize':
      return transition({...model, size: event.size});
    case 'log':
      if (model.view.name !== 'log') return transition(model);
      return transition({...model, view: {name: 'log', entries: event.entries}});
    case 'message':
      return transition(withMessage(model, event.text, event.role));
    case 'inkLoaded':
      return transition({
        ...model,
        usageLayout: event.usageLayout,
        conversationLayout: event.conversationLayout,
      });
    case 'conversation':
      return transition(receiveConversation(model, event.key, event.result));
    case 'report':
      return transition(receiveReport(model, event.loaded));
    case 'elapsed':
      if (event.timerId === pauseTimer(model)?.id) return endSequence(model);
      if (event.timerId === orderTimer(model)?.id) return transition(releaseOrder(model));
      return transition(
        giveUpOnReply(model, event.timerId) ?? {
          ...model,
          elapsedTimers: [...model.elapsedTimers, event.timerId],
        },
      );
    case 'returned':
      return transition({...model, returnCount: model.returnCount + 1});
    case 'tick':
      return transition(model);
  }
}

function noteInput(model: Model): Model {
  const keyCount = model.keyCount + 1;
  return holdOrder({
    ...model,
    keyCount,
    message: null,
    touchedAtMs: model.nowMs,
    isAdvancing: false,
    isQuitting: false,
  });
}
