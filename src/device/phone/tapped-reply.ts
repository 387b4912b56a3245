import {MOVED_ON, NEW_TURN, RECEIPT_WITHIN_MS, UNCONFIRMED} from '../../approvals/model/reply-status.ts';
import {sendReply} from '../../approvals/replies.ts';
import type {Alert} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {log} from '../../store/log.ts';
import {waitUntil} from '../../system/timing.ts';
import {allowedDetail, listOfferedReplies} from './compose.ts';

/** What a push says after a tap. */
export interface TapOutcome {
  message: string;
  /** The push is not cleared, because no other push will tell the user that the tap failed. */
  staysVisible?: boolean;
}

/**
 * Sends a tapped button's reply, if the session is still at the turn that the push was about. Resolves once the reply
 * has a receipt, and never rejects.
 */
export async function sendTappedReply(
  getBoard: () => Board,
  alert: Alert,
  {label, reply: text}: {label: string; reply: string},
  isLate: boolean,
): Promise<TapOutcome> {
  const board = getBoard();
  const findSession = () => getBoard().sessions.find(({id}) => id === alert.session?.id);
  const session = findSession();

  function fail(reason: string): TapOutcome {
    log('silence', `a reply from the phone failed. ${reason}`, alert.session?.label);
    return {message: `Your reply failed. ${reason}`, staysVisible: true};
  }

  if (isLate) return fail('The push is too old.');
  if (!session) return fail('The session has ended.');
  if (session.conversationId !== alert.session?.conversationId) return fail(MOVED_ON);
  if (session.episode !== alert.session.episode) return fail(NEW_TURN);
  if (!listOfferedReplies(board.settings).includes(text)) return fail('The settings no longer offer it.');
  if (board.muted || session.muted) return fail('The session is muted.');
  try {
    const id = sendReply(session, {kind: 'text', text, episode: session.episode}, 'phone');
    const findReceipt = () =>
      findSession()?.replies.find((each) => each.id === id && each.status !== 'sending');
    await waitUntil(() => findReceipt() !== undefined, RECEIPT_WITHIN_MS);
    const receipt = findReceipt();
    if (!receipt) return fail(UNCONFIRMED);
    if (receipt.status !== 'refused') return {message: `Your reply was sent: ${label}`};
    // A reason can name a host, which a terse push must not.
    const isTerse = allowedDetail(board.settings) === 'terse';
    return fail((!isTerse && receipt.reason) || 'Look at the session before you send it again.');
  } catch (error) {
    log('fault', `phone: ${messageOf(error)}`, session.label);
    return fail('It could not be saved.');
  }
}
