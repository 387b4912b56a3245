import {once} from 'node:events';
import net from 'node:net';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {build} from '../../../store/bundles.ts';

const TIMEOUT_MS = 10_000;

const messageSchema = z.lazy(() =>
  z.object({
    id: z.optional(z.union([z.string(), z.number()])),
    method: z.optional(z.string()),
    params: z.optional(z.unknown()),
    result: z.optional(z.unknown()),
    error: z.optional(z.object({message: z.string()})),
  }),
);

export type RpcMessage = z.infer<typeof messageSchema>;

/** The daemon answered a call with an error. The connection itself still works. */
export class RpcRefusal extends Error {}

/** This has no method to send an error, because the daemon would take an error as the user's denial of a command. */
export interface Rpc {
  call(method: string, params: object): Promise<unknown>;
  reply(id: string | number, result: object): void;
  close(): void;
}

export interface RpcListener {
  /** A notification or a request from the daemon. */
  onMessage(message: RpcMessage): void;
  onClose(): void;
}

/** Checks a part of the daemon's interface, which is experimental. */
export function expectShape<T>(schema: z.ZodMiniType<T>, value: unknown, name: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`its ${name} has a shape that bellboard does not know`);
  return parsed.data;
}

/** Connects to the daemon's socket, which carries JSON-RPC in WebSocket frames, and does the handshake. */
export async function openRpc(socket: string, listener: RpcListener): Promise<Rpc> {
  const {WebSocket: WsClient} = await import('ws');
  const ws = new WsClient('ws://localhost/', {
    createConnection: () => net.connect(socket),
    handshakeTimeout: TIMEOUT_MS,
    maxPayload: SIZE_LIMITS.transcriptLineBytes,
    perMessageDeflate: false,
  });
  const calls = new Map<RpcMessage['id'], (outcome: RpcMessage | Error) => void>();
  const send = (message: object) => ws.send(JSON.stringify(message));
  let lastId = 0;

  // An error is always followed by `close`.
  ws.on('error', () => {});
  await once(ws, 'open');
  ws.on('message', (data: Buffer) => {
    const message = parseJson(data.toString(), messageSchema);
    if (message?.method) listener.onMessage(message);
    else if (message) calls.get(message.id)?.(message);
  });
  ws.on('close', () => {
    listener.onClose();
    for (const settle of calls.values()) settle(new Error('it closed the connection'));
  });

  function call(method: string, params: object): Promise<unknown> {
    const id = `bellboard-${++lastId}`;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => settle(new Error(`it did not answer ${method}`)), TIMEOUT_MS);
      function settle(outcome: RpcMessage | Error): void {
        clearTimeout(timer);
        calls.delete(id);
        if (outcome instanceof Error) reject(outcome);
        else if (outcome.error) reject(new RpcRefusal(`it refused ${method}: ${outcome.error.message}`));
        else resolve(outcome.result);
      }
      calls.set(id, settle);
      send({id, method, params});
    });
  }

  try {
    // Without `experimentalApi`, the daemon leaves out the extra permissions that a command asks for.
    const capabilities = {experimentalApi: true};
    await call('initialize', {clientInfo: {name: 'bellboard', version: build.version}, capabilities});
  } catch (error) {
    ws.terminate();
    throw error;
  }
  send({method: 'initialized'});
  return {call, reply: (id, result) => send({id, result}), close: () => ws.terminate()};
}
