// What every agent's source needs to build its sessions.
import type {Note} from '../../core/board.ts';
import type {AgentSession, SessionEvent} from '../../core/session.ts';
import type {ReadContext} from '../../store/reader.ts';

/** A rule, a mode or a plugin answers a request well within this time. Only then is it a need. */
export const REQUEST_DELAY_MS = 300;

/** The fields of a session that follow from its state. */
export type DerivedState = Pick<AgentSession, 'state' | 'sinceMs' | 'episode' | 'evidence'> &
  Partial<Pick<AgentSession, 'detail' | 'tool' | 'waitingFor' | 'limited' | 'continuesAtMs' | 'turn'>>;

/** A session's `events`, from the latest event of each kind, in the order of the keys. */
export function toSessionEvents(
  latest: Partial<Record<SessionEvent['kind'], {atMs: number; text?: string}>>,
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

/** Whether that time has come. If it has not, the source runs again then. */
export function hasPassed(atMs: number, {reader, nowMs}: Pick<ReadContext, 'reader' | 'nowMs'>): boolean {
  if (nowMs < atMs) reader.wakeAt(atMs);
  return nowMs >= atMs;
}

/** The folders in which the sessions of one config folder work. */
export function listWorkingFolders(sessions: AgentSession[], configDir: string): string[] {
  return [...new Set(sessions.filter((session) => session.configDir === configDir).map(({cwd}) => cwd))];
}
