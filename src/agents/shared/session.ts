// Parts of an `AgentSession` and a `SourceResult` that every agent builds alike.
import type {Note} from '../../core/board.ts';
import type {AgentSession, SessionEvent} from '../../core/session.ts';

/** The fields of a session that follow from its state. */
export type DerivedState = Pick<AgentSession, 'state' | 'sinceMs' | 'episode' | 'evidence'> &
  Partial<Pick<AgentSession, 'detail' | 'tool' | 'waitingFor' | 'limited' | 'continuesAtMs' | 'turn'>>;

/** A session's `events`, from the latest event of each kind, in the order of the keys. */
export function toSessionEvents(
  latest: Record<SessionEvent['kind'], {atMs: number; text?: string} | undefined>,
): SessionEvent[] {
  return (Object.keys(latest) as SessionEvent['kind'][]).flatMap((kind) => {
    const event = latest[kind];
    return event ? {kind, atMs: event.atMs, text: event.text ?? ''} : [];
  });
}

/** The note for sessions whose agent does not have our hooks. The board offers to run `setup` beside it. */
export function createSetupNote(text: string): Note {
  return {id: 'setup', level: 'info', text};
}
