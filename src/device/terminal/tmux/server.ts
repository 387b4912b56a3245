// How setup, doctor and uninstall inspect and change the user's running tmux servers.
import fs from 'node:fs';
import path from 'node:path';
import {digest} from '../../../core/text.ts';
import {knownServers, listKnownSockets, OPTIONS, sourceTmuxConfig, tmux} from './tmux.ts';
import {run} from '../../../system/run.ts';
import {directReader} from '../../../store/reader.ts';
import {removeSegment} from './segment.ts';
import {closeSidebar} from './sidebar/toggle.ts';
import {formatBlock, type TmuxChoices} from './block.ts';

/** Why the popup cannot be set up here, or undefined when it can. */
export async function whyNoTmux(): Promise<string | undefined> {
  const {ok, stdout} = await run('tmux', ['-V']);
  if (!ok) return 'tmux is not installed.';
  return /^tmux (?:[12]\.|3\.[01]\D*$)/.test(stdout)
    ? `The popup needs tmux 3.2, and this is ${stdout}.`
    : undefined;
}

/** The socket of the server that a plain `tmux` command reaches from here; undefined when none runs. */
export async function findCurrentServer(): Promise<string | undefined> {
  const {ok, stdout} = await run('tmux', ['-u', 'display-message', '-p', '#{socket_path}']);
  return ok && stdout ? stdout : undefined;
}

/** Every running server of this user that can be found: the current one, named ones, and those the sidecar has met. */
async function findAllServers(): Promise<string[]> {
  const folder = path.join(process.env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`);
  const sockets = [
    (await findCurrentServer()) ?? [],
    directReader.list(folder).map((name) => path.join(folder, name)),
    listKnownSockets(),
  ].flat();
  const running: string[] = [];
  for (const socket of new Set(sockets.filter((file) => fs.existsSync(file))))
    if ((await tmux(socket, ['list-sessions'])).ok) running.push(socket);
  return running;
}

/** The configuration files that the current server read when it started. */
export async function listLoadedFiles(): Promise<string[]> {
  const {ok, stdout} = await run('tmux', ['-u', 'display-message', '-p', '#{config_files}']);
  return ok ? stdout.split(/,(?=\/)/) : [];
}

/** The keys of the root and prefix tables. The server must be running, or `list-keys` would start one. */
export async function listBindings(socket: string) {
  const {stdout} = await tmux(socket, ['list-keys']);
  const rows = [...stdout.matchAll(/^bind-key +(?:-r +)?-T (root|prefix) +(\S+) (.*)/gm)];
  return rows.map(([, table = '', key = '', command = '']) => ({
    table,
    key,
    /** The last word of our command: `popup`, `sidebar` or `back`. Undefined for a binding that is not ours. */
    action: /BELLBOARD_TMUX_CLIENT.*\b(popup|sidebar|back)\b/.exec(command)?.[1],
  }));
}

/** The keys that the current server uses for something that is not ours. */
export async function listUserKeys(): Promise<string[]> {
  const socket = await findCurrentServer();
  const bindings = socket ? await listBindings(socket) : [];
  return bindings.filter(({action}) => !action).map(({key}) => key);
}

/** Applies the choices to the current server, if one runs. Returns what went wrong, if anything. */
export async function applyToServer(choices: TmuxChoices): Promise<string | undefined> {
  const socket = await findCurrentServer();
  if (!socket) return undefined;
  await undoBlock(socket);
  const {ok, reason} = await sourceTmuxConfig(socket, formatBlock(choices));
  if (!ok) return `The running tmux server was not changed: ${reason}`;
  knownServers.write(digest(socket), {socket});
  return undefined;
}

/** Takes the sidebar, the keys, the segment and our options out of every running server. */
export async function removeFromServers(): Promise<void> {
  for (const socket of await findAllServers()) {
    await closeSidebar(socket);
    await undoBlock(socket);
    await tmux(socket, ['set-option', '-gu', OPTIONS.segment], ['set-option', '-gu', OPTIONS.popupHeight]);
  }
}

async function undoBlock(socket: string): Promise<void> {
  for (const {table, key, action} of await listBindings(socket))
    if (action) await tmux(socket, ['unbind-key', '-T', table, key]);
  const {stdout: focus} = await tmux(socket, ['show-options', '-gqv', OPTIONS.focusBefore]);
  const restore = ['set-option', '-g', 'focus-events', focus];
  if (focus) await tmux(socket, restore, ['set-option', '-gu', OPTIONS.focusBefore]);
  await removeSegment(socket);
}
