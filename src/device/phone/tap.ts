import {sendAnswer} from '../../approvals/answers.ts';
import type {Alert} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {log} from '../../store/log.ts';
import {type ButtonChoice, takesTaps} from './compose.ts';

/**
 * Sends a tapped button's answer, if the alert's request still waits for one. `outcome` tells the user what happened.
 * `answeredId` is the request's id if it now has an answer, from this tap or from elsewhere.
 */
export function decideTap(
  board: Board,
  alert: Alert,
  choice: Extract<ButtonChoice, {answer: unknown}>,
  isLate: boolean,
) {
  const session = board.sessions.find(({id}) => id === alert.session?.id);
  const request = session?.requests.find(({id}) => id === alert.request?.id);

  function refuse(reason: string, answeredId: string | null = null) {
    log('silence', `a tap on the phone had no effect: ${reason}`, alert.session?.label);
    return {outcome: `Your tap had no effect: ${reason}.`, answeredId};
  }

  if (isLate) return refuse('the push is too old');
  if (!session || !request || !takesTaps(request, board.settings))
    return refuse('the request can no longer be answered');
  if (board.muted || session.muted) return refuse('the session is muted');
  try {
    const result = sendAnswer(session.label, request, choice.answer, 'phone');
    if (result === 'sent') return {outcome: `Your answer was sent: ${choice.label}`, answeredId: request.id};
    if (result === 'lost') return refuse('another answer came first', request.id);
    return refuse('the request cannot take this answer');
  } catch (error) {
    log('fault', `phone: ${messageOf(error)}`, session.label);
    return refuse('the answer could not be saved');
  }
}
