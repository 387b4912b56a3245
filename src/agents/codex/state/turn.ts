import {SECOND_MS} from '../../../core/time.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {type DerivedState, hasPassed} from '../../shared/session.ts';
import type {TurnEnd, Rollout, RolloutTurn} from '../rollout/rollout.ts';
import type {Thread} from './threads.ts';

/** The daemon reports an error before the rollout gives its reason, which decides the alert. */
const REASON_DELAY_MS = SECOND_MS;

/** A thread's latest turn, from its hooks and its rollout together. */
export interface Turn {
  id: string;
  startedAtMs: number;
  end: TurnEnd | undefined;
  /** The rollout's record of this turn. */
  record: RolloutTurn | undefined;
}

/** The latest turn since the thread was opened. Each source may be ahead of the other, or be missing. */
export function findLatestTurn(thread: Thread, rollout: Rollout): Turn | undefined {
  const {events, openedAtMs} = thread;
  const written = rollout.turn && rollout.turn.startedAtMs >= openedAtMs ? rollout.turn : undefined;
  const reports = [events.prompt, events.compactStart, events.stop, events.interrupt]
    .filter((event) => event !== undefined)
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
  {events, isConnected, snapshot}: Thread,
  record: RolloutTurn | undefined,
): TurnEnd | undefined {
  const {stop, interrupt, compactStart, compactEnd} = events;
  const idle = {state: 'idle', text: '', limited: false} as const;
  if (interrupt?.turnId === id) return {...idle, atMs: interrupt.atMs};
  const endsIdle = compactStart?.turnId === id && compactStart.manual && !record?.queuedBehind;
  if (endsIdle && compactEnd && compactEnd.atMs >= compactStart.atMs) return {...idle, atMs: compactEnd.atMs};
  // Another Stop hook can send the model back to work, so ours counts only if no other source will report the end.
  const hasBetterSource = record !== undefined || (isConnected && snapshot?.status === 'active');
  if (stop?.turnId === id && !hasBetterSource)
    return {atMs: stop.atMs, state: 'done', text: stop.text, limited: false};
  return undefined;
}

/** A thread's own state, without its requests and its subagents. */
export function deriveState(thread: Thread, turn: Turn | undefined, context: ReadContext): DerivedState {
  const {status, statusAtMs = 0} = (thread.isConnected && thread.snapshot) || {};
  const name = turn?.id ?? statusAtMs;
  const derive = (state: DerivedState['state'], sinceMs: number, evidence: string): DerivedState => ({
    state,
    sinceMs,
    episode: `${state}-${name}`,
    evidence,
  });
  const source = turn?.record ? 'rollout' : 'hooks';

  // The daemon is the first source to report a new turn, and the last to report its end.
  if (status === 'active' && statusAtMs > (turn ? (turn.end?.atMs ?? Infinity) : 0))
    return derive('working', statusAtMs, "Codex's daemon");
  if (turn?.end) {
    const {state, atMs, text, limited} = turn.end;
    const filesWritten = turn.record?.isWhole ? turn.record.written.size : null;
    const prompted = turn.record?.shellCommand === undefined;
    const summary = state === 'done' ? {durationMs: atMs - turn.startedAtMs, filesWritten, prompted} : null;
    return {...derive(state, atMs, source), detail: text, limited, turn: summary};
  }
  if (status && status !== 'active' && statusAtMs > (turn?.startedAtMs ?? 0)) {
    if (status === 'idle') return derive('idle', statusAtMs, "Codex's daemon");
    if (!turn?.record || hasPassed(statusAtMs + REASON_DELAY_MS, context))
      return {...derive('error', statusAtMs, "Codex's daemon"), detail: 'An error ended the turn.'};
  }
  const openedAtMs = thread.openedAtMs || (thread.events.origin?.atMs ?? 0);
  if (!turn) return derive('idle', openedAtMs, 'no turn since it was opened');
  if (thread.isOrphaned) {
    const detail = "Codex's daemon stopped in the middle of this turn.";
    return {...derive('error', thread.snapshot?.statusAtMs ?? 0, "the daemon's process is gone"), detail};
  }

  const {compactStart, compactEnd} = thread.events;
  if (compactStart?.turnId === turn.id && compactStart.atMs > (compactEnd?.atMs ?? 0))
    return derive('compacting', compactStart.atMs, 'PreCompact hook');
  return {
    ...derive('working', turn.startedAtMs, source),
    detail: turn.record?.prompt ?? '',
    ...turn.record?.activity,
  };
}
