// A host's Codex session, through sshd, on the desk's banner, beacon and phone.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {plugBeacon} from './support/beacon.ts';
import {prepareCodex} from './support/codex.ts';
import {startNtfy} from './support/ntfy.ts';
import {command} from './support/responses-api.ts';
import {installBellboard, startSshd} from './support/sshd.ts';
import {startX11} from './support/x11.ts';

test("a host's Codex session reaches banner, beacon and phone, takes a tap, and is jumped to", async () => {
  const [desk, remote] = [useSandbox({sidecar: true}), useSandbox({sidecar: true})];
  const [x11, beacon, ntfy, wire, codex] = await Promise.all([
    startX11(desk),
    plugBeacon(desk),
    startNtfy(desk),
    startSshd(desk, remote),
    prepareCodex(remote),
  ]);
  installBellboard(remote);
  await remote.bellboard(['setup', '--yes']);
  // One that a login started would sit in sshd's private user namespace, and could not look into Codex's process.
  await remote.bellboard(['stream'], {input: ''});
  const tmux = createTmux(remote);
  const session = await codex.start(tmux, {project: 'infra'});
  const made = (name) => fs.existsSync(path.join(session.cwd, name));

  desk.configure({alerts: {away: {need: ['banner', 'phone']}}});
  const {phone} = await ntfy.pair(['--approvals', '--yes']);
  await desk.bellboard(['beacon', 'on', '--port', beacon.port]);
  await desk.bellboard(['away']);
  expect(await desk.bellboard(['hosts', 'add', 'devbox'])).toMatchObject({exitCode: 0});

  await session.prompt([command('touch allowed'), command('touch denied')]);
  const push = await phone.waitForButtons('touch allowed');
  expect(push.title).toContain('infra @devbox');
  await beacon.waitForRows(([row]) => row?.st === 'need' && row.l === 'infra @devbox');
  await x11.banners.waitForCount(1);
  expect((await x11.banners.dismiss())[0].title).toBe('infra @devbox needs permission');
  await phone.answer('touch allowed', 'Allow');
  await waitFor(() => made('allowed'));

  // The buttons end with the link, and the request gets new ones once that is back.
  const cutOff = await phone.waitForButtons('touch denied');
  wire.cut();
  await beacon.waitForRows(([row]) => row.st === 'start');
  await phone.waitForOutcome(cutOff);
  await phone.tap(cutOff, 'Allow');
  wire.mend();
  await phone.answer('touch denied', 'Deny', cutOff);
  await beacon.waitForRows(([row]) => row.st === 'idle');
  expect(made('denied')).toBe(false);

  await tmux.tmux('new-window', 'sleep 600');
  await createTmux(desk).open([process.execPath, CLI, 'jump', '1']);
  await waitFor(async () => (await tmux.tmux('list-clients', '-F', '#{pane_id}')) === session.pane.id);
});
