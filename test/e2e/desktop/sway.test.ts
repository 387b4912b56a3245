import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {cacheFrontWindow, probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {startServer} from '../support/x11.ts';
import {startSway} from './sway.ts';

test('sway: focus, jumps, the windows of one process, and idle time', async () => {
  const sandbox = enterSandbox();
  const sway = await startSway(sandbox);
  const sessions = [await sway.open('foot')];
  const watched = async () => [...(await probePresence(sessions)).watched];
  expect(await watched()).toEqual([sessions[0].id]);

  // One server draws both of these, so only a typed prompt can tell their windows apart.
  startServer(sandbox, 'foot', ['--server', '--print-pid=foot.pid'], {stdio: 'ignore'});
  await waitFor(() => fs.existsSync(path.join(sandbox.home, 'foot.pid')));
  sessions.push(await sway.open('footclient'));
  await cacheFrontWindow(sessions[1]);
  sessions.push(await sway.open('footclient'));
  expect(await watched()).toEqual([]);
  await cacheFrontWindow(sessions[2]);
  expect(await watched()).toEqual([sessions[2].id]);
  await sandbox.run('swaymsg', ['move to workspace 2']);

  for (const session of sessions) {
    expect((await jumpTo(session)).reached).toBe('pane');
    expect(await watched()).toEqual([session.id]);
  }

  const idleMs = async () => (await probePresence([])).idleMs!;
  await waitFor(async () => (await idleMs()) >= 5000);
  await waitFor(async () => (await sandbox.run('wtype', ['a'])) && (await idleMs()) === 0);
});
