import {once} from 'node:events';
import net from 'node:net';

// A port that the system chose could be given to another test before the server listens on it. So each of Vitest's
// workers has ports of its own, below 32768, where the system's choices start.
const PORTS_PER_WORKER = 100;
let nextPort = 20_000 + Number(process.env.VITEST_POOL_ID ?? 0) * PORTS_PER_WORKER;

/** A loopback port for a server that has to be told its port. No other test will take it. */
export async function freePort() {
  for (;;) {
    const port = nextPort++;
    const server = net.createServer();
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}
