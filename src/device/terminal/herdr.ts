// herdr, a multiplexer for coding agents. Its server answers one line of JSON on a socket.
import net from 'node:net';
import {createInterface} from 'node:readline';
import * as z from 'zod/mini';
import {parseJson} from '../../core/json.ts';
import {SECOND_MS} from '../../core/time.ts';
import {fetchVariables, findTerminalCommands} from '../../system/process/index.ts';
import type {Run} from '../../system/run.ts';
import {inspectTerminalByPid, type TerminalProcess} from './process.ts';
import {lastInputMs} from './tty.ts';

const TIMEOUT_MS = 3 * SECOND_MS;
const DEFAULT_SESSION = 'default';

const processReply = z.object({result: z.object({process_info: z.object({shell_pid: z.number()})})});
const paneReply = z.object({result: z.object({pane: z.object({focused: z.boolean()})})});
const anyReply = z.object({result: z.object({})});

export interface HerdrPane {
  socket: string;
  id: string;
  session: string;
}

/** The pane that a process is really in. Its variables alone prove nothing, because a pane passes them on. */
export async function findHerdrPane({env, ancestors, tty}: TerminalProcess): Promise<HerdrPane | undefined> {
  const {HERDR_SOCKET_PATH: socket, HERDR_PANE_ID: id} = env;
  if (!socket || !id) return undefined;
  const pane = {socket, id, session: sessionOfSocket(socket)};
  const shellPid = (await request(pane, 'pane.process_info', processReply))?.result.process_info.shell_pid;
  const depth = ancestors.findIndex(({pid}) => pid === shellPid);
  // An application that has left the pane's terminal, as an editor does, shows the process in a window of its own.
  const hasLeft = tty !== null && ancestors.slice(0, depth).some((below) => below.tty === null);
  return depth >= 0 && !hasLeft ? pane : undefined;
}

export async function isHerdrPaneFocused(pane: HerdrPane): Promise<boolean> {
  return (await request(pane, 'pane.get', paneReply))?.result.pane.focused ?? false;
}

/** Selects the pane's workspace, its tab and the pane. herdr's command line can do that only for agents that it knows. */
export async function selectHerdrPane(pane: HerdrPane): Promise<boolean> {
  return (await request(pane, 'pane.focus', anyReply)) !== undefined;
}

/** The terminals that are attached to the pane's session, the one that was used last first. The server does not list them. */
export async function listHerdrClients(pane: HerdrPane, cachedRun: Run): Promise<TerminalProcess[]> {
  const clients: TerminalProcess[] = [];
  for (const {pid, args} of await findTerminalCommands('herdr', cachedRun))
    if ((await findAttachedSession(pid, args, cachedRun)) === pane.session)
      clients.push(await inspectTerminalByPid(pid, cachedRun));
  return clients.sort((a, b) => lastInputMs(b.tty) - lastInputMs(a.tty));
}

/** Undefined for a herdr process that is no local client, such as `herdr pane list` or `herdr --remote HOST`. */
async function findAttachedSession(pid: number, args: string[], cachedRun: Run): Promise<string | undefined> {
  const client = /^(?:--no-session|(?:--session[ =]|session attach )(\S+))?$/.exec(args.slice(1).join(' '));
  if (!client || client[1]) return client?.[1];
  const env = await fetchVariables(pid, ['HERDR_SOCKET_PATH', 'HERDR_SESSION'], cachedRun);
  return env.HERDR_SOCKET_PATH
    ? sessionOfSocket(env.HERDR_SOCKET_PATH)
    : (env.HERDR_SESSION ?? DEFAULT_SESSION);
}

function sessionOfSocket(socket: string): string {
  return /\/sessions\/([\w.-]+)\/herdr\.sock$/.exec(socket)?.[1] ?? DEFAULT_SESSION;
}

/** Undefined when herdr refuses, does not answer in time or is gone. */
function request<T>(
  {socket, id}: HerdrPane,
  method: string,
  reply: z.ZodMiniType<T>,
): Promise<T | undefined> {
  return new Promise((resolve) => {
    const connection = net.connect({path: socket, signal: AbortSignal.timeout(TIMEOUT_MS)});
    connection.on('close', () => resolve(undefined));
    connection.write(`${JSON.stringify({id: 'bellboard', method, params: {pane_id: id}})}\n`);
    const finish = (line = '') => {
      resolve(parseJson(line, reply));
      connection.destroy();
    };
    createInterface({input: connection})
      .on('error', () => finish())
      .once('line', finish);
  });
}
