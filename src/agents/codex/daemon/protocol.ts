import * as z from 'zod/mini';
import {expectShape, type Rpc} from './rpc.ts';

export const statusSchema = z.lazy(() =>
  z.object({
    type: z.enum(['notLoaded', 'idle', 'active', 'systemError']),
    activeFlags: z.optional(z.array(z.string())),
  }),
);

const threadSchema = z.lazy(() =>
  z.object({
    id: z.string(),
    /** The id of the thread that a person started, for a subagent too. */
    sessionId: z.string(),
    ephemeral: z.boolean(),
    cwd: z.string(),
    status: statusSchema,
    source: z.optional(z.unknown()),
    path: z.nullish(z.string()),
    model: z.nullish(z.string()),
    agentRole: z.nullish(z.string()),
  }),
);

export type ThreadStatus = z.infer<typeof statusSchema>;
export type ThreadInfo = z.infer<typeof threadSchema>;

/** The ids of the threads that the daemon has open. */
export async function listThreads(rpc: Rpc): Promise<string[]> {
  const schema = z.object({data: z.array(z.string())});
  return expectShape(schema, await rpc.call('thread/loaded/list', {}), 'list of threads').data;
}

export async function readThread(rpc: Rpc, threadId: string): Promise<ThreadInfo> {
  return expectShape(z.object({thread: threadSchema}), await rpc.call('thread/read', {threadId}), 'thread')
    .thread;
}

/** Each terminal serves the daemon some tools on a port of its own, which ties a thread to its process. */
export async function readTerminalPort(rpc: Rpc, threadId: string): Promise<number | undefined> {
  const schema = z.object({data: z.array(z.object({httpOrigin: z.nullish(z.string())}))});
  const params = {threadId, serverName: 'codex_tui', detail: 'toolsAndAuthOnly'};
  const result = await rpc.call('mcpServerStatus/list', params).catch(() => undefined);
  const origin = schema.safeParse(result).data?.data[0]?.httpOrigin;
  return Number(/^http:\/\/127\.0\.0\.1:(\d+)/.exec(origin ?? '')?.[1]) || undefined;
}

/** The hooks that the daemon knows, with whether it will run each. */
export async function listHooks(rpc: Rpc, cwd: string) {
  const hook = z.object({command: z.nullish(z.string()), enabled: z.boolean(), trustStatus: z.string()});
  const schema = z.object({data: z.array(z.object({hooks: z.array(hook)}))});
  const {data} = expectShape(schema, await rpc.call('hooks/list', {cwds: [cwd]}), 'list of hooks');
  return data.flatMap(({hooks}) => hooks);
}
