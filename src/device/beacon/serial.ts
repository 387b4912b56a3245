import * as z from 'zod/mini';
import {messageOf, UserError} from '../../core/errors.ts';
import {parseJson} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {readLines} from '../../system/lines.ts';
import {explainOpenFailure, loadSerialPort} from './ports.ts';

/** Five heartbeats. */
const SILENT_MS = 15 * SECOND_MS;

const heartbeatSchema = z.object({t: z.literal('hb'), fw: z.catch(z.string(), 'unknown')});

export type SerialConnection = Awaited<ReturnType<typeof openPort>>;

/** Opens a port and listens. `onChange` runs on each heartbeat and on closing. Rejects with `UserError`. */
export async function openPort(port: string, onChange: () => void) {
  const SerialPort = await loadSerialPort();
  // Opening raises DTR, which the beacon needs. Nothing touches it after that: toggling it can start the bootloader.
  const serial = new SerialPort({path: port, baudRate: 115_200, autoOpen: false});
  const failure = await new Promise((resolve) => serial.open(resolve));
  if (failure) throw new UserError(explainOpenFailure(port, cleanLine(messageOf(failure))));

  let heardAtMs = performance.now();
  let writingSinceMs: number | undefined;
  let waiting: string | undefined;

  const connection = {
    port,
    /** Undefined until a heartbeat has come. */
    firmware: undefined as string | undefined,
    isOpen: true,
    /** No heartbeat has come, or no write has ended, for too long. */
    isSilent: () => performance.now() - Math.min(heardAtMs, writingSinceMs ?? Infinity) >= SILENT_MS,
    /** Writes a line. While the port is stuck, only the newest is kept. */
    write(line: string): void {
      waiting = line;
      if (writingSinceMs !== undefined || !connection.isOpen) return;
      waiting = undefined;
      writingSinceMs = performance.now();
      serial.write(`${line}\n`, () => {
        writingSinceMs = undefined;
        if (waiting !== undefined) connection.write(waiting);
      });
    },
    close(): void {
      connection.isOpen = false;
      // Closing a stuck port would wait for what it still holds.
      if (serial.isOpen) serial.flush(() => serial.close(() => {}));
    },
  };

  function end(): void {
    if (!connection.isOpen) return;
    connection.close();
    onChange();
  }

  serial.on('error', end).on('close', end);
  readLines(serial, 8192, (line) => {
    const heartbeat = parseJson(line, heartbeatSchema);
    if (!heartbeat) return;
    heardAtMs = performance.now();
    connection.firmware = cleanLine(heartbeat.fw, 20);
    onChange();
  });
  return connection;
}
