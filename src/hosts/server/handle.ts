import type {Board} from '../../core/board.ts';
import type {ClientMessage, RemoteOutcome} from '../model/protocol.ts';
import {sendAnswer} from '../../approvals/answers.ts';
import {markSeen, muteFlags} from '../../store/user-flags.ts';
import {ownSessions} from './share.ts';

/** Passes an answer to the open request that it names. */
export function takeAnswer(board: Board, order: Extract<ClientMessage, {type: 'answer'}>): RemoteOutcome {
  // It sat in a stalled connection, which its sender has given up by now.
  if (Date.now() > (order.expiresAtMs ?? Infinity)) return 'late';
  for (const {label, requests} of ownSessions(board)) {
    const request = requests.find(({id}) => id === order.request);
    if (request) return sendAnswer(label, request, order.answer, 'stream');
  }
  return 'lost';
}

/** Sets a mark on one of this machine's sessions. One that has ended, or moved on to another turn, gets none. */
export function takeMark(board: Board, order: Extract<ClientMessage, {session: string}>): void {
  const session = ownSessions(board).find(({id}) => id === order.session);
  if (!session) return;
  if (order.type === 'mute') muteFlags.write(session.id, {untilMs: order.untilMs});
  else if (order.type === 'unmute') muteFlags.remove(session.id);
  else if (order.episode === session.episode) markSeen(session, order.seen);
}
