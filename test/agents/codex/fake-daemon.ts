import {once} from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import {WebSocketServer} from 'ws';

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
  const socket = path.join(sandbox.root, 's');
  await once(server.listen(socket), 'listening');
  fs.mkdirSync(path.join(sandbox.home, '.codex/app-server-control'));
  fs.symlinkSync(socket, path.join(sandbox.home, '.codex/app-server-control/app-server-control.sock'));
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
