import {type AgentSession, UNPROMPTED_TURN} from '../../../core/session.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {keepsError, listFamily, type OpenCodeSession, type Sessions} from './sessions.ts';
import {nameTool, summarizeCall} from './tools.ts';

/** When a background task ends, OpenCode starts the next turn within this time. The session is not done before. */
const RESTART_MS = SECOND_MS;

export interface DerivedState extends Partial<Pick<AgentSession, 'detail' | 'tool' | 'waitingFor' | 'turn'>> {
  state: 'error' | 'done' | 'working' | 'compacting' | 'background' | 'idle';
  sinceMs: number;
  retryAtMs?: number;
  /** When the state will change by the clock alone. */
  changesAtMs?: number;
}

/** The state of a session's row, leaving aside its open dialogs. Undefined when no turn was seen. */
export function deriveState(
  sessions: Sessions,
  root: OpenCodeSession,
  nowMs: number,
): DerivedState | undefined {
  const {turn, result, promptedAtMs, lastMessage} = root;
  if (turn && !keepsError(root)) {
    const {startedAtMs: sinceMs, retry, compactingSinceMs, calls} = turn;
    if (compactingSinceMs) return {state: 'compacting', sinceMs: compactingSinceMs};
    if (retry) return {state: 'working', sinceMs, detail: retry.error, retryAtMs: retry.retryAtMs};
    const call = [...calls.values()].at(-1);
    if (!call) return {state: 'working', sinceMs, detail: turn.prompt ?? ''};
    return {
      state: 'working',
      sinceMs,
      tool: nameTool(call.tool),
      detail: summarizeCall(call, root.cwd ?? ''),
    };
  }
  if (!result) return undefined;
  const {outcome, atMs: sinceMs} = result;
  if (outcome === 'error') return {state: 'error', sinceMs, detail: result.error};
  const allSubagents = listFamily(sessions, root).filter((session) => session !== root);
  if (outcome === 'interrupted') {
    // A background subagent goes on after Esc too.
    const [waitingFor] = nameRunning(allSubagents);
    const background = {state: 'background', sinceMs, turn: UNPROMPTED_TURN} as const;
    if (waitingFor) return {...background, waitingFor};
    const finished = allSubagents.filter((session) => session.result?.outcome !== 'interrupted');
    const changesAtMs = findRestart(findLastEnd(finished), sinceMs, nowMs);
    return changesAtMs ? {...background, changesAtMs} : {state: 'idle', sinceMs};
  }

  const durationMs = promptedAtMs === undefined ? null : sinceMs - promptedAtMs;
  const ended = {
    sinceMs,
    detail: lastMessage,
    turn: {durationMs, filesWritten: root.writtenFiles.size, prompted: true},
  };
  // A task from before the last prompt, such as a development server, hides no later result.
  const subagents = allSubagents.filter(
    (session) => (session.promptedAtMs ?? Infinity) >= (promptedAtMs ?? 0),
  );
  const [waitingFor] = [...nameRunning(subagents), ...root.commands.values()];
  if (waitingFor !== undefined) return {...ended, state: 'background', waitingFor};
  const taskEndedAtMs = Math.max(root.commandEndedAtMs ?? 0, findLastEnd(subagents));
  const changesAtMs = findRestart(taskEndedAtMs, sinceMs, nowMs);
  return changesAtMs ? {...ended, state: 'background', changesAtMs} : {...ended, state: 'done'};
}

function findLastEnd(subagents: OpenCodeSession[]): number {
  return Math.max(0, ...subagents.map(({result}) => result?.atMs ?? 0));
}

/** The time by which a task that outlived the turn starts the next turn, unless that time has passed. */
function findRestart(taskEndedAtMs: number, turnEndedAtMs: number, nowMs: number): number | undefined {
  const atMs = taskEndedAtMs + RESTART_MS;
  return taskEndedAtMs > turnEndedAtMs && nowMs < atMs ? atMs : undefined;
}

function nameRunning(subagents: OpenCodeSession[]): string[] {
  return subagents.filter(({turn}) => turn).map(({title}) => title || 'a subagent');
}

/** Whether the session or one of its subagents works or waits for a person. */
export function isActive(sessions: Sessions, root: OpenCodeSession): boolean {
  return (
    root.commands.size > 0 || listFamily(sessions, root).some(({turn, dialogs}) => turn ?? dialogs.size > 0)
  );
}
