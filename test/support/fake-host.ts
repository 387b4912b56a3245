import {once} from 'node:events';
import net from 'node:net';
import readline from 'node:readline';
import {toSharedRequest} from '../../src/hosts/model/shared-session.ts';
import {aSession} from './builders.ts';
import {waitFor} from './wait.ts';

const RELAY = `const socket = require('net').connect(Number(process.argv[1]), '127.0.0.1');
  socket.setNoDelay().on('error', () => {}).on('close', () => process.exit());
  process.stdin.pipe(socket).pipe(process.stdout);`;

/** A session as a stream carries it. It has the local-only fields too, which a client must drop. */
export const aSharedSession = ({mute = null, terminal = null, ...fields}: any = {}) => {
  const session = aSession(fields);
  return {mute, terminal, ...session, requests: session.requests.map(toSharedRequest)};
};

/** A line of a stream, with plain defaults. */
export function aServerMessage(type, fields = {}) {
  const board = {sessions: [], removed: [], unattended: 0, warnings: []};
  return `${JSON.stringify({version: 1, type, atMs: Date.now(), ...board, ...fields})}\n`;
}

/** A host whose every byte the test writes. Put its `command` in the settings; `accept` gives each connection. */
export async function createFakeHost(sandbox) {
  const waiting: any[] = [];

  const server = net.createServer({noDelay: true}, (socket) => {
    const messages: any[] = [];
    sandbox.onDispose(() => socket.destroy());
    readline
      .createInterface(socket)
      .on('line', (line) => messages.push(JSON.parse(line)))
      .on('error', () => {});
    const received = (type) => messages.filter((message) => message.type === type);
    waiting.push({
      socket: socket.on('error', () => {}),
      /** What the client has sent of that type. */
      received,
      send: (type, fields?) => socket.write(aServerMessage(type, fields)),
      waitForMessage: (type, index = 0) =>
        waitFor(
          () => received(type)[index],
          () => JSON.stringify(messages),
        ),
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const {port} = server.address() as net.AddressInfo;
  sandbox.onDispose(() => server.close());
  return {
    command: [process.execPath, '-e', RELAY, String(port)],
    accept: () => waitFor(() => waiting.shift()),
  };
}
