import * as z from 'zod/mini';
import type {Daemon} from './find.ts';
import {listThreads, statusSchema} from './protocol.ts';
import {expectShape, type RpcMessage, openRpc, type Rpc} from './rpc.ts';
import {WatchedThread} from './watched-thread.ts';

/** A connection to one daemon, with the threads that it has open. */
export interface DaemonConnection {
  threads: Map<string, WatchedThread>;
  /** Ends the connection if `work` fails, since our state may then be outdated. */
  guard: (work: Promise<void>) => void;
  close(): void;
}

export interface ConnectionEvents {
  onReady(): void;
  /** A thread has changed, or has left `threads`. */
  onChange(threadId: string): void;
  /** Called once. Without an error, the daemon or we closed the connection. */
  onEnd(error?: unknown): void;
}

/** Notifications that a client has opened a thread. Resuming a thread that is open sends only a goal notification. */
const OPENED = new Set<unknown>(['thread/started', 'thread/goal/cleared', 'thread/goal/updated']);

const noticeSchema = z.lazy(() =>
  z.object({
    threadId: z.optional(z.string()),
    thread: z.optional(z.object({id: z.string()})),
    requestId: z.optional(z.union([z.string(), z.number()])),
    status: z.optional(z.unknown()),
  }),
);

/** Starts following a daemon's threads. */
export function connect({socket}: Daemon, events: ConnectionEvents): DaemonConnection {
  const threads = new Map<string, WatchedThread>();
  let rpc: Rpc | undefined;
  let hasEnded = false;

  function end(error?: unknown): void {
    if (hasEnded) return;
    hasEnded = true;
    rpc?.close();
    events.onEnd(error);
  }

  const guard = (work: Promise<void>) => void work.catch(end);

  function watch(threadId: string, openedRpc: Rpc): WatchedThread {
    const thread = threads.get(threadId) ?? new WatchedThread(threadId, openedRpc, () => changed(threadId));
    threads.set(threadId, thread);
    return thread;
  }

  function changed(threadId: string): void {
    if (!hasEnded) events.onChange(threadId);
  }

  function review(thread: WatchedThread): void {
    guard(thread.refresh());
    guard(thread.locate());
  }

  async function receive(message: RpcMessage): Promise<void> {
    const {method, id, params} = message;
    const notice = noticeSchema.safeParse(params).data;
    const threadId = notice?.threadId ?? notice?.thread?.id;
    if (method === 'thread/status/changed') expectShape(z.string(), threadId, 'status');
    if (!rpc || threadId === undefined) return;
    const status = method === 'thread/status/changed' && expectShape(statusSchema, notice?.status, 'status');

    if (method === 'thread/closed' || (status && status.type === 'notLoaded')) {
      threads.delete(threadId);
    } else if (status || OPENED.has(method)) {
      const thread = watch(threadId, rpc);
      if (status) thread.setStatus(status);
      review(thread);
    } else if (id !== undefined) {
      // A request that we do not know gets no reply, which leaves it to the terminal.
      const isKnown = threads.has(threadId);
      const thread = watch(threadId, rpc);
      thread.addRequest(id, message);
      if (!isKnown) review(thread);
    } else if (method === 'serverRequest/resolved' && notice?.requestId !== undefined) {
      threads.get(threadId)?.removeRequest(notice.requestId);
    } else return;
    changed(threadId);
  }

  async function start(): Promise<void> {
    const openedRpc = await openRpc(socket, {
      onMessage: (message) => guard(receive(message)),
      onClose: () => rpc && end(),
    });
    rpc = openedRpc;
    if (hasEnded) return openedRpc.close();
    const found = (await listThreads(openedRpc)).map((threadId) => watch(threadId, openedRpc));
    for (const thread of found) review(thread);
    await Promise.all(found.map((thread) => thread.refresh()));
    if (!hasEnded) events.onReady();
  }

  guard(start());
  return {threads, guard, close: end};
}
