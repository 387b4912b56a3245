import * as z from 'zod/mini';
import type {Daemon} from './find.ts';
import {listThreads, statusSchema} from './protocol.ts';
import {expectShape, type Message, openRpc, type Rpc} from './rpc.ts';
import {WatchedThread} from './watched-thread.ts';

/** A connection to one daemon, with the threads that it has open. */
export interface Connection {
  threads: Map<string, WatchedThread>;
  /** Ends the connection if that work fails, since what we hold may then be stale. */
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

/** A client has opened the thread. Only the news of its goal tells that one has resumed a thread that was open. */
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
export function connect({socket}: Daemon, events: ConnectionEvents): Connection {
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

  function watch(threadId: string, link: Rpc): WatchedThread {
    const thread = threads.get(threadId) ?? new WatchedThread(threadId, link, () => changed(threadId));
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

  async function receive(message: Message): Promise<void> {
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
      watch(threadId, rpc).addRequest(id, message);
    } else if (method === 'serverRequest/resolved' && notice?.requestId !== undefined) {
      threads.get(threadId)?.removeRequest(notice.requestId);
    } else return;
    changed(threadId);
  }

  async function start(): Promise<void> {
    const link = await openRpc(socket, {
      onMessage: (message) => guard(receive(message)),
      onClose: () => rpc && end(),
    });
    rpc = link;
    if (hasEnded) return link.close();
    const found = (await listThreads(link)).map((threadId) => watch(threadId, link));
    for (const thread of found) review(thread);
    await Promise.all(found.map((thread) => thread.refresh()));
    if (!hasEnded) events.onReady();
  }

  guard(start());
  return {threads, guard, close: end};
}
