import * as z from 'zod/mini';
import type {Session} from '../core/session.ts';
import {defineRecords, defineRecord} from './records.ts';

// The `marks` folder keeps its name from earlier releases.

/** The key of the mute that covers every session. */
export const EVERYTHING = 'everything';

/** By session: the episode that the user has seen, or has asked to see again. */
export const seenFlags = defineRecords('marks/seen', z.object({episode: z.string(), seen: z.boolean()}));

/** By session, or `EVERYTHING`. Without an expiry it lasts until it is removed. */
export const muteFlags = defineRecords('marks/mute', z.object({untilMs: z.nullable(z.number())}));

/** By number: the session that has it. */
export const rowNumbers = defineRecords('marks/number', z.object({session: z.string()}));

/** By session: the terminal process that the user picked from its `locationChoices`. */
export const chosenLocations = defineRecords('marks/place', z.object({pid: z.number()}));

/** By session: when the user last jumped to it. */
export const lastJumps = defineRecords('marks/jump', z.object({atMs: z.number()}));

/** Marks what the session shows now as seen or unseen. Its next turn is unseen again. */
export function markSeen({id, episode}: Pick<Session, 'id' | 'episode'>, seen = true): void {
  seenFlags.write(id, {episode, seen});
}

/** When the user ran `bellboard away`. It lasts until `bellboard back`. */
export const awayFlag = defineRecord('marks/away', z.object({atMs: z.number()}));

/** The order that the user last chose for the list. Each board starts with it. */
export const listGrouping = defineRecord('marks/grouping', z.enum(['urgency', 'repository']));
