import {messageOf} from '../../core/errors.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {BeaconStatus} from './status.ts';
import {throttle} from '../../system/timing.ts';
import {connect, type Connection} from './serial.ts';
import {findPorts, plugOf} from './ports.ts';

/** The board advances no age by itself, so it needs a snapshot every second. */
const TICK_MS = 950;
const SEARCH_MS = 2 * SECOND_MS;
/** A repaint takes about this long, and the board buffers only a few lines. */
const REPAINT_MS = 65;

export interface LinkOptions {
  /** The port that the user chose, or empty. */
  chosen: string;
  snapshot: () => string;
  /** Called after every look, changed or not. */
  onStatus: (status: BeaconStatus) => void;
}

/** Finds the beacon, keeps it drawn, and finds it again. It writes only to the chosen port, or after a heartbeat. */
export function startLink({chosen, snapshot, onStatus}: LinkOptions, system = {connect, findPorts, plugOf}) {
  let beacon: Connection | undefined;
  const listening = new Map<string, Connection>();
  /** By port: the plug of a board that sent no heartbeat. It is someone else's, and is left alone until replugged. */
  const strangers = new Map<string, string | undefined>();
  let problem: string | undefined;
  let searchedAtMs = -Infinity;
  let isSearching = false;
  let isStopped = false;
  let drawn = '';

  const painter = throttle(() => {
    const line = snapshot();
    if (!beacon || line === drawn) return 0;
    beacon.write((drawn = line));
    return REPAINT_MS;
  });

  function redraw(): void {
    drawn = '';
    painter.ask();
  }

  function adopt(connection: Connection): void {
    listening.delete(connection.port);
    stopListening();
    beacon = connection;
    // An empty line ends whatever half of one the board still holds.
    connection.write('\n{"t":"hello","v":1,"host":"bellboard"}');
    redraw();
  }

  function stopListening(): void {
    for (const connection of listening.values()) connection.close();
    listening.clear();
  }

  async function search(): Promise<void> {
    const ports = chosen && system.plugOf(chosen) ? [chosen] : await system.findPorts();
    for (const port of strangers.keys()) {
      if (!ports.includes(port) || strangers.get(port) !== system.plugOf(port)) strangers.delete(port);
    }
    let fault: string | undefined;
    for (const port of ports.filter((name) => !listening.has(name) && !strangers.has(name))) {
      try {
        const connection = await system.connect(port, look);
        if (isStopped || beacon) connection.close();
        else listening.set(port, connection);
      } catch (error) {
        fault = messageOf(error);
      }
    }
    problem = fault;
  }

  function status(): BeaconStatus {
    if (beacon?.isSilent()) {
      return {
        link: 'silent',
        text: `The beacon on ${beacon.port} is silent. If its screen is stuck, plug it in again.`,
      };
    }
    if (beacon) {
      const firmware = beacon.firmware ? `firmware ${beacon.firmware}` : 'no heartbeat yet';
      return {link: 'connected', text: `The beacon is connected on ${beacon.port} (${firmware}).`};
    }
    const [[candidate], [stranger]] = [listening.keys(), strangers.keys()];
    let reason = chosen
      ? `Nothing is plugged in at ${chosen}.`
      : 'Plug it in, or run `bellboard beacon on --port PATH`.';
    if (stranger)
      reason = `${stranger} sent no heartbeat. If it is one, run \`bellboard beacon on --port ${stranger}\`.`;
    if (candidate) reason = `Listening for a heartbeat on ${candidate}.`;
    return {link: 'no device', text: `No beacon is connected. ${problem ?? reason}`};
  }

  function look(): void {
    if (isStopped) return;
    if (beacon?.isOpen === false) beacon = undefined;
    for (const [port, connection] of listening) {
      if (!connection.isOpen) listening.delete(port);
      else if (port === chosen || connection.firmware !== undefined) adopt(connection);
      else if (connection.isSilent()) {
        connection.close();
        listening.delete(port);
        strangers.set(port, system.plugOf(port));
      }
    }
    if (!beacon && !isSearching && performance.now() - searchedAtMs >= SEARCH_MS) startSearch();
    if (!isSearching) onStatus(status());
  }

  function startSearch(): void {
    isSearching = true;
    void search()
      .catch((error) => void (problem = messageOf(error)))
      .then(() => {
        isSearching = false;
        searchedAtMs = performance.now();
        look();
      });
  }

  const ticker = setInterval(() => {
    look();
    if (beacon) redraw();
  }, TICK_MS);
  look();

  return {
    /** Draws the snapshot now, if it has changed. */
    draw: () => painter.ask(),
    stop(): void {
      isStopped = true;
      clearInterval(ticker);
      painter.cancel();
      stopListening();
      beacon?.close();
    },
  };
}
