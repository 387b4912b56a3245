import {UserError} from '../../core/errors.ts';
import {run} from '../../system/run.ts';

// Recipient and text are arguments, so neither is ever read as script.
const SCRIPT = [
  'on run argv',
  'tell application "Messages" to send (item 2 of argv) to participant (item 1 of argv) of (1st account whose service type = iMessage)',
  'end run',
];

/** The first call waits for the user to grant Automation. */
const TIMEOUT_MS = 30_000;

/** Hands a text to Messages, which does not say whether it arrived. */
export async function sendIMessage(recipient: string, text: string): Promise<void> {
  const args = [...SCRIPT.flatMap((line) => ['-e', line]), '--', recipient, text];
  const {ok, missing, reason} = await run('osascript', args, {timeoutMs: TIMEOUT_MS});
  if (missing) throw new UserError('iMessage needs macOS. Run `bellboard config unset phone.imessage`.');
  if (!ok) {
    throw new UserError(
      `iMessage was not sent (${reason.replaceAll(recipient, '…')}). Sign in to Messages, and allow it under Privacy & Security > Automation.`,
    );
  }
}
