import fs from 'node:fs';
import {startingRowId} from '../agents/shared/starting.ts';
import type {AgentSession} from '../core/session.ts';
import {withLock} from '../store/lock.ts';
import {rowNumbers} from '../store/user-flags.ts';
import {statePath} from '../store/paths.ts';
import {directReader, type Reader} from '../store/reader.ts';

/** Another process may find a new session first, so a number that was reserved this recently is not reused. */
const FRESH_RESERVATION_MS = 5000;

type Numbered = Pick<AgentSession, 'id' | 'agent' | 'pid' | 'locationChoices'>;

/** A number for each session, which stays with it and is the same on every board: the lowest that was free. */
export function assignNumbers(sessions: Numbered[], reader: Reader): Map<string, number> {
  const ids = sessions.map(({id}) => id);
  const numbers = readReserved(ids, reader);
  if (numbers.size === ids.length) return numbers;
  try {
    const assign = () => fillNumbers(ids, inheritNumbers(sessions, readReserved(ids, directReader)), reserve);
    return withLock(statePath('marks', 'number.lock'), assign, 500);
  } catch {
    // With a full or read-only disk, the numbers hold for this process only.
  }
  return fillNumbers(ids, numbers, () => true);
}

function readReserved(ids: string[], reader: Reader): Map<string, number> {
  const live = new Set(ids);
  const reserved = [...rowNumbers.readAll(reader)].filter(([, {session}]) => live.has(session));
  return new Map(reserved.map(([number, {session}]) => [session, Number(number)]));
}

/** A session takes over the number that its terminal had as a `starting` row. */
function inheritNumbers(sessions: Numbered[], numbers: Map<string, number>): Map<string, number> {
  for (const {id, agent, pid, locationChoices} of sessions) {
    if (numbers.has(id)) continue;
    // For a moment after a session opens, its terminal may be known only as one of several.
    const pids = [pid, ...locationChoices.map((choice) => choice.pid)].filter((each) => each !== null);
    const formerIds = pids.map((each) => startingRowId(agent, each)).filter((each) => !numbers.has(each));
    const [number] = formerIds.length > 0 ? readReserved(formerIds, directReader).values() : [];
    if (number === undefined) continue;
    rowNumbers.write(String(number), {session: id});
    numbers.set(id, number);
  }
  return numbers;
}

function fillNumbers(ids: string[], numbers: Map<string, number>, take: typeof reserve) {
  const taken = new Set(numbers.values());
  let number = 1;
  for (const id of ids.filter((each) => !numbers.has(each))) {
    while (taken.has(number) || !take(number, id)) number++;
    numbers.set(id, number++);
  }
  return numbers;
}

function reserve(number: number, session: string): boolean {
  const key = String(number);
  const reservedAtMs = fs.statSync(rowNumbers.fileOf(key), {throwIfNoEntry: false})?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - reservedAtMs) < FRESH_RESERVATION_MS) return false;
  rowNumbers.write(key, {session});
  return rowNumbers.read(key)?.session === session;
}
