import type {Alert} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {composePush} from '../../device/phone/compose.ts';
import {sendIMessage} from '../../device/phone/imessage.ts';
import {reportHealth} from '../../store/health.ts';
import {attempt} from '../faults.ts';

/** Tells the user of each alert by iMessage. One that fails is tried every minute until it is withdrawn. */
export function createTexts(getBoard: () => Board) {
  const opens = new Map<string, {reminder: number; retry?: NodeJS.Timeout}>();

  async function deliver(alert: Alert): Promise<void> {
    const board = getBoard();
    const recipient = board.settings.phone.imessage;
    if (!recipient) return;
    const open = opens.get(alert.key);
    const request =
      alert.level === 'need' ? alert.session?.requests.find(({status}) => status !== 'sent') : undefined;
    const {title, message} = composePush(alert, request, board);
    try {
      await sendIMessage(recipient, `${title}\n${message}`);
      attempt('iMessage', () => reportHealth('imessage', true, 'Messages took the last iMessage.'));
    } catch (error) {
      attempt('iMessage', () => reportHealth('imessage', false, messageOf(error)));
      if (open && open === opens.get(alert.key)) {
        open.retry = setTimeout(() => void deliver(alert).catch(() => {}), MINUTE_MS).unref();
      }
      throw error;
    }
  }

  function withdraw(key: string): void {
    clearTimeout(opens.get(key)?.retry);
    opens.delete(key);
  }

  return {
    async send(alert: Alert): Promise<void> {
      if (opens.get(alert.key)?.reminder === alert.reminder) return;
      withdraw(alert.key);
      if (alert.level !== 'notice') opens.set(alert.key, {reminder: alert.reminder});
      await deliver(alert);
    },
    withdraw,
  };
}
