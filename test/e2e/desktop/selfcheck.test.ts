import fs from 'node:fs';
import {expect, test} from 'vitest';
import {bannerChannel} from '../../../src/device/desktop/channels.ts';
import {listDistrusted} from '../../../src/store/trust.ts';
import {anAlert, standIn} from '../../device/desktop/support.ts';
import {CLAUDE_SETTINGS, doctorProblems} from '../../support/install.ts';
import {CLI} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {startX11} from '../support/x11.ts';
import {adoptEnv, createServer} from './support.ts';

/** A pane that runs a command of bellboard when `start` is called, so that a terminal can attach first. */
async function openPane(server) {
  const script = 'trap : INT; while read -r command; do clear; "$0" "$1" $command; echo "exit $?"; done';
  const pane = await server.open(['sh', '-c', script, process.execPath, CLI], {session: 'work'});
  const history = () => server.tmux('capture-pane', '-pJ', '-S', '-', '-t', pane.id);
  /** Waits until this is the question that is open. */
  const asks = (text) =>
    waitFor(async () => {
      const open = /([^:]*)\n[^\n]*\[s\]kip:$/.exec((await history()).trimEnd())?.[1];
      return open?.replace(/\s+/g, ' ').includes(text);
    }, history);
  return {
    ...pane,
    asks,
    start: (command) => pane.type(`${command}\r`),
    async answer(text, reply) {
      await asks(text);
      await pane.type(`${reply}\r`);
    },
    /** Waits for that exit code, and gives all that was printed. */
    async exits(code) {
      await waitFor(async () => (await history()).trimEnd().endsWith(`exit ${code}`), history);
      const text = await history();
      await server.tmux('clear-history', '-t', pane.id);
      return text;
    },
    style: () => server.tmux('show-options', '-p', '-qv', '-t', pane.id, 'window-style'),
  };
}

test('on an X11 desktop a person confirms every capability, and a missed banner is distrusted until one is seen', async () => {
  const sandbox = enterSandbox();
  const x11 = await startX11(sandbox);
  adoptEnv(sandbox);
  sandbox.write(CLAUDE_SETTINGS, {});
  standIn(sandbox, 'canberra-gtk-play');
  standIn(sandbox, 'paplay');
  standIn(sandbox, 'pgrep', `rm ${sandbox.home}/locked`);
  const server = createServer(sandbox);
  const pane = await openPane(server);
  const other = await x11.xterm();
  const own = await x11.xterm(server.attachWords('work'));
  await waitFor(() => server.tmux('list-clients'));

  pane.start('setup');
  for (const question of ['keys to tmux?', 'status line?', 'replies?', 'terminals?']) {
    await pane.waitForText(new RegExp(`${question.replace('?', '\\?')}.*\\[y/n\\]`, 'i'));
    await pane.type('n\r');
  }
  await pane.waitForText('Go ahead?');
  await pane.type('\r');
  await pane.asks('Did you see a banner');
  await x11.banners.waitForCount(1);
  await pane.type('n\r');
  await pane.answer("a message in tmux's status line", 'y');
  expect(await pane.exits(0)).toMatch(/! Banner +You noticed nothing from D-Bus on X11[^]*phone pair/);
  await x11.banners.waitForCount(0);

  // The answer was a mistake. The user is told, and loses no banner.
  expect(await doctorProblems(sandbox)).toMatch(/You saw no test banner[^]*Distrusted: .*D-Bus on X11/);
  const channel = bannerChannel(() => []);
  expect(await channel.send(anAlert())).toBe('dunst over D-Bus (failed a self-check)');
  await x11.banners.waitForCount(1);
  await channel.withdraw('need-1');

  pane.start('selfcheck');
  await pane.answer('Did you see a banner', 'y');
  await pane.asks('Click the new banner');
  await x11.banners.waitForCount(1);
  await x11.banners.click();
  await pane.answer('Did you hear a sound?', 'n');
  await pane.answer('Now it tried paplay on X11', 'y');
  await pane.asks('turned green');
  await waitFor(async () => (await own.color()) !== '#000000');
  await pane.type('y\r');
  await pane.asks('its own colour again');
  await waitFor(async () => (await own.color()) === '#000000');
  await pane.type('y\r');
  await pane.asks('touch no key');
  await x11.press('Return');
  await pane.asks('Lock your screen');
  const xdotool = standIn(sandbox, 'xdotool', 'exec /usr/bin/xdotool "$@"');
  const lock = sandbox.write('locked', '');
  await waitFor(() => !fs.existsSync(lock));
  await x11.press('Return');

  await pane.asks("another application's window");
  await other.activate();
  await waitFor(() => xdotool.calls().some((call) => call.join(' ') === `getwindowpid ${other.id}`));
  await own.activate();
  await x11.press('Return');
  await pane.asks('jumps back here');
  await x11.press('Return');
  await other.activate();
  await pane.asks('Did the jump');
  expect(await x11.front()).toBe(own.id);
  await x11.press('y', 'Return');

  const output = await pane.exits(0);
  const marks = [...output.matchAll(/^([✓!✗?-]) ([A-Z]\w+)/gm)].map(([, mark, name]) => `${mark}${name}`);
  expect(marks.join(' ')).toBe('✓Process ✓Hooks ✓File ✓Banner ✓Click !Sound ✓Tint ✓Idle ✓Lock ✓Focus ✓Jump');
  expect(listDistrusted()).toEqual([{capability: 'sound', name: 'canberra-gtk-play on X11'}]);
  expect(await x11.banners.count()).toBe(0);

  pane.start('selfcheck');
  await pane.asks('Did you see a banner');
  await x11.banners.waitForCount(1);
  await pane.press('C-c');
  await pane.exits(130);
  await x11.banners.waitForCount(0);
});

