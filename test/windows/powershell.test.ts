// The scripts of the Windows desktop, in the real PowerShell. The other tests here run the scripts that start the
// sidecar and that check a pid.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {WINDOWS_SOUND} from '../../src/device/desktop/backends/sounds.ts';
import {toast} from '../../src/device/desktop/backends/toast.ts';
import {windows} from '../../src/device/desktop/platforms/windows.ts';
import {cacheFrontWindow} from '../../src/device/desktop/presence.ts';
import {jumpTo} from '../../src/device/jump.ts';
import {run} from '../../src/system/run.ts';
import {anAlert, sessionAt} from '../device/desktop/support.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

// Our scripts have 10 seconds, which Wine can overrun on a loaded machine.
const SLOW = {retry: 3};

const readFront = () => windows.windows.front(run);
const waitForFront = (name) =>
  waitFor(
    async () => (await readFront())?.application === name,
    async () => JSON.stringify(await readFront()),
  );

/** Opens Notepad under that name, and waits until its window is in front. */
async function openWindow(sandbox, name) {
  const file = path.join(sandbox.bin, `${name}.exe`);
  fs.copyFileSync(path.join(process.env.SystemRoot, 'notepad.exe'), file);
  void sandbox.run(file, [], {stdio: 'ignore', windowsHide: false});
  await waitForFront(name);
}

test(
  'presence is probed, and the window of a session without a pid is learned and raised',
  SLOW,
  async () => {
    const sandbox = enterSandbox();
    const session = {...sessionAt(null, {WT_SESSION: 'guid'}), id: 'codex-1'};
    await openWindow(sandbox, 'WindowsTerminal');
    expect(await windows.idleMs(run)).toBeGreaterThanOrEqual(0);
    expect(await windows.isLocked(run)).toBe(false);
    await cacheFrontWindow(session);

    await openWindow(sandbox, 'browser');
    expect(await jumpTo({...session, id: 'codex-2'})).toMatchObject({reached: 'none'});
    expect(await jumpTo(session)).toMatchObject({reached: 'window'});
    await waitForFront('WindowsTerminal');

    await openWindow(sandbox, 'LogonUI');
    await waitFor(() => windows.isLocked(run));
  },
);

test('the toast scripts parse, and stop at the notification API, which Wine lacks', SLOW, async () => {
  enterSandbox();
  const missingApi = 'Unable to find type';
  await expect(toast.check({})).rejects.toThrow(missingApi);
  await expect(toast.deliver(anAlert({title: `'"; 漢`}))).rejects.toThrow(missingApi);
  await expect(toast.withdraw({id: 'tag'})).rejects.toThrow(missingApi);
});

test('the sound script parses, and stops at the sound file, which Wine lacks', SLOW, async () => {
  enterSandbox();
  await expect(WINDOWS_SOUND.deliver(anAlert())).rejects.toThrow('sound file');
});
