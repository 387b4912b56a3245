import fs from 'node:fs';
import {expect, test} from 'vitest';
import {notifyTerminal} from '../../src/device/terminal/notify.ts';
import {cacheFrontWindow} from '../../src/device/desktop/presence.ts';
import {jumpTo} from '../../src/device/jump.ts';
import {listAttachedTerminals} from '../../src/device/terminal/attached.ts';
import {applyTint, findTintTargets, restoreTints} from '../../src/device/terminal/tint/tints.ts';
import {createCachedRun} from '../../src/system/run.ts';
import {anAlert} from '../device/desktop/support.ts';
import {adoptEnv, sessionOf, SLEEP} from '../e2e/desktop/support.ts';
import {announced, startServer, startX11} from '../e2e/support/x11.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';
import {openSession, terminalNameOf, waitForBusName, watchedOf} from './support.ts';

async function enterX11() {
  const sandbox = enterSandbox();
  const desktop = await startX11(sandbox);
  adoptEnv(sandbox);
  const frontTitle = async () => (await sandbox.run('xdotool', ['getactivewindow', 'getwindowname'])).stdout;
  async function frontColor() {
    const args = ['-window', await desktop.front(), '-crop', '1x1+300+200', '-depth', '8', 'txt:-'];
    return /#[\dA-F]{6}/.exec((await sandbox.run('import', args)).stdout)?.[0].toLowerCase();
  }
  async function expectTint({location}) {
    const before = await frontColor();
    for (const target of await findTintTargets(location, createCachedRun()))
      await applyTint(target, {full: '#e5484d', faint: '#3b1b1c'});
    await expect.poll(frontColor).toBe('#3b1b1c');
    await restoreTints();
    await expect.poll(frontColor).toBe(before);
  }
  return {sandbox, desktop, frontTitle, expectTint};
}

test('kitty: tabs, tint and a notification', async () => {
  const {sandbox, desktop, frontTitle, expectTint} = await enterX11();
  sandbox.write(
    '.config/kitty/kitty.conf',
    `allow_remote_control socket-only\nlisten_on unix:${sandbox.root}/kitty\n`,
  );
  const first = await openSession(sandbox, ['kitty']);
  const remote = ['kitty', '@', '--to', first.location.env.KITTY_LISTEN_ON];
  const second = await openSession(sandbox, [...remote, 'launch', '--type=tab', '--title=second']);
  await expect.poll(() => watchedOf(first, second)).toEqual([second.id]);

  await desktop.xterm();
  expect(await watchedOf(first, second)).toEqual([]);
  for (const session of [first, second]) {
    expect((await jumpTo(session)).reached).toBe('pane');
    await expect.poll(() => watchedOf(first, second)).toEqual([session.id]);
  }
  await expect.poll(frontTitle).toBe('second');
  await expectTint(second);

  const [attached] = await listAttachedTerminals(first.location, createCachedRun());
  expect(await notifyTerminal(attached, anAlert())).toEqual(['terminal notification']);
  await desktop.banners.waitForCount(1);
  expect(await desktop.banners.dismiss()).toMatchObject([{title: 'billing-api needs permission'}]);
});

test('Konsole: a jump selects the tab, and only the current tab is watched', async () => {
  const {sandbox, desktop, frontTitle} = await enterX11();
  const tabs = ['first', 'second'].map((title) => ({title, ...announced(sandbox, SLEEP)}));
  const lines = tabs.map(({title, words}) => {
    const script = sandbox.write(
      title,
      `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')}\n`,
      0o755,
    );
    const profile = `[General]\nName=${title}\nCommand=${script}\nLocalTabTitleFormat=${title}\n`;
    sandbox.write(`.local/share/konsole/${title}.profile`, profile);
    return `profile: ${title}\n`;
  });
  sandbox.run('konsole', ['--tabs-from-file', sandbox.write('tabs', lines.join(''))], {stdio: 'ignore'});
  const sessions = await Promise.all(tabs.map(async ({pid}) => sessionOf(await pid())));
  await expect.poll(frontTitle).toContain('Konsole');

  for (const [index, session] of sessions.entries()) {
    await desktop.xterm();
    expect(await watchedOf(...sessions)).toEqual([]);
    expect((await jumpTo(session)).reached).toBe('pane');
    await expect.poll(frontTitle).toContain(tabs[index].title);
    expect(await watchedOf(...sessions)).toEqual([session.id]);
  }
});

test('GNOME Terminal: exact with one terminal, and the right window with two', async () => {
  const {sandbox, desktop, frontTitle, expectTint} = await enterX11();
  startServer(sandbox, '/usr/libexec/gnome-terminal-server', [], {stdio: 'ignore'});
  await waitForBusName(sandbox, 'org.gnome.Terminal');
  const first = await openSession(sandbox, ['gnome-terminal', '--title=first', '--']);
  await expect.poll(() => watchedOf(first)).toEqual([first.id]);
  await cacheFrontWindow(first);
  await expectTint(first);
  await desktop.xterm();
  expect((await jumpTo(first)).reached).toBe('pane');
  expect(await frontTitle()).toBe('first');

  const second = await openSession(sandbox, ['gnome-terminal', '--title=second', '--']);
  await waitFor(async () => {
    await sandbox.run('xdotool', ['search', '--name', '^second$', 'windowactivate']);
    return (await frontTitle()) === 'second';
  });
  expect(await watchedOf(first, second)).toEqual([]);
  expect((await jumpTo(first)).reached).toBe('window');
  expect(await frontTitle()).toBe('first');
});

test('a terminal is known by its program, whatever variables it has', async () => {
  const {sandbox} = await enterX11();
  const inherited = {TERM_PROGRAM: 'WezTerm', WEZTERM_PANE: '0', XTERM_VERSION: 'XTerm', VTE_VERSION: '7600'};
  expect(await terminalNameOf(await openSession(sandbox, ['konsole', '-e'], inherited))).toBe('Konsole');
  const editor = {TERM_PROGRAM: 'vscode'};
  expect(await terminalNameOf(await openSession(sandbox, ['kitty'], editor))).toBe('kitty');

  // A copy under another name stands for a fork.
  const fork = `${sandbox.bin}/fork`;
  fs.copyFileSync('/usr/bin/konsole', fork);
  expect(await terminalNameOf(await openSession(sandbox, [fork, '-e'], inherited))).toBeUndefined();
});
