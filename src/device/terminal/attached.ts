import {SIZE_LIMITS} from '../../core/size-limits.ts';
import type {Run} from '../../system/run.ts';
import {findHerdrPane, isHerdrPaneFocused, listHerdrClients} from './herdr.ts';
import {type TerminalProcess, inspectTerminal, inspectTerminalByPid, type TerminalRef} from './process.ts';
import {type TmuxClient, type TmuxPane, listClients, findPane, findSocket} from './tmux/tmux.ts';
import {findZellijClient, findZellijPane} from './zellij.ts';

/** A multiplexer can be attached inside its own pane. */
export const MAX_NESTING = 3;

type PaneRef = Pick<TmuxPane, 'socket' | 'id' | 'serverPid'>;

/** The tmux pane of each process that was found in one, by its variables and its ancestors. */
const knownPanes = new Map<string, PaneRef>();

/** A tab through which the user can see a process: the process's own tab, or the tab of a multiplexer's client. */
export interface AttachedTerminal {
  terminal: TerminalProcess;
  /** The process's pane is the current one, in every multiplexer on the way. */
  showsPane: boolean;
  /** The outermost tmux client on the way. */
  client?: TmuxClient;
}

/** Every terminal through which the user can see this process; none inside a detached multiplexer. */
export async function listAttachedTerminals(ref: TerminalRef, cachedRun: Run): Promise<AttachedTerminal[]> {
  const terminal = await inspectTerminal(ref, cachedRun);
  return followOutwards({terminal, showsPane: true}, cachedRun, MAX_NESTING);
}

export function isOverSsh({terminal}: AttachedTerminal): boolean {
  return terminal.env.SSH_TTY !== undefined;
}

async function followOutwards(
  attached: AttachedTerminal,
  cachedRun: Run,
  depth: number,
): Promise<AttachedTerminal[]> {
  if (depth === 0) return [];
  const outer =
    (await throughHerdr(attached, cachedRun)) ??
    (await throughTmux(attached, cachedRun)) ??
    (await throughZellij(attached, cachedRun));
  if (!outer) return [attached];
  return (await Promise.all(outer.map((next) => followOutwards(next, cachedRun, depth - 1)))).flat();
}

async function throughHerdr({terminal, showsPane}: AttachedTerminal, cachedRun: Run) {
  const pane = await findHerdrPane(terminal);
  if (!pane) return undefined;
  const [clients, isFocused] = await Promise.all([
    listHerdrClients(pane, cachedRun),
    isHerdrPaneFocused(pane),
  ]);
  // Each client has a view of its own, and the server names only one focused pane.
  return clients.map((client) => ({
    terminal: client,
    showsPane: showsPane && isFocused && clients.length === 1,
  }));
}

/** A process never changes its pane, so tmux is asked once. Its window and session do change, so they are left out. */
export async function findPaneOnce(terminal: TerminalProcess, cachedRun: Run): Promise<PaneRef | undefined> {
  const {env, ancestors} = terminal;
  const key = JSON.stringify([env.TMUX, env.TMUX_PANE, ancestors]);
  const pane = knownPanes.get(key) ?? (await findPane(terminal, cachedRun));
  if (knownPanes.size > SIZE_LIMITS.sessions) knownPanes.clear();
  if (pane && ancestors.length > 0) knownPanes.set(key, pane);
  return pane;
}

async function throughTmux({terminal, showsPane}: AttachedTerminal, cachedRun: Run) {
  const pane = await findPaneOnce(terminal, cachedRun);
  // A popup has a server but no pane, and lies over whatever its client shows.
  const isPopup = !terminal.env.TMUX_PANE && terminal.tty !== null;
  const socket = isPopup ? findSocket(terminal.env) : pane?.socket;
  if (!socket) return undefined;
  const inspectClient = async (client: TmuxClient) => ({
    terminal: await inspectTerminalByPid(client.pid, cachedRun),
    showsPane: showsPane && (!pane || client.pane === pane.id),
    client,
  });
  return Promise.all((await listClients(socket, cachedRun)).map(inspectClient));
}

async function throughZellij(attached: AttachedTerminal, cachedRun: Run) {
  const pane = await findZellijPane(attached.terminal, cachedRun);
  if (!pane) return undefined;
  if (pane.focused.length === 0) return [];
  const terminal = await findZellijClient(pane, attached.terminal, cachedRun);
  if (terminal) return [{terminal, showsPane: attached.showsPane && pane.focused.includes(pane.id)}];
  // Someone is attached, but nothing says where, so all that can be reached is the pane itself.
  return [{terminal: {...attached.terminal, env: {}}, showsPane: false}];
}
