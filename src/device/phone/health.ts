import {health, reportHealth} from '../../store/health.ts';

/** Records how the last call to the server went, for the board and `doctor`. */
export function reportPushes(error?: {message: string}): void {
  const text = error
    ? `The phone is unreachable: ${error.message}`
    : "The phone's server took the last message.";
  reportHealth('phone', !error, text);
}

/** Records why taps cannot arrive, or with no error, that nothing stands in their way. */
export function reportReplies(error?: {message: string}): void {
  if (error) reportHealth('phone-replies', false, `Taps on the phone cannot arrive: ${error.message}`);
  else health.remove('phone-replies');
}

/** Drops the faults of an earlier sidecar or server, which nothing would otherwise take back. */
export function forgetFaults(): void {
  for (const part of ['phone', 'phone-replies']) if (!health.read(part)?.ok) health.remove(part);
}
