import type {Ending, Rollout, RolloutTurn} from '../rollout/rollout.ts';
import type {Thread} from './threads.ts';

/** A thread's latest turn, from its hooks and its rollout together. */
export interface Turn {
  id: string;
  startedAtMs: number;
  end: Ending | undefined;
  /** What the rollout holds on it. */
  record: RolloutTurn | undefined;
}

/** The latest turn since the thread was opened. Each source may be ahead of the other, or be missing. */
export function turnOf(thread: Thread, rollout: Rollout): Turn | undefined {
  const {facts, openedAtMs} = thread;
  const written = rollout.turn && rollout.turn.startedAtMs >= openedAtMs ? rollout.turn : undefined;
  const reports = [facts.prompt, facts.compactStart, facts.stop, facts.interrupt]
    .filter((fact) => fact !== undefined)
    .toSorted((a, b) => a.atMs - b.atMs);
  const newest = reports.at(-1);
  const id = newest && newest.atMs > (written?.startedAtMs ?? 0) ? newest.turnId : written?.id;
  if (id === undefined) return undefined;

  const record = written?.id === id ? written : undefined;
  const startedAtMs = record?.startedAtMs ?? reports.find(({turnId}) => turnId === id)?.atMs ?? 0;
  return {id, startedAtMs, end: record?.end ?? reportedEnd(id, thread, record), record};
}

function reportedEnd(
  id: string,
  {facts, isLinked, mirror}: Thread,
  record: RolloutTurn | undefined,
): Ending | undefined {
  const {stop, interrupt, compactStart, compactEnd} = facts;
  const idle = {state: 'idle', text: '', limited: false} as const;
  if (interrupt?.turnId === id) return {...idle, atMs: interrupt.atMs};
  if (
    compactStart?.turnId === id &&
    compactStart.manual &&
    compactEnd &&
    compactEnd.atMs >= compactStart.atMs
  )
    return {...idle, atMs: compactEnd.atMs};
  // Another Stop hook can send the model back to work, so ours counts only where nothing else will tell of the end.
  const hasBetterSource = record !== undefined || (isLinked && mirror?.status === 'active');
  if (stop?.turnId === id && !hasBetterSource)
    return {atMs: stop.atMs, state: 'done', text: stop.text, limited: false};
  return undefined;
}
