import type {Alert} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import type {Request} from '../../core/request.ts';
import {type Choice, takesTaps} from '../../device/phone/compose.ts';
import {sendAnswer} from '../../store/answers.ts';
import {log} from '../../store/log.ts';
import {logFault} from '../faults.ts';

/** Sends a tapped button's answer if its request still waits for it, and gives the outcome in words for the phone. */
export function decideTap(
  board: Board,
  alert: Alert,
  pushed: Request | undefined,
  choice: Choice,
  late: boolean,
): string {
  const session = board.sessions.find(({id}) => id === alert.session?.id);
  const request = session?.requests.find(({id}) => id === pushed?.id);

  function refuse(reason: string): string {
    log('silence', `a tap on the phone decided nothing: ${reason}`, alert.session?.label);
    return `Your tap decided nothing: ${reason}.`;
  }

  if (late) return refuse('the push is too old');
  if (!session || !request || !takesTaps(request, board.settings))
    return refuse('the request no longer takes one');
  if (board.muted || session.muted) return refuse('the session is muted');
  try {
    const outcome = sendAnswer(session.label, request, choice.answer, 'phone');
    if (outcome === 'sent') return `Your answer was sent: ${choice.label}`;
    return refuse(outcome === 'lost' ? 'another answer came first' : 'the request cannot take this answer');
  } catch (error) {
    logFault('phone', error);
    return refuse('the answer could not be saved');
  }
}
