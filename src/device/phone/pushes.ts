// The pushes that may be showing on the phone. They are on disk, so that any process can replace or clear them.
import * as z from 'zod/mini';
import {messageOf} from '../../core/errors.ts';
import {DAY_MS} from '../../core/time.ts';
import {defineRecords} from '../../store/records.ts';
import {readNtfyAccount} from './account.ts';
import {clear, publish} from './ntfy.ts';

/** What a push with buttons says last, unless a tap gave it another outcome. */
export const BUTTONS_ENDED = 'These buttons no longer work: it was answered elsewhere, muted or ended.';

const QUIET_PRIORITY = 2;
const FORGET_AFTER_MS = 30 * DAY_MS;

/** It holds no text and no button's token. */
const pushSchema = z.object({
  /** ntfy's id for the notification. A message with the same id replaces it without a sound. */
  sequenceId: z.string(),
  server: z.string(),
  topic: z.string(),
  alertKey: z.string(),
  alertId: z.optional(z.string()),
  requestId: z.optional(z.string()),
  hasButtons: z.boolean(),
  atMs: z.number(),
});

export type ShownPush = z.infer<typeof pushSchema>;

const records = defineRecords('pushes', pushSchema);

/** Call this before publishing, so that a crash cannot leave a push that nobody knows of. */
export function rememberPush(push: ShownPush): void {
  records.write(push.sequenceId, push);
}

export function forgetPush({sequenceId}: ShownPush): void {
  records.remove(sequenceId);
}

/** Every push that may be showing. Those that could not be cleared for a month are forgotten. */
export function listPushes(): ShownPush[] {
  const pushes = [...records.readAll().values()];
  const isRecent = ({atMs}: ShownPush) => Date.now() - atMs < FORGET_AFTER_MS;
  for (const push of pushes) if (!isRecent(push)) forgetPush(push);
  return pushes.filter(isRecent);
}

interface PushOutcome {
  title?: string;
  message: string;
}

/** Replaces a push by `outcome`, which has no buttons and makes no sound. */
export async function replacePush(
  push: ShownPush,
  {title = 'bellboard', message}: PushOutcome,
): Promise<void> {
  const {server, topic, sequenceId} = push;
  const account = readNtfyAccount({server, allowHttp: true});
  await publish(account, {topic, sequence_id: sequenceId, title, message, priority: QUIET_PRIORITY});
  rememberPush({...push, hasButtons: false});
}

/** Clears a push. iOS clears nothing, so a push with buttons is first replaced by `outcome`, if one is given. */
export async function clearPush(push: ShownPush, outcome?: PushOutcome): Promise<void> {
  const {server, topic, sequenceId} = push;
  // The push itself was allowed to go to this address.
  const account = readNtfyAccount({server, allowHttp: true});
  if (push.hasButtons && outcome) await replacePush(push, outcome);
  await clear(account, topic, sequenceId);
  forgetPush(push);
}

/**
 * Clears all our pushes from the phone, whether or not a sidecar runs, except those on the topic `keptTopic`.
 * Returns a warning for the user if some could not be cleared.
 */
export async function clearAllPushes(keptTopic?: string): Promise<string | undefined> {
  const failures = new Map<string, string>();
  for (const push of listPushes()) {
    if (push.topic === keptTopic || failures.has(push.server)) continue;
    await clearPush(push, {message: BUTTONS_ENDED}).catch((error) =>
      failures.set(push.server, messageOf(error)),
    );
  }
  if (failures.size === 0) return undefined;
  return `Some pushes could not be cleared, so dismiss them on the phone. ${[...failures.values()].join(' ')}`;
}
