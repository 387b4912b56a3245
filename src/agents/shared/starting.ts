import {pickTerminalEnv, createLocation} from '../../core/terminal-location.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession} from '../../core/session.ts';
import type {ForegroundProcess} from '../../system/process/index.ts';
import type {ReadContext} from '../../store/reader.ts';

/** An ordinary start takes less than this, and gets no `starting` row. */
const ORDINARY_START_MS = 4000;

/** Whether a process still runs, and has run for longer than an ordinary start takes. */
export function isOverdue({ref, startedAtMs}: ForegroundProcess, {reader, nowMs}: ReadContext): boolean {
  if (reader.liveness(ref) !== 'alive') return false;
  const dueAtMs = startedAtMs + ORDINARY_START_MS;
  if (nowMs < dueAtMs) reader.wakeAt(dueAtMs);
  return nowMs >= dueAtMs;
}

/** The row of an agent that runs in a terminal and has no session yet, as while it asks whether to trust the folder. */
export function startingRow(
  identity: Pick<AgentSession, 'id' | 'agent' | 'configDir'>,
  {ref: {pid}, env, cwd, startedAtMs}: ForegroundProcess,
): AgentSession {
  return {
    ...AGENT_SESSION_DEFAULTS,
    ...identity,
    state: 'unknown',
    process: 'starting',
    sinceMs: startedAtMs,
    episode: 'starting',
    evidence: 'the process runs, and has not opened a session',
    detail: 'Not started yet. Look at its terminal.',
    cwd,
    pid,
    location: createLocation(pickTerminalEnv(env), pid),
  };
}

/** The id of a `starting` row, for an agent whose sessions are not named after their process. */
export function startingRowId(agent: string, pid: number): string {
  return `${agent}-starting-${pid}`;
}

/**
 * Whether the arguments run one of these subcommands. A word after an option may be that option's value, so the search
 * goes on to the first word that follows no option.
 */
export function runsSubcommand(args: string[], subcommands: readonly string[]): boolean {
  const last = args.findIndex((arg, index) => !arg.startsWith('-') && !args[index - 1]?.startsWith('-'));
  return args.slice(0, last < 0 ? undefined : last + 1).some((arg) => subcommands.includes(arg));
}
