import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type {MessageBus} from '@homebridge/dbus-native';
import {SECOND_MS} from '../../core/time.ts';
import type {DesktopEnv} from '../../store/sidecar/env.ts';
import {withDeadline} from '../../system/timing.ts';
import {directReader} from '../../store/reader.ts';
import {readText} from '../../system/files.ts';

const CALL_TIMEOUT_MS = 3 * SECOND_MS;

/** A method call. The object's path and the destination follow from the interface's name, unless they are given. */
export interface BusCall {
  interface: string;
  member: string;
  destination?: string;
  path?: string;
  signature?: string;
  body?: unknown[];
}

/** A reply or a signal. `sender` is a unique name, such as `:1.7`, which a bus never gives out twice. */
export interface BusMessage {
  sender: string;
  /** In a reply, the unique name of this connection. */
  destination?: string;
  member?: string;
  body?: unknown[];
}

/** A connection to a session bus. It does not keep the process alive. */
export interface Bus {
  /** Rejects with a `BusRefusal` when the reply is an error, and with another error when no reply comes. */
  call(call: BusCall): Promise<BusMessage>;
  /** Calls the listener at every signal of that name. A second listener for the same signal is ignored. */
  subscribe(interfaceName: string, member: string, listener: (signal: BusMessage) => void): Promise<void>;
}

/** The bus or the service answered, and said no. */
export class BusRefusal extends Error {}

/** No bus listens at the address. */
export class BusGone extends Error {}

/** By address. A server sends a click to the connection that asked for the banner, so connections stay open. */
const connections = new Map<string, Bus>();

/** The address of a desktop's session bus, from the places where other D-Bus clients look for it. */
export function findBusAddress(env: DesktopEnv = process.env): string | undefined {
  const {DBUS_SESSION_BUS_ADDRESS: address, XDG_RUNTIME_DIR, DISPLAY = ''} = env;
  if (address && !address.startsWith('autolaunch:')) return address;
  const socket = XDG_RUNTIME_DIR && path.join(XDG_RUNTIME_DIR, 'bus');
  if (socket && fs.existsSync(socket)) return `unix:path=${encodeURIComponent(socket)}`;

  // On an X display that was started without a bus, the first client launches one and notes its address in this file.
  const read = (file: string) => directReader.read(file, readText)?.trim();
  const machineId = read('/var/lib/dbus/machine-id') ?? read('/etc/machine-id');
  const display = /:(\d+)/.exec(DISPLAY)?.[1];
  const noted = read(path.join(os.homedir(), '.dbus/session-bus', `${machineId}-${display}`));
  return /^DBUS_SESSION_BUS_ADDRESS='?([^'\n]+)/m.exec(noted ?? '')?.[1];
}

/** The connection to that bus, which is opened on first use and again after it was lost. */
export async function openBus(address: string | undefined): Promise<Bus> {
  if (!address) throw new BusGone('there is no D-Bus session bus');
  // Loaded on first use: most commands never need it.
  const {default: library} = await import('@homebridge/dbus-native');
  const known = connections.get(address);
  if (known) return known;

  const stream = connectTo(address).unref();
  // The library's type declarations leave this function out.
  const {createClient} = library as unknown as {createClient: (options: object) => MessageBus};
  const client = createClient({stream});
  client.connection.on('error', (error: Error) => stream.destroy(error));
  stream.once('close', () => connections.delete(address));
  const bus = wrapClient(client, stream);
  connections.set(address, bus);
  return bus;
}

/** For probes: the first value of the reply from this desktop's bus, or undefined when the call fails. */
export async function queryBus(call: BusCall, env?: DesktopEnv): Promise<unknown> {
  try {
    return (await (await openBus(findBusAddress(env))).call(call)).body?.[0];
  } catch {
    return undefined;
  }
}

/** The library can parse an address too, but it decodes no escapes, and needs a native module for an abstract socket. */
function connectTo(address: string): net.Socket {
  const [, kind, name] = /(?:^|;)unix:(?:[^;]*,)?(path|abstract)=([^,;]+)/.exec(address) ?? [];
  if (name) return net.connect({path: (kind === 'abstract' ? '\0' : '') + decodeURIComponent(name)});
  const port = /(?:^|;)tcp:(?:[^;]*,)?port=(\d+)/.exec(address)?.[1];
  if (port) return net.connect(Number(port), /[:,]host=([^,;]+)/.exec(address)?.[1]);
  throw new BusGone(`the D-Bus address "${address}" names no socket`);
}

function wrapClient(client: MessageBus, stream: net.Socket): Bus {
  const subscribed = new Set<string>();
  const pending = new Set<(error: Error) => void>();
  let failure: Error | undefined;
  stream.once('error', (error: NodeJS.ErrnoException) => {
    failure = new BusGone(`the D-Bus session bus cannot be reached (${error.code ?? error.message})`);
  });
  stream.once('close', () => {
    failure ??= new BusGone('the D-Bus session bus closed the connection');
    for (const reject of pending) reject(failure);
  });

  async function call(given: BusCall): Promise<BusMessage> {
    if (failure) throw failure;
    const defaults = {destination: given.interface, path: `/${given.interface.replaceAll('.', '/')}`};
    let abort = (_error: Error) => {};
    const reply = new Promise<BusMessage>((resolve, reject) => {
      pending.add((abort = reject));
      client.invoke({...defaults, ...given}, function (this: {message: BusMessage}, error) {
        if (error) reject(new BusRefusal(error.name));
        else resolve(this.message);
      });
    });
    return withDeadline(reply, CALL_TIMEOUT_MS).finally(() => pending.delete(abort));
  }

  return {
    call,
    async subscribe(interfaceName, member, listener) {
      const rule = `type='signal',interface='${interfaceName}',member='${member}'`;
      if (subscribed.has(rule)) return;
      subscribed.add(rule);
      client.connection.on('message', (message: BusMessage & {interface?: string}) => {
        if (message.interface === interfaceName && message.member === member) listener(message);
      });
      await call({interface: 'org.freedesktop.DBus', member: 'AddMatch', signature: 's', body: [rule]});
    },
  };
}
