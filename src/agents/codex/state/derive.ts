import type {AgentSession} from '../../../core/session.ts';
import type {Thread} from './threads.ts';
import type {Turn} from './turn.ts';

export type Verdict = Pick<AgentSession, 'state' | 'sinceMs' | 'episode' | 'evidence'> &
  Partial<Pick<AgentSession, 'detail' | 'tool' | 'limited' | 'turn' | 'waitingFor'>>;

/** What a thread is doing, leaving aside what it asks and what its subagents do. */
export function progressOf(thread: Thread, turn: Turn | undefined): Verdict {
  const {status, statusAtMs = 0} = (thread.isLinked && thread.mirror) || {};
  const name = turn?.id ?? statusAtMs;
  const verdict = (state: Verdict['state'], sinceMs: number, evidence: string): Verdict => ({
    state,
    sinceMs,
    episode: `${state}-${name}`,
    evidence,
  });
  const source = turn?.record ? 'rollout' : 'hooks';

  // The daemon is first to tell of a new turn, and last to tell of its end.
  if (status === 'active' && statusAtMs > (turn ? (turn.end?.atMs ?? Infinity) : 0))
    return verdict('working', statusAtMs, "Codex's daemon");
  if (turn?.end) {
    const {state, atMs, text, limited} = turn.end;
    const filesWritten = turn.record?.isWhole ? turn.record.written.size : null;
    const prompted = turn.record?.shellCommand === undefined;
    const summary = state === 'done' ? {durationMs: atMs - turn.startedAtMs, filesWritten, prompted} : null;
    return {...verdict(state, atMs, source), detail: text, limited, turn: summary};
  }
  if (status && status !== 'active' && statusAtMs > (turn?.startedAtMs ?? 0)) {
    if (status === 'idle') return verdict('idle', statusAtMs, "Codex's daemon");
    return {...verdict('error', statusAtMs, "Codex's daemon"), detail: 'An error ended the turn.'};
  }
  if (!turn)
    return verdict(
      'idle',
      thread.openedAtMs || (thread.facts.origin?.atMs ?? 0),
      'no turn since it was opened',
    );
  if (thread.isStranded) {
    const detail = "Codex's daemon stopped in the middle of this turn.";
    return {...verdict('error', thread.mirror?.statusAtMs ?? 0, "the daemon's process is gone"), detail};
  }

  const {compactStart, compactEnd} = thread.facts;
  if (compactStart?.turnId === turn.id && compactStart.atMs > (compactEnd?.atMs ?? 0))
    return verdict('compacting', compactStart.atMs, 'PreCompact hook');
  return {...verdict('working', turn.startedAtMs, source), ...turn.record?.activity};
}
