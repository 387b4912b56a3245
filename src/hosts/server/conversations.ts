import type {Writable} from 'node:stream';
import type {Board} from '../../core/board.ts';
import type {ConversationResult, ConversationTarget} from '../../core/conversation.ts';
import {isLocal} from '../../core/session.ts';
import {throttle} from '../../system/timing.ts';
import type {ClientMessage, ServerMessage} from '../model/protocol.ts';
import {fitConversation} from '../model/shared-conversation.ts';

/** A board shows one or two conversations at a time. */
const MAX_WATCHES = 8;

type WatchMessage = Extract<ClientMessage, {type: 'watch'}>;

export type WatchConversation = (
  target: ConversationTarget,
  turnCount: number,
  onChange: (result: ConversationResult) => void,
) => {stop(): void};

/** Sends the conversations that the client watches. `send` returns how long to pause after a message. */
export function createConversationServer(
  output: Writable,
  send: (message: ServerMessage) => number,
  watchConversation: WatchConversation,
) {
  const watches = new Map<string, {message: WatchMessage; conversationId: string | null; stop(): void}>();
  /** By watch id. Only the latest result is kept, so nothing piles up for a slow reader. */
  const unsent = new Map<string, ConversationResult>();

  const sender = throttle(() => {
    if (output.writableNeedDrain) return 0;
    let pauseMs = 0;
    for (const [id, result] of unsent)
      pauseMs += send({type: 'conversation', atMs: Date.now(), id, conversation: fitConversation(result)});
    unsent.clear();
    return pauseMs;
  });
  output.on('drain', () => sender.ask());

  function unwatch(id: string): void {
    watches.get(id)?.stop();
    watches.delete(id);
    unsent.delete(id);
  }

  function watch(board: Board, message: WatchMessage): void {
    const {id, turnCount} = message;
    unwatch(id);
    const session = board.sessions.filter(isLocal).find((each) => each.id === message.session);

    function report(result: ConversationResult): void {
      unsent.set(id, result);
      sender.ask();
    }

    if (!session) report({problem: 'The session has ended.'});
    else if (watches.size >= MAX_WATCHES)
      report({problem: `A stream can watch at most ${MAX_WATCHES} conversations at a time.`});
    else {
      const watcher = watchConversation(session, turnCount, report);
      watches.set(id, {message, conversationId: session.conversationId, stop: () => watcher.stop()});
    }
  }

  /** Call this with every new board. A watch follows its session into a new conversation, and ends with the session. */
  function update(board: Board): void {
    for (const {message, conversationId} of watches.values()) {
      const session = board.sessions.find(({id}) => id === message.session);
      if (session?.conversationId !== conversationId) watch(board, message);
    }
  }

  function stop(): void {
    for (const id of watches.keys()) unwatch(id);
    sender.cancel();
  }

  return {watch, unwatch, update, stop};
}
