// A host's Codex session, through sshd, on the desk's banner, beacon and phone.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {pressAfterReading} from '../support/board.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {plugBeacon} from './support/beacon.ts';
import {prepareCodex} from './support/codex.ts';
import {startNtfy} from './support/ntfy.ts';
import {command, failure, say, stall} from './support/responses-api.ts';
import {installBellboard, startSshd} from './support/sshd.ts';
import {startX11} from './support/x11.ts';

test("a host's Codex session reaches banner, beacon and phone, takes taps and replies, and is jumped to", async () => {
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
  await remote.bellboard(['config', 'set', 'replies.enabled', 'true']);
  // One that a login started would sit in sshd's private user namespace, and could not look into Codex's process.
  await remote.bellboard(['stream'], {input: ''});
  const tmux = createTmux(remote);
  const session = await codex.start(tmux, {project: 'infra'});
  const made = (name) => fs.existsSync(path.join(session.cwd, name));

  desk.configure({alerts: {away: {need: ['banner', 'phone']}}, replies: {enabled: true}});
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
  await phone.waitForOutcome(cutOff).catch((error) => {
    const alerts = desk.read(path.join(desk.state, 'alerts/current.json'));
    throw new Error(`${error.message}\n${sidecarOf(desk).describe()}\n${alerts}`);
  });
  await phone.tap(cutOff, 'Allow');
  wire.mend();
  await phone.answer('touch denied', 'Deny', cutOff);
  await beacon.waitForRows(([row]) => row.st === 'idle');
  expect(made('denied')).toBe(false);

  // A tap on the push about an error sends the reply, once.
  codex.api.script('Continue', [say('Carried on after the **tap**.')]);
  const errorPrompt = await session.prompt([failure(400, {message: 'Overloaded.'})]);
  const errorPush = await phone.waitForEvent(({actions}) => actions?.[0].label === 'Continue');
  await Promise.all([phone.tap(errorPush, 'Continue'), phone.tap(errorPush, 'Continue')]);
  expect(await phone.waitForOutcome(errorPush)).toBe('Your reply was sent: Continue');

  // The desk's board shows the conversation, and sends a reply and a stop.
  const deskTmux = createTmux(desk);
  const board = await deskTmux.open([process.execPath, CLI], {width: 140});
  await board.waitForText(errorPrompt);
  const text = codex.script([stall]);
  await board.press('>');
  await board.waitForText('Reply to infra');
  await board.type(text);
  await board.waitForText(text);
  await board.press('Enter');
  await waitFor(() => codex.api.received(text), board.screen);
  expect(codex.api.promptsWith(text).slice(-3)).toEqual([errorPrompt, 'Continue', text]);
  await board.waitForText('working');
  await pressAfterReading(board, 'C-x');
  await session.pane.waitForText('interrupted');
  expect((await desk.run('grep', ['-rlF', errorPrompt, desk.state])).stdout).toBe('');

  await tmux.tmux('new-window', 'sleep 600');
  await deskTmux.open([process.execPath, CLI, 'jump', '1']);
  await waitFor(async () => (await tmux.tmux('list-clients', '-F', '#{pane_id}')) === session.pane.id);
});
