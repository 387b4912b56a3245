import path from 'node:path';
import {pickTerminalEnv, createLocation} from '../../core/terminal-location.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession} from '../../core/session.ts';
import type {ForegroundProcess} from '../../system/process/index.ts';
import type {ReadContext} from '../../store/reader.ts';
import {hasPassed} from './session.ts';
import type {AgentInfo} from '../../core/agent-info.ts';
import type {SourceResult} from '../agent.ts';

export const NOT_STARTED = 'Not started yet. Look at its terminal.';

/** An ordinary start takes less than this, and gets no `starting` row. */
const ORDINARY_START_MS = 4000;

/** Whether a process uses this config folder, still runs, and has run for longer than an ordinary start takes. */
export function isSlowToStart(
  found: ForegroundProcess,
  info: AgentInfo,
  configDir: string,
  context: ReadContext,
): boolean {
  const {ref, env, cwd, startedAtMs} = found;
  return (
    path.resolve(cwd, env[info.configDirVariable] || `${env.HOME}/${info.defaultConfigDir}`) === configDir &&
    context.reader.liveness(ref) === 'alive' &&
    hasPassed(startedAtMs + ORDINARY_START_MS, context)
  );
}

/** Adds the row of an agent that runs in a terminal and has no session yet, as while it asks whether to trust the folder. */
export function addStartingRow(
  {sessions, processes}: SourceResult,
  identity: Pick<AgentSession, 'id' | 'agent' | 'configDir'>,
  {ref, env, cwd, startedAtMs}: ForegroundProcess,
): void {
  processes.set(identity.id, [ref]);
  sessions.push({
    ...AGENT_SESSION_DEFAULTS,
    ...identity,
    state: 'unknown',
    process: 'starting',
    sinceMs: startedAtMs,
    episode: 'starting',
    evidence: 'the process runs, and has not opened a session',
    detail: NOT_STARTED,
    cwd,
    pid: ref.pid,
    location: createLocation(pickTerminalEnv(env), ref.pid),
  });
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
