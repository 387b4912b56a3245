import {messageOf} from '../../core/errors.ts';
import {SECOND_MS} from '../../core/time.ts';
import {throttle} from '../../system/timing.ts';
import {findPorts, readDeviceId} from './ports.ts';
import {openPort, type SerialConnection} from './serial.ts';
import type {BeaconStatus} from './status.ts';

/** The beacon advances no age by itself, so it needs a snapshot every second. */
const TICK_MS = 950;
const SEARCH_MS = 2 * SECOND_MS;
/** A repaint takes about this long, and the beacon buffers only a few lines. */
const REPAINT_MS = 65;

export interface BeaconOptions {
  /** The port that the user chose, or empty. */
  chosenPort: string;
  snapshot: () => string;
  /** Called after every check, changed or not. */
  onStatus: (status: BeaconStatus) => void;
}

/** Finds the beacon, keeps it drawn, and finds it again. It writes only to the chosen port, or after a heartbeat. */
export function connectBeacon(
  {chosenPort, snapshot, onStatus}: BeaconOptions,
  system = {openPort, findPorts, readDeviceId},
) {
  let beacon: SerialConnection | undefined;
  const listening = new Map<string, SerialConnection>();
  /** By port: the id of a device that sent no heartbeat. It is left alone until it is plugged in again. */
  const otherDevices = new Map<string, string | undefined>();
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

  function adopt(connection: SerialConnection): void {
    listening.delete(connection.port);
    stopListening();
    beacon = connection;
    // The first newline ends any partial line that the beacon still holds.
    connection.write('\n{"t":"hello","v":1,"host":"bellboard"}');
    redraw();
  }

  function stopListening(): void {
    for (const connection of listening.values()) connection.close();
    listening.clear();
  }

  async function search(): Promise<void> {
    const ports = chosenPort && system.readDeviceId(chosenPort) ? [chosenPort] : await system.findPorts();
    for (const port of otherDevices.keys()) {
      if (!ports.includes(port) || otherDevices.get(port) !== system.readDeviceId(port))
        otherDevices.delete(port);
    }
    let fault: string | undefined;
    for (const port of ports.filter((name) => !listening.has(name) && !otherDevices.has(name))) {
      try {
        const connection = await system.openPort(port, check);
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
      const text = `The beacon on ${beacon.port} does not respond. If its screen is stuck, plug it in again.`;
      return {link: 'silent', text};
    }
    if (beacon) {
      const firmware = beacon.firmware ? `firmware ${beacon.firmware}` : 'no heartbeat yet';
      return {link: 'connected', text: `The beacon is connected on ${beacon.port} (${firmware}).`};
    }
    const [[candidate], [otherDevice]] = [listening.keys(), otherDevices.keys()];
    let reason = chosenPort
      ? `Nothing is plugged in at ${chosenPort}.`
      : 'Plug it in, or run `bellboard beacon on --port PATH`.';
    if (otherDevice)
      reason = `${otherDevice} sent no heartbeat. If it is a beacon, run \`bellboard beacon on --port ${otherDevice}\`.`;
    if (candidate) reason = `Listening for a heartbeat on ${candidate}.`;
    return {link: 'no device', text: `No beacon is connected. ${problem ?? reason}`};
  }

  function check(): void {
    if (isStopped) return;
    if (beacon?.isOpen === false) beacon = undefined;
    for (const [port, connection] of listening) {
      if (!connection.isOpen) listening.delete(port);
      else if (port === chosenPort || connection.firmware !== undefined) adopt(connection);
      else if (connection.isSilent()) {
        connection.close();
        listening.delete(port);
        otherDevices.set(port, system.readDeviceId(port));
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
        check();
      });
  }

  const ticker = setInterval(() => {
    check();
    if (beacon) redraw();
  }, TICK_MS);
  check();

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
