// The rules for the stored list of closed sessions.
import type {ClosedSession, EndedRun, RunDetails} from '../../core/closed-session.ts';
import type {AgentSession} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS, MINUTE_MS} from '../../core/time.ts';

const KEPT_MS = 7 * DAY_MS;
const MAX_ENTRIES = 200;
/** An agent's process can end before its last hook reports a deliberate exit. */
const LATE_HOOK_MS = 3000;
/** A shutdown can take this long to end one session after another. */
const TOGETHER_MS = MINUTE_MS;

/** How the latest run of one conversation ended. */
export interface ClosedEntry {
  id: string;
  runAtMs: number;
  /** The entry is listed from this time on, and kept for seven days. */
  listedAtMs: number;
  closedAtMs: number;
  /** Null after a deliberate exit, a dismissal or a resume. The entry stays, so that the same run is not added again. */
  details: RunDetails | null;
}

export interface Clock {
  nowMs: number;
  bootedAtMs: number;
}

export function toClosedId(session: Pick<AgentSession, 'agent' | 'conversationId'>): string {
  return `closed-${session.agent}-${session.conversationId}`;
}

/** The entries for the runs that ended after what `entries` knows of their conversations. */
export function toNewEntries(entries: ClosedEntry[], runs: EndedRun[], clock: Clock): ClosedEntry[] {
  const {nowMs, bootedAtMs} = clock;
  // Nothing records when the machine went down. The last sign of life before the boot is the best estimate.
  const times = [...entries.map(({closedAtMs}) => closedAtMs), ...runs.map(({aliveAtMs}) => aliveAtMs)];
  const wentDownAtMs = Math.max(...times.filter((atMs) => atMs < bootedAtMs));
  return runs
    .filter((run) => !entries.some(({id, runAtMs}) => id === toClosedId(run) && runAtMs >= run.runAtMs))
    .map((run) => {
      const isBeforeBoot = run.aliveAtMs < bootedAtMs;
      // A row that is on the board must not vanish for a moment because more was learned about its end.
      const isListed = entries.some(
        (entry) => entry.id === toClosedId(run) && entry.details && !isWaiting(entry, nowMs),
      );
      return {
        id: toClosedId(run),
        runAtMs: run.runAtMs,
        listedAtMs: nowMs + (run.ending === 'unknown' && !isBeforeBoot && !isListed ? LATE_HOOK_MS : 0),
        closedAtMs: isBeforeBoot ? wentDownAtMs : nowMs,
        details: run.ending === 'exit' ? null : (run.describe() ?? null),
      };
    });
}

/** Keeps the latest run of each conversation, and drops what has expired. The most recently closed comes first. */
export function mergeEntries(entries: ClosedEntry[], added: ClosedEntry[], nowMs: number): ClosedEntry[] {
  const byId = new Map<string, ClosedEntry>();
  for (const entry of [...entries, ...added])
    if (entry.runAtMs > (byId.get(entry.id)?.runAtMs ?? -Infinity)) byId.set(entry.id, entry);
  return [...byId.values()]
    .filter((entry) => nowMs < expiresAtMs(entry))
    .sort((a, b) => Number(!a.details) - Number(!b.details) || b.closedAtMs - a.closedAtMs)
    .slice(0, MAX_ENTRIES);
}

export function expiresAtMs({listedAtMs}: ClosedEntry): number {
  return listedAtMs + KEPT_MS;
}

export function withoutTitle(entry: ClosedEntry): ClosedEntry {
  return entry.details ? {...entry, details: {...entry.details, title: null}} : entry;
}

/** Whether the entry waits for a hook that may still report a deliberate exit. */
export function isWaiting({listedAtMs}: ClosedEntry, nowMs: number): boolean {
  // A longer wait means that the clock was set back.
  return nowMs < listedAtMs && listedAtMs - nowMs <= LATE_HOOK_MS;
}

export function toClosedSessions(entries: ClosedEntry[]): ClosedSession[] {
  return entries.flatMap(({id, closedAtMs, details}) => {
    if (!details) return [];
    const {agent, conversationId, configDir, cwd, title, state} = details;
    const project = cleanLine(cwd.split(/[\\/]/).at(-1) || cwd, 100) || 'session';
    const label = title ? `${project} · ${cleanLine(title, 60)}` : project;
    return {id, host: null, agent, conversationId, configDir, cwd, project, label, title, state, closedAtMs};
  });
}

/** The sessions that closed together most recently. `closed` has the most recently closed first. */
export function findLastClosedTogether(closed: ClosedSession[]): ClosedSession[] {
  const end = closed.findIndex(
    ({closedAtMs}, index) => (closed[index - 1]?.closedAtMs ?? closedAtMs) - closedAtMs > TOGETHER_MS,
  );
  return end < 0 ? closed : closed.slice(0, end);
}

/** Whether a session goes on in an agent's daemon although its terminal is gone. */
export function hasLostTerminal(session: AgentSession): boolean {
  return session.pid === null && !!session.location?.attach;
}
