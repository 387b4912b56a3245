import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {openPort} from '../../src/device/beacon/serial.ts';
import {connectBeacon} from '../../src/device/beacon/connection.ts';
import {readDeviceId} from '../../src/device/beacon/ports.ts';
import {snapshotLine} from '../../src/device/beacon/snapshot.ts';
import {aBoard, aSession} from '../support/builders.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {plugBeacon} from './support/beacon.ts';

test('the beacon follows a session, and is found again after being unplugged and wedged', async () => {
  const sandbox = useSandbox({sidecar: true});
  const output = async (...args) => (await sandbox.bellboard(args, {input: '{}'})).stdout;
  const waitForStatus = (start) =>
    waitFor(
      async () => (await output('beacon', 'status')).startsWith(start),
      () => output('beacon', 'status'),
      60_000,
    );
  const healthFile = path.join(sandbox.state, 'health/beacon.json');
  let board = await plugBeacon(sandbox);
  expect(await output('beacon', 'on', '--port', board.port)).toContain('connected: ');
  await board.waitForRows((rows) => rows.length === 0);

  const claude = fakeClaude(sandbox, {project: 'café-日本語-with-a-long-name'});
  await claude.prompt();
  await board.waitForRows(([row]) => row?.st === 'work' && row.l === 'cafe-?-wi..-name');
  await claude.ask();
  await board.waitForRows(([row]) => row.st === 'need' && row.age >= 1);
  expect(await output('statusline')).toMatch(/beacon(?!\?| silent)/);
  expect(board.faults).toEqual([]);

  const pane = await createTmux(sandbox).open([process.execPath, CLI], {width: 140});
  await pane.waitForText(/^ bellboard.* beacon(?!\?| silent)/m);

  await board.unplug();
  await waitForStatus('no device: ');
  await pane.waitForText('beacon?');
  expect(await output('statusline')).toContain('beacon?');
  expect(await output('doctor')).toContain('Nothing is plugged in');
  board = await plugBeacon(sandbox);
  await board.waitForRows(([row]) => row.st === 'need');

  board.wedge();
  await claude.stop();
  await waitFor(() => sandbox.read(healthFile).includes('does not respond'), undefined, 60_000);
  await pane.waitForText('beacon silent');
  await waitForStatus('silent: ');
  expect(await output('statusline')).toContain('beacon silent');
  board.unwedge();
  await board.waitForRows(([row]) => row.st === 'idle');
  await waitForStatus('connected: ');
  expect(board.faults).toEqual([]);

  await output('beacon', 'off');
  await waitFor(() => !fs.existsSync(healthFile));
  expect(await output('statusline')).not.toContain('beacon');
});

test('a board that was found is written to only after its heartbeat, also under a new name', async () => {
  const sandbox = useSandbox();
  const stranger = await plugBeacon(sandbox, {name: 'ttyACM0', beating: false});
  const first = await plugBeacon(sandbox, {name: 'ttyACM1', beating: false});
  const findPorts = async () =>
    [0, 1, 2].map((n) => path.join(sandbox.root, `ttyACM${n}`)).filter(readDeviceId);
  const snapshot = () => snapshotLine(aBoard({sessions: [aSession()]}), 0);
  let status;
  const beacon = connectBeacon(
    {chosenPort: '', snapshot, onStatus: (next) => (status = next)},
    {openPort, findPorts, readDeviceId},
  );
  onTestFinished(() => beacon.stop());

  await waitFor(() => status?.text.includes('Listening'));
  expect(first.bytes).toBe(0);
  first.beating = true;
  await first.waitForRows(([row]) => row.l === 'billing-api');
  await first.unplug();
  const second = await plugBeacon(sandbox, {name: 'ttyACM2'});
  await second.waitForRows(([row]) => row.l === 'billing-api');
  expect(status).toEqual({link: 'connected', text: expect.stringContaining('ttyACM2 (firmware 0.2.2)')});
  expect(stranger.bytes).toBe(0);
});

test('a port that takes nothing keeps only the newest line, and cannot be opened twice', async () => {
  const board = await plugBeacon(useSandbox());
  const connection = await openPort(board.port, () => {});
  onTestFinished(() => connection.close());
  await expect(openPort(board.port, () => {})).rejects.toThrow('is in use');

  board.wedge();
  // More than a pseudo-terminal holds; the firmware skips empty lines.
  connection.write('\n'.repeat(256 * 1024));
  for (let second = 1; second <= 1000; second++) {
    connection.write(snapshotLine(aBoard({sessions: [aSession()]}), second * 1000));
  }
  let draws = 0;
  board.onDraw = () => draws++;
  board.unwedge();
  await board.waitForRows(([row]) => row.age === 1000);
  expect(draws).toBe(1);
});
