import type {ChannelDefinition} from '../../core/channel.ts';
import {bestEffort, messageOf, UserError} from '../../core/errors.ts';
import {health, reportHealth} from '../../store/health.ts';
import {run} from '../../system/run.ts';
import {composePush, phoneAbilities} from './compose.ts';

// The recipient and the text go in the environment, so they never run as script, and other users cannot read them.
// Unlike `system attribute`, `do shell script` reads UTF-8.
const SCRIPT = [
  String.raw`set theAddress to do shell script "printf %s \"$BELLBOARD_TO\""`,
  String.raw`set theText to do shell script "printf %s \"$BELLBOARD_TEXT\"" without altering line endings`,
  'tell application "Messages" to send theText to participant theAddress of (1st account whose service type = iMessage)',
];

/** The first call waits for the user to grant Automation. */
const TIMEOUT_MS = 30_000;

/** Hands a text to Messages, which does not say whether it arrived. */
export async function sendIMessage(recipient: string, text: string): Promise<void> {
  const args = SCRIPT.flatMap((line) => ['-e', line]);
  const env = {BELLBOARD_TO: recipient, BELLBOARD_TEXT: text};
  const {ok, missing, reason} = await run('osascript', args, {env, timeoutMs: TIMEOUT_MS});
  if (missing) throw new UserError('iMessage needs macOS. Run `bellboard config unset phone.imessage`.');
  if (!ok) {
    throw new UserError(
      `iMessage was not sent (${reason.replaceAll(recipient, '…')}). Sign in to Messages, and allow it under Privacy & Security > Automation.`,
    );
  }
}

/** Text messages through the Messages app of macOS. */
export const imessage: ChannelDefinition = {
  isEnabled: ({phone}) => phone.imessage !== '',
  abilities: (settings) => ({...phoneAbilities(settings), canWithdraw: false, canCarryButtons: false}),
  open: ({getBoard}) => ({
    async send(alert) {
      const board = getBoard();
      const {title, message} = composePush(alert, alert.request, board);
      try {
        await sendIMessage(board.settings.phone.imessage, `${title}\n${message}`);
      } catch (error) {
        bestEffort(() => reportHealth('imessage', false, messageOf(error)));
        throw error;
      }
      bestEffort(() => reportHealth('imessage', true, 'Messages took the last iMessage.'));
      return 'Messages';
    },
    async withdraw() {},
    update({settings}) {
      if (!settings.phone.imessage) health.remove('imessage');
    },
  }),
};
