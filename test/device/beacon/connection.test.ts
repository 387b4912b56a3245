import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {connectBeacon} from '../../../src/device/beacon/connection.ts';
import {explainOpenFailure, findLinuxPorts, pickListedPorts} from '../../../src/device/beacon/ports.ts';
import {useSandbox} from '../../support/scratch.ts';

function setUp(chosenPort, fields = {}) {
  vi.useFakeTimers({toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance']});
  const seen = {written: [], opened: 0, status: undefined as any, plug: 'first', snapshot: 'A'};
  async function openPort(port) {
    const openedAtMs = performance.now();
    seen.opened++;
    const isSilent = () => performance.now() - openedAtMs >= 15_000;
    return {port, isOpen: true, isSilent, write: (line) => seen.written.push(line), close() {}};
  }
  const system: any = {
    openPort,
    findPorts: async () => ['/dev/ttyACM0'],
    readDeviceId: () => seen.plug,
    ...fields,
  };
  const beacon = connectBeacon(
    {chosenPort, snapshot: () => seen.snapshot, onStatus: (status) => (seen.status = status)},
    system,
  );
  onTestFinished(() => {
    beacon.stop();
    vi.useRealTimers();
  });
  return {beacon, seen};
}

test("someone else's board is never written to, and is left alone until it is plugged in again", async () => {
  const {seen} = setUp('');
  await vi.advanceTimersByTimeAsync(120_000);
  expect(seen).toMatchObject({written: [], opened: 1, status: {link: 'no device'}});
  expect(seen.status.text).toContain('bellboard beacon on --port /dev/ttyACM0');
  seen.plug = 'second';
  await vi.advanceTimersByTimeAsync(3000);
  expect(seen.opened).toBe(2);
});

test('a burst of changes is merged, and a silent board is still drawn every second', async () => {
  const {beacon, seen} = setUp('/dev/ttyACM0');
  await vi.advanceTimersByTimeAsync(100);
  for (const line of ['B', 'C', 'D']) {
    seen.snapshot = line;
    beacon.draw();
  }
  await vi.advanceTimersByTimeAsync(100);
  expect(seen.written).toEqual([expect.stringMatching(/^\n{"t":"hello"/), 'A', 'B', 'D']);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(seen.status.link).toBe('silent');
  expect(seen.written.length).toBeGreaterThanOrEqual(24);
});

test('a port that may not be opened is reported with the remedy', async () => {
  const problem = explainOpenFailure('/dev/ttyACM0', 'Error: Permission denied, cannot open /dev/ttyACM0');
  const {seen} = setUp('', {openPort: () => Promise.reject(new Error(problem))});
  await vi.advanceTimersByTimeAsync(10);
  expect(seen.status).toEqual({link: 'no device', text: expect.stringMatching(/No permission.*dialout/)});
});

// Wine makes no symbolic links, and Windows lets only some users make them.
test.skipIf(process.platform === 'win32')('on Linux, boards are found by their USB ids in sysfs', () => {
  const sandbox = useSandbox();
  for (const [name, ids] of Object.entries({
    ttyACM0: '2341:0043',
    ttyACM1: '2341:0070',
    ttyACM2: '2e8a:0003',
  })) {
    sandbox.write(`usb/${name}/idVendor`, `${ids.slice(0, 4)}\n`);
    sandbox.write(`usb/${name}/idProduct`, `${ids.slice(5)}\n`);
    const usbInterface = path.dirname(sandbox.write(`usb/${name}/1.0/modalias`, ''));
    fs.symlinkSync(usbInterface, path.join(sandbox.write(`tty/${name}/dev`, ''), '../device'));
  }
  expect(findLinuxPorts(path.join(sandbox.home, 'tty'))).toEqual(['/dev/ttyACM1', '/dev/ttyACM2']);
});

test('on macOS and Windows, they are picked from the list of ports', () => {
  const listed = [
    {path: '/dev/tty.Bluetooth-Incoming-Port'},
    {path: '/dev/tty.usbmodem101', vendorId: '2341', productId: '0070'},
    {path: 'COM4', vendorId: '2E8A', productId: '0003'},
  ];
  expect(pickListedPorts(listed)).toEqual(['/dev/cu.usbmodem101', 'COM4']);
});
