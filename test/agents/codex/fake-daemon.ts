import {once} from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import {vi} from 'vitest';
import {WebSocketServer} from 'ws';

/** Makes the file that leads to the daemon's socket, and gives the address to listen on. */
function createSocketLink(sandbox) {
  const link = path.join(sandbox.home, '.codex/app-server-control/app-server-control.sock');
  const socket = path.join(sandbox.root, 's');
  if (process.platform !== 'win32') {
    fs.mkdirSync(path.dirname(link));
    fs.symlinkSync(socket, link);
    return socket;
  }
  // Node for Windows has no Unix sockets. A named pipe stands in, so that the rest of the connection is tested there.
  const pipe = path.join(String.raw`\\.\pipe`, path.basename(sandbox.root));
  sandbox.write(link, '');
  const connect = vi.spyOn(net, 'connect').mockImplementation(() => net.createConnection(pipe));
  sandbox.onDispose(() => connect.mockRestore());
  return pipe;
}

/** A stand-in for Codex's daemon in the sandbox's home, with this process as its process. */
export async function startFakeDaemon(sandbox) {
  const server = http.createServer();
  const sockets = new WebSocketServer({server});
  /** By id: what `thread/read` says. */
  const threads = new Map<string, any>();
  /** The requests that a subscription replays. */
  const open = new Map<number, any>();
  const subscribed = new Set<string>();
  const received: any[] = [];
  const send = (message) => sockets.clients.forEach((client) => client.send(JSON.stringify(message)));

  const methods = {
    initialize: () => ({}),
    'thread/loaded/list': () => ({data: [...threads.keys()]}),
    'thread/read': ({threadId}) => threads.has(threadId) && {thread: threads.get(threadId)},
    'thread/resume': ({threadId}) => subscribed.add(threadId) && {},
    'thread/unsubscribe': ({threadId}) => ({wasSubscribed: subscribed.delete(threadId)}),
    'mcpServerStatus/list': () => ({data: []}),
    'turn/steer': () => ({}),
    'turn/start': () => ({}),
  };

  sockets.on('connection', (client) =>
    client.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString());
      const {id, method, params} = message;
      received.push(message);
      if (!method || id === undefined) return;
      const result = methods[method]?.(params);
      client.send(JSON.stringify(result ? {id, result} : {id, error: {message: 'not possible'}}));
      if (method !== 'thread/resume') return;
      for (const request of open.values()) if (request.params.threadId === params.threadId) send(request);
    }),
  );

  sandbox.write('.codex/app-server-daemon/daemon.pid', {pid: process.pid});
  await once(server.listen(createSocketLink(sandbox)), 'listening');
  const disconnect = () => sockets.clients.forEach((client) => client.terminate());
  sandbox.onDispose(() => {
    disconnect();
    server.close();
  });

  /** Sends a notification, and keeps its own books by it. */
  function notify(method, params) {
    if (method === 'thread/status/changed' && threads.has(params.threadId))
      threads.get(params.threadId).status = params.status;
    if (method === 'serverRequest/resolved') open.delete(params.requestId);
    send({method, params});
  }

  return {
    methods,
    received,
    subscribed,
    send,
    notify,
    disconnect,
    /** What clients sent in answer to requests. */
    replies: () => received.filter(({method}) => !method),
    addThread: (id, fields = {}) =>
      threads.set(id, {
        id,
        sessionId: id,
        ephemeral: false,
        cwd: '/home/dev/proj',
        status: {type: 'idle'},
        ...fields,
      }),
    ask(request) {
      open.set(request.id, request);
      if (subscribed.has(request.params.threadId)) send(request);
    },
    /** Resolves once the client has dealt with all that was sent, and has nothing more to ask. */
    async settle() {
      for (let quiet = 0; quiet < 2;) {
        const count = received.length;
        await Promise.all([...sockets.clients].map((client) => (client.ping(), once(client, 'pong'))));
        quiet = count === received.length ? quiet + 1 : 0;
      }
    },
  };
}
