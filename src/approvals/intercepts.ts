import * as z from 'zod/mini';
import {defineRecord} from '../store/records.ts';

/**
 * `verdicts` says, by request id, whether the hook may go on intercepting a subagent's request, which hides the agent's
 * own dialog. The hook stops on `false`, when its id is not there within a second, and when `untilMs` has passed.
 */
export const intercepts = defineRecord(
  'live/holds',
  z.object({untilMs: z.number(), verdicts: z.record(z.string(), z.boolean())}),
);

/** On macOS, Windows and WSL, a presence probe starts programs that can take seconds, so it is rarer and gets more time. */
export function hasSlowProbes(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.WSL_DISTRO_NAME);
}
