import {once} from 'node:events';
import net from 'node:net';
import readline from 'node:readline';
import {toSharedRequest} from '../../src/hosts/model/shared-session.ts';
import {aSession} from './builders.ts';
import {waitFor} from './wait.ts';

const RELAY = `const link = require('net').connect(Number(process.argv[1]), '127.0.0.1');
  link.setNoDelay().on('error', () => {}).on('close', () => process.exit());
  process.stdin.pipe(link).pipe(process.stdout);`;

/** A session as a stream carries it. It has the local-only fields too, which a desk must drop. */
export const aSharedSession = ({mute = null, terminal = null, ...fields}: any = {}) => {
  const session = aSession(fields);
  return {mute, terminal, ...session, requests: session.requests.map(toSharedRequest)};
};

/** A line of a stream, with plain defaults. */
export function aReport(type, fields = {}) {
  const board = {sessions: [], removed: [], unattended: 0, warnings: []};
  return `${JSON.stringify({version: 1, type, atMs: Date.now(), ...board, ...fields})}\n`;
}

/** A host whose every byte the test writes. Put its `command` in the settings; `accept` gives each connection. */
export async function createFakeHost(sandbox) {
  const waiting: any[] = [];

  const server = net.createServer({noDelay: true}, (link) => {
    const orders: any[] = [];
    sandbox.onDispose(() => link.destroy());
    readline
      .createInterface(link)
      .on('line', (line) => orders.push(JSON.parse(line)))
      .on('error', () => {});
    const ordered = (type) => orders.filter((order) => order.type === type);
    waiting.push({
      link: link.on('error', () => {}),
      /** What the desk has sent of that type. */
      ordered,
      report: (type, fields?) => link.write(aReport(type, fields)),
      waitForOrder: (type, index = 0) =>
        waitFor(
          () => ordered(type)[index],
          () => JSON.stringify(orders),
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
