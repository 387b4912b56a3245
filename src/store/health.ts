import * as z from 'zod/mini';
import {defineRecords} from './records.ts';

/**
 * By part, such as `phone` or `channel-banner`: whether its last job worked. `doctor` lists them all, and the board shows
 * each one that is not ok. A part that is switched off removes its record.
 */
export const health = defineRecords('health', z.object({ok: z.boolean(), text: z.string()}));

/** Records a part's health, if that changed. `text` names the part, and when it is not ok, the remedy. */
export function reportHealth(part: string, ok: boolean, text: string): void {
  health.writeIfChanged(part, {ok, text});
}
