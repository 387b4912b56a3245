import fs from 'node:fs';
import {UserError} from '../../core/errors.ts';
import {listFolder, readText} from '../../system/files.ts';

/** The Arduino Nano ESP32 and the RP2040. Other projects use them too, so only a heartbeat proves a beacon. */
const USB_IDS = new Set(['2341:0070', '2e8a:0003']);

const hasKnownId = (vendor = '', product = '') =>
  USB_IDS.has(`${vendor.trim()}:${product.trim()}`.toLowerCase());

/** The optional `serialport` module, loaded on first use. */
export async function loadSerialPort() {
  try {
    return (await import('serialport')).SerialPort;
  } catch {
    throw new UserError(
      'The serialport module does not load. Install bellboard again with its optional dependencies.',
    );
  }
}

/** The ports of devices with one of the `USB_IDS`, from sysfs. `SerialPort.list()` would start udevadm for every search. */
export function findLinuxPorts(ttyClass = '/sys/class/tty'): string[] {
  // Not `path.join`: the `..` must be taken after the link before it.
  const readId = (name: string, id: string) => readText(`${ttyClass}/${name}/device/../${id}`);
  return listFolder(ttyClass)
    .filter(
      (name) => name.startsWith('ttyACM') && hasKnownId(readId(name, 'idVendor'), readId(name, 'idProduct')),
    )
    .map((name) => `/dev/${name}`);
}

/** The same ports, from `SerialPort.list()`. On macOS that names the dial-in device, which waits for a carrier. */
export function pickListedPorts(listed: {path: string; vendorId?: string; productId?: string}[]): string[] {
  return listed
    .filter(({vendorId, productId}) => hasKnownId(vendorId, productId))
    .map(({path}) => path.replace('/dev/tty.', '/dev/cu.'));
}

/** The ports that may be a beacon. */
export async function findPorts(): Promise<string[]> {
  return process.platform === 'linux'
    ? findLinuxPorts()
    : pickListedPorts(await (await loadSerialPort()).list());
}

/** An id that changes when the device is plugged in again, or undefined without a device. Windows has no device file. */
export function readDeviceId(port: string): string | undefined {
  if (process.platform === 'win32') return port;
  const stats = fs.statSync(port, {throwIfNoEntry: false});
  if (!stats?.isCharacterDevice()) return undefined;
  // On macOS every write changes a device's ctime.
  return `${stats.rdev} ${stats.ino} ${process.platform === 'darwin' ? '' : stats.ctimeMs}`;
}

/** Why a port did not open, with the remedy. The module's errors carry no code. */
export function explainOpenFailure(port: string, message: string): string {
  if (/permission denied/i.test(message)) {
    return `No permission to open ${port}. Join the group that owns it (usually dialout or uucp), and log in again.`;
  }
  if (/lock|busy|access denied/i.test(message))
    return `${port} is in use. Close the other program that has it open.`;
  return `${port} does not open (${message}). Plug it in again.`;
}
