import {UserError} from '../../../core/errors.ts';
import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import type {Session} from '../../../core/session.ts';
import {shellQuote} from '../../../core/text.ts';
import {createCachedRun, requireOutput, type Run} from '../../../system/run.ts';
import {type AttachCommand, inspectTerminal} from '../process.ts';
import {findOrigin, rememberOrigin} from './origins.ts';
import {
  findPane,
  findSocket,
  listKnownSockets,
  listClients,
  listPanes,
  OPTIONS,
  tmux,
  tmuxByStdin,
  type TmuxClient,
  type TmuxPane,
  tmuxText,
} from './tmux.ts';

/** The tmux client at which the user asked this process for a jump, if any. */
export async function findOriginClient(cachedRun: Run): Promise<TmuxClient | undefined> {
  const env = pickTerminalEnv(process.env);
  const socket = findSocket(env);
  if (!socket) return undefined;
  const clients = await listClients(socket, cachedRun);
  const named = clients.find(({tty}) => tty === process.env.BELLBOARD_TMUX_CLIENT);
  if (named) return named;

  const pane = await findPane(await inspectTerminal({env, pid: process.pid}, cachedRun), cachedRun);
  const candidates = env.TMUX_PANE ? clients.filter(({window}) => window === pane?.window) : clients;
  if (candidates.length < 2) return candidates[0];
  // The key press that started the jump was the most recent one. tmux lists activity in whole seconds, but compares it more finely.
  const {stdout: lastUsed} = await tmux(socket, ['display-message', '-p', '#{client_tty}']);
  return candidates.find(({tty}) => tty === lastUsed) ?? candidates[0];
}

/** The client that was used last, on any server that is known. */
export async function findLastUsedClient(cachedRun: Run): Promise<TmuxClient | undefined> {
  const clients = await Promise.all(listKnownSockets().map((socket) => listClients(socket, cachedRun)));
  return clients.flat().sort((a, b) => b.activeAtMs - a.activeAtMs)[0];
}

/** The client where showing the pane disturbs least: a client on the pane's session, or else the one used last. */
export async function findNearestClient(pane: TmuxPane, cachedRun: Run): Promise<TmuxClient | undefined> {
  const clients = await listClients(pane.socket, cachedRun);
  const entries = await listPaneEntries(pane, cachedRun);
  return clients.find((client) => entries.some(({session}) => session === client.session)) ?? clients[0];
}

/** Shows a pane on a client of its own server. */
export async function showPane(pane: TmuxPane, client: TmuxClient, cachedRun: Run): Promise<void> {
  await rememberOrigin(client, cachedRun, pane);
  const entry = (await listPaneEntries(pane, cachedRun)).find(({session}) => session === client.session);
  // Switching to the session that a client is on would make iTerm2's tmux integration rebuild its windows.
  if (entry) return selectPane(entry);
  requireOutput(await tmux(pane.socket, ['switch-client', '-c', client.tty, '-t', formatTarget(pane)]));
}

/** Makes a pane the current one of its session. */
export async function selectPane(pane: TmuxPane): Promise<void> {
  const selectWindow = ['select-window', '-t', formatTarget(pane)];
  requireOutput(await tmux(pane.socket, selectWindow, ['select-pane', '-t', pane.id]));
}

/** The command that shows a pane in the terminal that runs it. */
export function tmuxAttachCommand(pane: TmuxPane): string[] {
  return ['tmux', '-S', pane.socket, 'attach-session', '-t', formatTarget(pane)];
}

/** Takes a client off its own server, and attaches its terminal to the pane's. */
export async function moveClient(client: TmuxClient, pane: TmuxPane, cachedRun: Run): Promise<void> {
  await rememberOrigin(client, cachedRun, pane);
  const command = `exec ${tmuxAttachCommand(pane).map(shellQuote).join(' ')}`;
  requireOutput(await tmux(client.socket, ['detach-client', '-t', client.tty, '-E', command]));
}

/** Returns a client to where it was before its last jump. This counts as a jump, so doing it again goes forward. */
export async function jumpBack(client: TmuxClient): Promise<void> {
  const cachedRun = createCachedRun();
  const pane = await findOrigin(client, cachedRun);
  if (!pane)
    throw new UserError('There is no jump to go back from, or the pane where it started has closed.');
  await (pane.socket === client.socket
    ? showPane(pane, client, cachedRun)
    : moveClient(client, pane, cachedRun));
}

/** Shows the window that runs a session's attach command, and opens it first if there is none. */
export async function openAttached(
  {id, label}: Session,
  attach: AttachCommand,
  client: TmuxClient,
  cachedRun: Run,
): Promise<void> {
  const open = (await listPanes(client.socket, cachedRun)).find(({attachedTo}) => attachedTo === id);
  if (open) return showPane(open, client, cachedRun);
  await rememberOrigin(client, cachedRun);
  const variables = Object.entries({PATH: process.env.PATH, ...attach.env}).map(
    ([name, value]) => `${name}=${value}`,
  );
  const session = `${client.session}:`;
  // Given several words, tmux runs them without a shell.
  const command = ['env', ...variables, ...attach.command];
  const newWindow = ['new-window', '-t', session, '-n', windowName(label), '--', ...command];
  const markPane = ['set-option', '-p', '-t', session, OPTIONS.attach, id];
  requireOutput(await tmuxByStdin(client.socket, newWindow, markPane));
}

/** A name is expanded once now, and its styles again whenever the status bar is drawn. */
export function windowName(label: string): string {
  return tmuxText(label.replace(/#+\[/g, '['));
}

function formatTarget({session, window, id}: TmuxPane): string {
  return `${session}:${window}.${id}`;
}

/** The pane once for each tmux session that holds its window. */
async function listPaneEntries(pane: TmuxPane, cachedRun: Run): Promise<TmuxPane[]> {
  return (await listPanes(pane.socket, cachedRun)).filter(({id}) => id === pane.id);
}