test('in tmux alone it tries the message, the bell, focus events and a jump, and Ctrl-C restores the colour', async () => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  const pane = await openPane(server);
  await server.tmux(
    'set',
    '-g',
    'focus-events',
    'on',
    ';',
    'set',
    '-p',
    '-t',
    pane.id,
    'window-style',
    'bg=blue',
  );
  const elsewhere = await server.newWindow('work');
  const client = await server.attach('work');
  const tmux = standIn(sandbox, 'tmux', '/usr/bin/tmux "$@"');

  pane.start('selfcheck');
  await pane.answer("tmux's status line", 's');
  await pane.answer('bell', 's');
  await pane.asks('turned green');
  expect(await pane.style()).not.toBe('bg=blue');
  await pane.press('C-c');
  await pane.exits(130);
  expect(await pane.style()).toBe('bg=blue');

  pane.start('selfcheck --json');
  await pane.asks("tmux's status line");
  await waitFor(() => client.output().includes('This is a test of bellboard'));
  await pane.type('y\r');
  await pane.answer('bell', 'y');
  await pane.answer('turned green', 'n');
  await pane.asks('notices the key');
  client.type('\r');
  await pane.asks("another application's window");
  await client.setFocus(false);
  const countProbes = () => tmux.calls().filter((call) => call.includes('list-clients')).length;
  const before = countProbes();
  await waitFor(() => countProbes() > before + 1);
  await client.setFocus(true);
  await pane.type('\r');
  await pane.answer('another tmux window', '');
  await server.tmux('select-window', '-t', elsewhere.pane);
  await pane.asks('Did the jump');
  expect(await client.shows()).toBe(`work ${pane.id}`);
  await pane.type('y\r');

  const printed = await pane.exits(1);
  const {checks, distrusted} = JSON.parse(/^\{.*/m.exec(printed)[0]);
  expect(Object.fromEntries(checks.map(({capability, status}) => [capability, status]))).toMatchObject({
    banner: 'ok',
    click: 'unavailable',
    sound: 'ok',
    tint: 'failed',
    idle: 'ok',
    lock: 'unavailable',
    focus: 'ok',
    jump: 'ok',
  });
  expect(distrusted).toEqual([{capability: 'tint', name: 'the colours of tmux'}]);
});
