import {bestEffort} from '../../core/errors.ts';
import {health, reportHealth} from '../../store/health.ts';

/** Records how the last call to the server went, for the board and `doctor`. */
export function reportPushes(error?: {message: string}): void {
  const text = error
    ? `The phone is unreachable: ${error.message}`
    : "The phone's server took the last message.";
  bestEffort(() => reportHealth('phone', !error, text));
}

/** Records why taps cannot arrive. Without an error, it removes that record. */
export function reportReplies(error?: {message: string}): void {
  if (!error) return bestEffort(() => health.remove('phone-replies'));
  bestEffort(() => reportHealth('phone-replies', false, `Taps on the phone cannot arrive: ${error.message}`));
}

/** Removes the faults of an earlier sidecar or server, which nothing else would remove. */
export function forgetPhoneFaults(): void {
  for (const part of ['phone', 'phone-replies']) {
    if (!health.read(part)?.ok) bestEffort(() => health.remove(part));
  }
}
