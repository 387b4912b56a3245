import type {Board} from '../../core/board.ts';
import {answers} from '../../approvals/answers.ts';
import {
  EVERYTHING,
  lastJumps,
  muteFlags,
  rowNumbers,
  chosenLocations,
  seenFlags,
} from '../../store/user-flags.ts';
import type {Reader} from '../../store/reader.ts';
import type {Records} from '../../store/records.ts';
import type {Cleanup} from '../../store/stored-text.ts';

/** A session can drop out for a moment, as when its daemon restarts, and must not lose its mute over that. */
const FLAG_GRACE_MS = 60_000;
/** An answer outlives its request a little, so that a second board that answers too is told that it lost. */
const ANSWER_GRACE_MS = 5000;

type KeyedFiles = Pick<Records<unknown>, 'keys' | 'remove' | 'fileOf'>;

/** Gives a function that finds cleanups for the flags and answers whose session or request has been gone for a while. */
export function createOrphanFinder(): (board: Board, reader: Reader) => Cleanup[] {
  let orphanedAt: Map<string, number> | undefined;

  return ({sessions}, reader) => {
    const nowMs = Date.now();
    const orphans = new Map<string, number>();
    const cleanups: Cleanup[] = [];

    function sweep(records: KeyedFiles, owners: Set<string>, graceMs: number) {
      for (const key of records.keys(reader).filter((each) => !owners.has(each))) {
        const sinceMs = orphanedAt?.get(records.fileOf(key)) ?? nowMs;
        orphans.set(records.fileOf(key), sinceMs);
        if (nowMs - sinceMs >= graceMs) cleanups.push(() => records.remove(key));
        else reader.wakeAt(sinceMs + graceMs);
      }
    }

    const live = new Set([EVERYTHING, ...sessions.map(({id}) => id)]);
    for (const flags of [seenFlags, muteFlags, chosenLocations, lastJumps]) sweep(flags, live, FLAG_GRACE_MS);
    sweep(rowNumbers, new Set(sessions.map(({number}) => String(number))), FLAG_GRACE_MS);
    // An answer can hold text, so one whose request closed before this process started is removed at once.
    const open = new Set(sessions.flatMap(({requests}) => requests.map(({id}) => id)));
    sweep(answers, open, orphanedAt ? ANSWER_GRACE_MS : 0);
    orphanedAt = orphans;
    return cleanups;
  };
}
