// Gives conversations to the boards that ask. `../conversation.ts` is the other end.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type {Conversation} from '../../../core/conversation.ts';
import {bestEffort} from '../../../core/errors.ts';
import {createLineSplitter} from '../../../core/text.ts';
import {livenessOf} from '../../../system/process/index.ts';
import {guard, isBellboardInstalled} from '../../shared/plugin/guard.ts';
import {getSettings} from '../../shared/plugin/runtime.ts';
import {type ConversationQuery, findSocketPath, shortenSocketPath} from '../conversation.ts';
import {collectTurns, countMessages, readStoredConversationInPages} from '../stored-conversation.ts';
import type {Client} from './client.ts';

/** The shortest time between two readings for one board, which keeps a busy session from slowing OpenCode. */
const PAUSE_MS = 300;

/** `cwd` is empty for a session that this terminal does not follow. */
async function read(
  client: Client,
  {conversationId, turnCount}: ConversationQuery,
  cwd: string,
): Promise<Conversation | null> {
  // Asked about a session of another project, version 1 would load that project's plugins and install its packages.
  if (client.majorVersion === 1 && !cwd)
    return (await readStoredConversationInPages(conversationId, turnCount)) ?? null;
  return collectTurns(await client.readMessages(conversationId, countMessages(turnCount), cwd), turnCount);
}

/** Makes the folder of the sockets, and removes those that killed terminals have left. */
function prepareFolder(folder: string): void {
  fs.mkdirSync(folder, {recursive: true, mode: 0o700});
  for (const name of fs.readdirSync(folder)) {
    const pid = Number(/^(\d+)\.sock$/.exec(name)?.[1]);
    if (pid === process.pid || (pid && livenessOf({pid, start: null, domain: null}) === 'dead'))
      fs.rmSync(path.join(folder, name), {force: true});
  }
}

export function serveConversations(client: Client, findCwd: (sessionId: string) => string) {
  const watchers = new Map<net.Socket, {sessionId?: string; refresh?: () => void}>();
  const socketPath = findSocketPath(process.pid);
  let server: net.Server | undefined;

  function watch(socket: net.Socket, query: ConversationQuery): void {
    let [isReading, isOutdated] = [false, false];
    const refresh = guard(async () => {
      isOutdated = isReading;
      if (isReading || socket.destroyed) return;
      isReading = true;
      const isAllowed = getSettings().privacy !== 'strict';
      const conversation = isAllowed
        ? await read(client, query, findCwd(query.conversationId)).catch(() => null)
        : null;
      // A board that does not read, because it is suspended, must not fill OpenCode's memory.
      socket.write(`${JSON.stringify(conversation)}\n`, () => setTimeout(endPause, PAUSE_MS).unref());
    });
    function endPause(): void {
      isReading = false;
      if (isOutdated) refresh();
    }
    watchers.set(socket, {sessionId: query.conversationId, refresh});
    refresh();
  }

  function accept(socket: net.Socket): void {
    const splitLines = createLineSplitter(1000);
    watchers.set(socket, {});
    socket
      .unref()
      .setEncoding('utf8')
      .on('error', () => {})
      .on('close', () => watchers.delete(socket));
    socket.on(
      'data',
      guard((chunk: string) => {
        for (const line of splitLines(chunk)) watch(socket, JSON.parse(line) as ConversationQuery);
      }),
    );
  }

  return {
    /** Listens, unless it already does. The socket goes when the user deletes the state folder. */
    listen(): void {
      const isListening = server && (process.platform === 'win32' || fs.existsSync(socketPath));
      if (isListening || !isBellboardInstalled()) return;
      server?.close();
      server = undefined;
      if (process.platform !== 'win32') prepareFolder(path.dirname(socketPath));
      const {shortPath, release} = shortenSocketPath(socketPath);
      server = net.createServer(guard(accept)).on('error', release).listen(shortPath, release).unref();
    },
    notify(sessionId: string): void {
      for (const watcher of watchers.values()) if (watcher.sessionId === sessionId) watcher.refresh?.();
    },
    stop(): void {
      for (const socket of watchers.keys()) socket.destroy();
      server?.close();
      bestEffort(() => fs.rmSync(socketPath, {force: true}));
    },
  };
}
