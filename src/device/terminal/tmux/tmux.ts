import * as z from 'zod/mini';
import {type TerminalEnv, findTmuxPane} from '../../../core/terminal-location.ts';
import {defineRecords} from '../../../store/records.ts';
import {memoizePerProbe, type Run, run, type RunResult} from '../../../system/run.ts';
import type {TerminalProcess} from '../process.ts';
import {findTerminalApp} from '../apps/registry.ts';
import {isStillDetached, noteDetached, readSocketStamp} from './detached.ts';

/** A pane as one session holds it: a window that is linked into several sessions gives several. */
export interface TmuxPane {
  socket: string;
  id: string;
  window: string;
  session: string;
  pid: number;
  tty: string;
  serverPid: number;
  /** The session that a jump opened this pane for, or empty. */
  attachedTo: string;
  isSidebar: boolean;
  /** It was its window's active pane before the one that is active now. */
  wasActive: boolean;
  /** For people, such as "work:2.1". */
  name: string;
}

/** A terminal that is attached to a tmux server, and what it shows. */
export interface TmuxClient {
  socket: string;
  tty: string;
  /** Where bells and notifications for this client are written. */
  alertTty: string;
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

export const listKnownSockets = (): string[] =>
  [...knownServers.readAll().values()].map(({socket}) => socket);

const PREFIX = '@bellboard';

/** The user options that bellboard sets in a tmux server. */
export const OPTIONS = {
  /** The segment's text. Users can put this option anywhere in their status bar. */
  segment: PREFIX,
  /** The `status-right-length` that we set. Only a server where the user set the segment up has this option. */
  widenedTo: `${PREFIX}_widened_to`,
  /** The sidecar sets this to tell the key binding how tall the popup should be. */
  popupHeight: `${PREFIX}_popup_height`,
  /** The value of `focus-events` from before our block ran. */
  focusBefore: `${PREFIX}_focus_before`,
  /** On a pane that a jump opened: the id of the session that it shows. */
  attach: `${PREFIX}_attach`,
  /** On the sidebar's pane: 1. */
  sidebar: `${PREFIX}_sidebar`,
  /** While the sidebar is open: the tty of the client that it follows, and the commands to run once it is gone. */
  sidebarClient: `${PREFIX}_sidebar_client`,
  sidebarCleanup: `${PREFIX}_sidebar_cleanup`,
  /** The text and the id of the alert that has taken the place of a status line. */
  message: `${PREFIX}_message`,
  messageId: `${PREFIX}_message_id`,
};

/** The arguments that run these commands on that server, in one call. */
export function tmuxArguments(socket: string, ...commands: string[][]): string[] {
  // tmux takes a semicolon at the end of any argument as the end of the command.
  const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]);
  return ['-u', '-S', socket, ...words.slice(1)];
}

export function tmux(socket: string, ...commands: string[][]): Promise<RunResult> {
  return run('tmux', tmuxArguments(socket, ...commands));
}

/** Runs commands that hold text from a session. They go on standard input, because other users can read arguments. */
export function tmuxByStdin(socket: string, ...commands: string[][]): Promise<RunResult> {
  // On one line, the first command that fails stops the rest.
  return sourceTmuxConfig(socket, `${joinCommands(commands)}\n`);
}

/** Makes a server run text in the syntax of tmux's configuration files. */
export function sourceTmuxConfig(socket: string, text: string): Promise<RunResult> {
  return run('tmux', tmuxArguments(socket, ['source-file', '-']), {input: text});
}

/** A command in the syntax of tmux's configuration files, where nothing between single quotes is special. */
export function quoteTmux(command: string[]): string {
  return command
    .map((word) => `'${word.replace(/['\n]/g, (found) => (found === "'" ? `'"'"'` : `'"\\n"'`))}'`)
    .join(' ');
}

/** Several commands as one line of a configuration, or as one argument of another command. */
export function joinCommands(commands: string[][]): string {
  return commands.map(quoteTmux).join(' ; ');
}

/** Text that stays text where tmux expands formats and styles. */
export function tmuxText(text: string): string {
  return text.replaceAll('#', '##');
}

/** The server that an environment names. A popup has one, although it has no pane. */
export function findSocket({TMUX}: TerminalEnv): string | undefined {
  return findTmuxPane({TMUX, TMUX_PANE: '%0'})?.socket;
}

/** Every pane of a server; none when it does not answer. */
export const listPanes = memoizePerProbe(async (socket: string, cachedRun): Promise<TmuxPane[]> => {
  const format = [
    '#{pane_id} #{window_id} #{session_id} #{pane_pid} #{pane_tty} #{pid}',
    `#{${OPTIONS.attach}} #{${OPTIONS.sidebar}} #{pane_last} #S:#I.#P`,
  ].join(' ');
  const rows = (await list(socket, ['list-panes', '-a', '-F', format], cachedRun)) ?? [];
  return rows.map(([id = '', window = '', session = '', pid, tty = '', server, ...rest]) => {
    const [attachedTo = '', sidebar, last, ...name] = rest;
    const pids = {pid: Number(pid), serverPid: Number(server)};
    const flags = {isSidebar: sidebar === '1', wasActive: last === '1'};
    return {socket, id, window, session, tty, attachedTo, name: name.join(' '), ...pids, ...flags};
  });
});

/** A server's clients, the one that was used last first. */
export const listClients = memoizePerProbe(async (socket: string, cachedRun): Promise<TmuxClient[]> => {
  const format =
    '#{client_tty} #{client_pid} #{client_activity} #{client_flags} #{session_id} #{window_id} #{pane_id} #{pane_tty}';
  if (isStillDetached(socket)) return [];
  const stamp = readSocketStamp(socket);
  const rows = await list(socket, ['list-clients', '-F', format], cachedRun);
  if (rows?.length === 0 && stamp) noteDetached(socket, stamp);
  return (rows ?? [])
    .map(([tty = '', pid, activity, flags = '', session = '', window = '', pane = '', paneTty = '']) => {
      const use = {activeAtMs: Number(activity) * 1000, focused: flags.split(',').includes('focused')};
      // In control mode its tty carries tmux's protocol, and iTerm2 detaches at a stray byte. It draws the panes itself.
      const alertTty = flags.split(',').includes('control-mode') ? paneTty : tty;
      return {socket, tty, alertTty, pid: Number(pid), session, window, pane, ...use};
    })
    .filter((client) => client.tty !== '')
    .sort((a, b) => b.activeAtMs - a.activeAtMs);
});

/**
 * The pane that a process is really in. Its variables alone prove nothing: an editor started from a pane
 * passes them on to its own terminals, and a restarted server gives out the same ids again.
 */
export async function findPane(terminal: TerminalProcess, cachedRun: Run): Promise<TmuxPane | undefined> {
  const named = findTmuxPane(terminal.env);
  const pane = named && (await listPanes(named.socket, cachedRun)).find(({id}) => id === named.pane);
  if (!pane) return undefined;
  // On a terminal of its own, it is either wrapped inside the pane or in a window that the pane opened.
  const isWrapped = terminal.ancestors.some(({pid}) => pid === pane.pid) && !findTerminalApp(terminal);
  return terminal.tty === pane.tty || isWrapped || terminal.ancestors.length === 0 ? pane : undefined;
}

/** The words of each line, or undefined when tmux failed. */
async function list(socket: string, command: string[], cachedRun: Run): Promise<string[][] | undefined> {
  const {ok, stdout} = await cachedRun('tmux', tmuxArguments(socket, command));
  if (!ok) return undefined;
  return stdout ? stdout.split('\n').map((line) => line.split(' ')) : [];
}
