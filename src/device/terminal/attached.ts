import type {Run} from '../../system/run.ts';
import {type TerminalProcess, inspectTerminal, inspectTerminalProcess, type TerminalRef} from './process.ts';
import {type Client, listClients, paneOf, socketOf} from './tmux/tmux.ts';
import {zellijClientOf, zellijPaneOf} from './zellij.ts';

/** A multiplexer can be attached inside its own pane. */
export const MAX_NESTING = 3;

/** A terminal application's tab through which the user can see a seat: its own, or a multiplexer's client. */
export interface AttachedTerminal {
  seat: TerminalProcess;
  /** The seat's pane is the current one, in every multiplexer on the way. */
  showsIt: boolean;
  /** The outermost tmux client on the way. */
  client?: Client;
}

/** Every terminal that is attached to what this spot runs in; none for a detached multiplexer. */
export async function listAttachedTerminals(spot: TerminalRef, ask: Run): Promise<AttachedTerminal[]> {
  return outwards({seat: await inspectTerminal(spot, ask), showsIt: true}, ask, MAX_NESTING);
}

/** Whether that terminal is on the other side of SSH. */
export function isRemote({seat}: AttachedTerminal): boolean {
  return seat.env.SSH_TTY !== undefined;
}

async function outwards(view: AttachedTerminal, ask: Run, depth: number): Promise<AttachedTerminal[]> {
  const outer = depth > 0 ? ((await throughTmux(view, ask)) ?? (await throughZellij(view, ask))) : [];
  if (!outer) return [view];
  return (await Promise.all(outer.map((next) => outwards(next, ask, depth - 1)))).flat();
}

async function throughTmux(
  {seat, showsIt}: AttachedTerminal,
  ask: Run,
): Promise<AttachedTerminal[] | undefined> {
  const pane = await paneOf(seat, ask);
  // A popup has a server but no pane, and lies over whatever its client shows.
  const isPopup = !seat.env.TMUX_PANE && seat.tty !== null;
  const socket = isPopup ? socketOf(seat.env) : pane?.socket;
  if (!socket) return undefined;
  const viewThrough = async (client: Client) => ({
    seat: await inspectTerminalProcess(client.pid, ask),
    showsIt: showsIt && (!pane || client.pane === pane.id),
    client,
  });
  return Promise.all((await listClients(socket, ask)).map(viewThrough));
}

async function throughZellij(view: AttachedTerminal, ask: Run): Promise<AttachedTerminal[] | undefined> {
  const pane = await zellijPaneOf(view.seat, ask);
  if (!pane) return undefined;
  if (pane.focused.length === 0) return [];
  const seat = await zellijClientOf(pane, view.seat, ask);
  if (seat) return [{seat, showsIt: view.showsIt && pane.focused.includes(pane.id)}];
  // Someone is attached, but nothing says where, so all that can be reached is the pane itself.
  return [{seat: {...view.seat, env: {}}, showsIt: false}];
}
