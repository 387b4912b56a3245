import {pickTerminalEnv, type TerminalLocation} from '../../../core/terminal-location.ts';
import type {Session} from '../../../core/session.ts';
import {shellQuote} from '../../../core/text.ts';
import type {Run} from '../../../system/run.ts';
import {outputOf} from '../../../system/cached-run.ts';
import {inspectTerminal} from '../process.ts';
import {
  ATTACH_OPTION,
  type Client,
  knownServers,
  listClients,
  listPanes,
  type Pane,
  paneOf,
  socketOf,
  tmux,
  tmuxByStdin,
  tmuxText,
} from './tmux.ts';

/** The tmux client at which the user asked this process for a jump, if any. */
export async function askingClient(ask: Run): Promise<Client | undefined> {
  const env = pickTerminalEnv(process.env);
  const socket = socketOf(env);
  if (!socket) return undefined;
  const clients = await listClients(socket, ask);
  const named = clients.find(({tty}) => tty === process.env.BELLBOARD_TMUX_CLIENT);
  if (named) return named;

  const pane = await paneOf(await inspectTerminal({env, pid: process.pid}, ask), ask);
  const candidates = env.TMUX_PANE ? clients.filter(({window}) => window === pane?.window) : clients;
  if (candidates.length < 2) return candidates[0];
  // The key that asked was the last one. tmux lists activity in whole seconds, but compares it more finely.
  const {stdout: lastUsed} = await tmux(socket, ['display-message', '-p', '#{client_tty}']);
  return candidates.find(({tty}) => tty === lastUsed) ?? candidates[0];
}

/** The client that was used last, on any server that is known. */
export async function lastUsedClient(ask: Run): Promise<Client | undefined> {
  const servers = [...knownServers.readAll().values()];
  const clients = await Promise.all(servers.map(({socket}) => listClients(socket, ask)));
  return clients.flat().sort((a, b) => b.activeAtMs - a.activeAtMs)[0];
}

/** The client that it disturbs least to show the pane on: one that is on its session already, or the last used. */
export async function nearestClient(pane: Pane, ask: Run): Promise<Client | undefined> {
  const clients = await listClients(pane.socket, ask);
  const holders = await holdersOf(pane, ask);
  return clients.find((client) => holders.some(({session}) => session === client.session)) ?? clients[0];
}

/** Shows a pane on a client of its own server. */
export async function showPane(pane: Pane, client: Client, ask: Run): Promise<void> {
  const held = (await holdersOf(pane, ask)).find(({session}) => session === client.session);
  // Switching to the session that a client is on would make iTerm2's tmux integration rebuild its windows.
  if (held) return selectPane(held);
  outputOf(await tmux(pane.socket, ['switch-client', '-c', client.tty, '-t', targetOf(pane)]));
}

/** Makes a pane the current one of its session. */
export async function selectPane(pane: Pane): Promise<void> {
  outputOf(await tmux(pane.socket, ['select-window', '-t', targetOf(pane)], ['select-pane', '-t', pane.id]));
}

/** The command that shows a pane in the terminal that runs it. */
export function attachCommand(pane: Pane): string[] {
  return ['tmux', '-S', pane.socket, 'attach-session', '-t', targetOf(pane)];
}

/** Takes a client off its own server, and attaches its terminal to the pane's. */
export async function moveClient(client: Client, pane: Pane): Promise<void> {
  const command = `exec ${attachCommand(pane).map(shellQuote).join(' ')}`;
  outputOf(await tmux(client.socket, ['detach-client', '-t', client.tty, '-E', command]));
}

/** Shows the window that runs a session's attach command, and opens it first if there is none. */
export async function openAttached(
  {id, label}: Session,
  attach: NonNullable<TerminalLocation['attach']>,
  client: Client,
  ask: Run,
): Promise<void> {
  const open = (await listPanes(client.socket, ask)).find(({attachedTo}) => attachedTo === id);
  if (open) return showPane(open, client, ask);
  const variables = Object.entries({PATH: process.env.PATH, ...attach.env}).map(
    ([name, value]) => `${name}=${value}`,
  );
  const session = `${client.session}:`;
  // Given several words, tmux runs them without a shell.
  const newWindow = [
    'new-window',
    '-t',
    session,
    '-n',
    windowName(label),
    '--',
    'env',
    ...variables,
    ...attach.command,
  ];
  outputOf(
    await tmuxByStdin(client.socket, newWindow, ['set-option', '-p', '-t', session, ATTACH_OPTION, id]),
  );
}

/** A name is expanded once now, and its styles again whenever the status bar is drawn. */
function windowName(label: string): string {
  return tmuxText(label.replace(/#+\[/g, '['));
}

function targetOf({session, window, id}: Pane): string {
  return `${session}:${window}.${id}`;
}

async function holdersOf(pane: Pane, ask: Run): Promise<Pane[]> {
  return (await listPanes(pane.socket, ask)).filter(({id}) => id === pane.id);
}
