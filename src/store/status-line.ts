import * as z from 'zod/mini';
import {digest} from '../core/text.ts';
import {defineRecords} from './records.ts';

/** By `previousLineKey`: the status line that the user had before ours took its place. */
export const previousLines = defineRecords(
  'status-lines',
  z.object({statusLine: z.looseObject({command: z.optional(z.string())})}),
);

/** The key for one of an agent's folders. */
export const previousLineKey = (home: string): string => digest(home);

/** The shell command of the user's own status line in that folder of the agent's. */
export function previousCommand(home: string): string | undefined {
  return previousLines.read(previousLineKey(home))?.statusLine.command;
}
