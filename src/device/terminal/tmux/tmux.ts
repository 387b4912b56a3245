import * as z from 'zod/mini';
import {type TerminalEnv, findTmuxPane} from '../../../core/terminal-location.ts';
import {defineRecords} from '../../../store/records.ts';
import {type Run, run, type RunResult} from '../../../system/run.ts';
import {memoizePerProbe} from '../../../system/cached-run.ts';
import type {TerminalProcess} from '../process.ts';
import {terminalOf} from '../terminals.ts';

/** A pane as one session holds it: a window that is linked into several sessions gives several. */
export interface Pane {
  socket: string;
  id: string;
  window: string;
  session: string;
  pid: number;
  tty: string;
  serverPid: number;
  /** The session that a jump opened this pane for, or empty. */
  attachedTo: string;
  /** For people, such as "work:2.1". */
  name: string;
}

/** A terminal that is attached to a tmux server, and what it shows. */
export interface Client {
  socket: string;
  tty: string;
  /** Where a bell or a notification for it is written. */
  outlet: string;
  pid: number;
  activeAtMs: number;
  /** Always true unless the terminal reports focus to tmux. */
  focused: boolean;
  session: string;
  window: string;
  pane: string;
}

/** The servers on which a sidecar has met a session or a board. */
export const knownServers = defineRecords('tmux-servers', z.object({socket: z.string()}));

/** The option that marks a pane as opened for a session. */
export const ATTACH_OPTION = '@bellboard_attach';

/** The arguments that run these commands on that server, in one call. */
export function tmuxArguments(socket: string, ...commands: string[][]): string[] {
  // tmux takes a semicolon at the end of any argument as the end of the command.
  const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]);
  return ['-u', '-S', socket, ...words.slice(1)];
}

/** Runs commands on that server. */
export function tmux(socket: string, ...commands: string[][]): Promise<RunResult> {
  return run('tmux', tmuxArguments(socket, ...commands));
}

/** Runs commands that hold text from a session. They go on standard input, because other users can read arguments. */
export function tmuxByStdin(socket: string, ...commands: string[][]): Promise<RunResult> {
  // On one line, the first command that fails stops the rest.
  const input = `${commands.map(quoteTmux).join(' ; ')}\n`;
  return run('tmux', tmuxArguments(socket, ['source-file', '-']), {input});
}

/** A command in the syntax of tmux's configuration files, where nothing between single quotes is special. */
export function quoteTmux(command: string[]): string {
  return command
    .map((word) => `'${word.replace(/['\n]/g, (found) => (found === "'" ? `'"'"'` : `'"\\n"'`))}'`)
    .join(' ');
}

/** Text that stays text where tmux expands formats and styles. */
export function tmuxText(text: string): string {
  return text.replaceAll('#', '##');
}

/** The server that an environment names. A popup has one, although it has no pane. */
export function socketOf({TMUX}: TerminalEnv): string | undefined {
  return findTmuxPane({TMUX, TMUX_PANE: '%0'})?.socket;
}

/** Every pane of a server; none when it does not answer. */
export const listPanes = memoizePerProbe(async (socket: string, ask): Promise<Pane[]> => {
  const format = `#{pane_id} #{window_id} #{session_id} #{pane_pid} #{pane_tty} #{pid} #{${ATTACH_OPTION}} #S:#I.#P`;
  const rows = await list(socket, ['list-panes', '-a', '-F', format], ask);
  return rows.map(([id = '', window = '', session = '', pid, tty = '', server, attachedTo = '', ...name]) => {
    const pids = {pid: Number(pid), serverPid: Number(server)};
    return {socket, id, window, session, tty, attachedTo, name: name.join(' '), ...pids};
  });
});

/** A server's clients, the one that was used last first. */
export const listClients = memoizePerProbe(async (socket: string, ask): Promise<Client[]> => {
  const format =
    '#{client_tty} #{client_pid} #{client_activity} #{client_flags} #{session_id} #{window_id} #{pane_id} #{pane_tty}';
  const rows = await list(socket, ['list-clients', '-F', format], ask);
  return rows
    .map(([tty = '', pid, activity, flags = '', session = '', window = '', pane = '', paneTty = '']) => {
      const use = {activeAtMs: Number(activity) * 1000, focused: flags.split(',').includes('focused')};
      // In control mode its tty carries tmux's protocol, and iTerm2 detaches at a stray byte. It draws the panes itself.
      const outlet = flags.split(',').includes('control-mode') ? paneTty : tty;
      return {socket, tty, outlet, pid: Number(pid), session, window, pane, ...use};
    })
    .filter((client) => client.tty !== '')
    .sort((a, b) => b.activeAtMs - a.activeAtMs);
});

/**
 * The pane that a seat is really in. Its variables alone prove nothing: an editor started from a pane
 * passes them on to its own terminals, and a restarted server gives out the same ids again.
 */
export async function paneOf(seat: TerminalProcess, ask: Run): Promise<Pane | undefined> {
  const named = findTmuxPane(seat.env);
  const pane = named && (await listPanes(named.socket, ask)).find(({id}) => id === named.pane);
  if (!pane) return undefined;
  // On a terminal of its own, it is either wrapped inside the pane or in a window that the pane opened.
  const isWrapped = seat.lineage.some(({pid}) => pid === pane.pid) && !terminalOf(seat);
  return seat.tty === pane.tty || isWrapped || seat.lineage.length === 0 ? pane : undefined;
}

async function list(socket: string, command: string[], ask: Run): Promise<string[][]> {
  const {ok, stdout} = await ask('tmux', tmuxArguments(socket, command));
  return ok && stdout ? stdout.split('\n').map((line) => line.split(' ')) : [];
}
