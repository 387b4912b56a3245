import {
  PANE_VARIABLES,
  pickTerminalEnv,
  type TerminalEnv,
  type TerminalLocation,
} from '../../core/terminal-location.ts';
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
import {memoizePerProbe, type Run} from '../../system/run.ts';
import {findApplicationFiles, findBundleId} from './application.ts';

/** A process in a terminal of this machine: an agent, a board, or a multiplexer's client. */
export interface TerminalProcess extends TerminalRef {
  /** Such as /dev/pts/3. */
  tty: string | null;
  /** The process and its ancestors, the nearest first. Empty when they are not known, as on Windows. */
  ancestors: ProcessNode[];
  /** The file names of the program and the libraries that draw its window, where they are known. */
  applicationFiles?: string[];
}

export type AttachCommand = NonNullable<TerminalLocation['attach']>;
/** `sessionId` is set only when the pid is not known, as for Codex on Windows. */
export type TerminalRef = Pick<TerminalLocation, 'env' | 'pid'> & {sessionId?: string};

/** The session's terminal, if that is on this machine. Another host's pid and variables mean nothing here. */
export function findLocalTerminal(session: Session): TerminalRef | null {
  if (!isLocal(session) || !session.location || session.location.attach) return null;
  return session.location.pid === null ? {...session.location, sessionId: session.id} : session.location;
}

/** Each open board. `focused`: its terminal has told it that it has focus. `isOnScreen`: it is drawing that terminal. */
export function listBoardTerminals(): (TerminalRef & {focused: boolean; isOnScreen: boolean})[] {
  return [...openBoards.readAll().values()]
    .filter((board) => livenessOf(board.process) === 'alive')
    .map(({process: ref, env, focused, isHidden}) => ({
      pid: ref.pid,
      env: pickTerminalEnv(env),
      focused,
      // A board that is stopped by SIGSTOP has no chance to say so.
      isOnScreen: !isHidden && !isSuspended(ref),
    }));
}

/** The terminals of these sessions and of all open boards. */
export function listAllTerminals(sessions: Session[]): TerminalRef[] {
  return [...sessions.flatMap((session) => findLocalTerminal(session) ?? []), ...listBoardTerminals()];
}

/** Looks up the terminal device and the ancestors of a process. */
export async function inspectTerminal(ref: TerminalRef, cachedRun: Run): Promise<TerminalProcess> {
  const {env, pid, sessionId} = ref;
  const ancestors = await listAncestors(pid ?? 0, cachedRun);
  const tty = ancestors[0]?.tty ?? null;
  const applicationFiles = process.platform === 'linux' && findApplicationFiles(ancestors, cachedRun);
  if (applicationFiles) return {env: withoutPaneVariables(env), pid, tty, ancestors, applicationFiles};
  const terminal = {env, pid, sessionId, tty, ancestors};
  if (process.platform !== 'darwin' || !pid || !tty) return terminal;
  // On macOS a session that no hook has reported comes without variables, because reading them takes a `ps`.
  if (Object.keys(env).length === 0) terminal.env = await fetchTerminalEnv(pid, cachedRun);
  const bundleId =
    mayHaveInheritedBundleId(terminal) && (await findBundleId(listAppPids(terminal), cachedRun));
  if (!bundleId || bundleId === terminal.env.__CFBundleIdentifier) return terminal;
  return {...terminal, env: {...withoutPaneVariables(terminal.env), __CFBundleIdentifier: bundleId}};
}

/** A terminal with a window of its own is in no pane, even if a pane started it. */
function withoutPaneVariables(env: TerminalEnv): TerminalEnv {
  const ownEnv = {...env};
  for (const name of PANE_VARIABLES) delete ownEnv[name];
  return ownEnv;
}

/** macOS sets the bundle id only for an application that it starts itself. One that a shell starts keeps the shell's. */
function mayHaveInheritedBundleId({env, tty, ancestors}: TerminalProcess): boolean {
  const isBelowOtherTerminal = ancestors.some((ancestor) => ancestor.tty !== null && ancestor.tty !== tty);
  // These two are often started from a shell, and may outlive it.
  const mayHaveDetached = env.TERM === 'xterm-kitty' || env.TERM_PROGRAM === 'WezTerm';
  return env.__CFBundleIdentifier !== undefined && (isBelowOtherTerminal || mayHaveDetached);
}

/** Like `inspectTerminal`, for a process that no hook has described, such as a tmux client. */
export const inspectTerminalByPid = memoizePerProbe(async (pid: number, cachedRun) =>
  inspectTerminal({pid, env: await fetchTerminalEnv(pid, cachedRun)}, cachedRun),
);

/** Whether the process `pid` draws this terminal. Being an ancestor is not enough: one terminal can start another. */
export function isDrawnBy({ancestors, tty}: TerminalProcess, pid: number | null): boolean {
  const depth = ancestors.findIndex((ancestor) => ancestor.pid === pid);
  const allowed = [null, tty, ancestors[depth]?.tty];
  return depth > 0 && ancestors.slice(0, depth).every((below) => allowed.includes(below.tty));
}

/** The ancestors that may own the terminal's window, the nearest first. */
export function listAppPids(terminal: TerminalProcess): number[] {
  const outside = terminal.ancestors.filter(({tty}) => tty === null || tty !== terminal.tty);
  return outside.map(({pid}) => pid).filter((pid) => isDrawnBy(terminal, pid));
}

/** The user's oldest process in the terminal, most often the shell. The terminal lasts as long as that process. */
export function findLeader({ancestors, tty}: TerminalProcess): ProcessNode | undefined {
  // On macOS the very oldest is `login`, which is root's, and so cannot be watched.
  return ancestors.findLast(
    (ancestor) => ancestor.tty === tty && livenessOf(processRef(ancestor.pid)) === 'alive',
  );
}

/** Whether the terminal's application has no other terminal open. Only Linux can tell. */
export function isOnlyTerminal(terminal: TerminalProcess): boolean {
  const application = findLeader(terminal)?.parent;
  const ttys = application ? listChildTtys(application) : [];
  return ttys.length > 0 && ttys.every((tty) => tty === terminal.tty);
}
