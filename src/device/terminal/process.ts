import {pickTerminalEnv, type TerminalLocation} from '../../core/terminal-location.ts';
import {type Session, isLocal} from '../../core/session.ts';
import {openBoards} from '../../store/open-boards.ts';
import {
  fetchTerminalEnv,
  isSuspended,
  listAncestors,
  listChildTtys,
  livenessOf,
  type ProcessNode,
  processRef,
} from '../../system/process/index.ts';
import type {Run} from '../../system/run.ts';
import {memoizePerProbe} from '../../system/cached-run.ts';

/** A process in a terminal of this machine: an agent, a board, or a multiplexer's client. */
export interface TerminalProcess extends TerminalRef {
  /** Such as /dev/pts/3. */
  tty: string | null;
  /** The process and its ancestors, the nearest first. Empty when they are not known, as on Windows. */
  lineage: ProcessNode[];
}

export type TerminalRef = Pick<TerminalLocation, 'env' | 'pid'>;

/** The session's terminal, if that is on this machine. Another host's pid and variables mean nothing here. */
export function findLocalTerminal({host, location: place}: Session): TerminalRef | null {
  return isLocal({host}) && place && !place.attach ? place : null;
}

/** Each open board. `focused`: its terminal has told it that it has focus. `isOnScreen`: it is drawing that terminal. */
export function listBoardTerminals(): (TerminalRef & {focused: boolean; isOnScreen: boolean})[] {
  return [...openBoards.readAll().values()]
    .filter((board) => livenessOf(board.process) === 'alive')
    .map(({process, env, focused, isHidden}) => ({
      pid: process.pid,
      env: pickTerminalEnv(env),
      focused,
      // A board that is stopped by SIGSTOP has no chance to say so.
      isOnScreen: !isHidden && !isSuspended(process),
    }));
}

/** The terminals of these sessions and of all open boards. */
export function listAllTerminals(sessions: Session[]): TerminalRef[] {
  return [...sessions.flatMap((session) => findLocalTerminal(session) ?? []), ...listBoardTerminals()];
}

/** Looks up the terminal device and the ancestors of a process. */
export async function inspectTerminal({env, pid}: TerminalRef, ask: Run): Promise<TerminalProcess> {
  const lineage = await listAncestors(pid ?? 0, ask);
  return {env, pid, tty: lineage[0]?.tty ?? null, lineage};
}

/** The seat of a process that no hook has described, such as a tmux client. */
export const inspectTerminalProcess = memoizePerProbe(async (pid: number, ask): Promise<TerminalProcess> => {
  return inspectTerminal({pid, env: await fetchTerminalEnv(pid, ask)}, ask);
});

/** Whether that process draws the seat's terminal. One whose terminal merely started it is an ancestor too. */
export function isHostedBy({lineage, tty}: TerminalProcess, pid: number | null): boolean {
  const depth = lineage.findIndex((ancestor) => ancestor.pid === pid);
  const allowed = [null, tty, lineage[depth]?.tty];
  return depth > 0 && lineage.slice(0, depth).every((below) => allowed.includes(below.tty));
}

/** The ancestors that may own the seat's window, the nearest first. */
export function hostPids(seat: TerminalProcess): number[] {
  const outside = seat.lineage.filter(({tty}) => tty === null || tty !== seat.tty);
  return outside.map(({pid}) => pid).filter((pid) => isHostedBy(seat, pid));
}

/** The user's oldest process in the seat's terminal, most often its shell: the terminal lasts as long as it does. */
export function leaderOf({lineage, tty}: TerminalProcess): ProcessNode | undefined {
  // On macOS the very oldest is `login`, which is root's, and so cannot be watched.
  return lineage.findLast(
    (ancestor) => ancestor.tty === tty && livenessOf(processRef(ancestor.pid)) === 'alive',
  );
}

/** Whether the seat's application has no other terminal open. Only Linux can tell. */
export function isOnlyTerminal(seat: TerminalProcess): boolean {
  const application = leaderOf(seat)?.parent;
  const ttys = application ? listChildTtys(application) : [];
  return ttys.length > 0 && ttys.every((tty) => tty === seat.tty);
}
