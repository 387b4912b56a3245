import xterm from '@xterm/headless';
import {expect, onTestFinished, test, vi} from 'vitest';
import {shellQuote} from '../../../src/core/text.ts';
import {bannerChannel, soundChannel} from '../../../src/device/desktop/channels.ts';
import {probePresence} from '../../../src/device/desktop/presence.ts';
import {jumpTo} from '../../../src/device/jump.ts';
import {health} from '../../../src/store/health.ts';
import {openBoards} from '../../../src/store/open-boards.ts';
import {processRef} from '../../../src/system/process/index.ts';
import {anAlert, standIn} from '../../device/desktop/support.ts';
import {CLI} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {announced} from '../support/x11.ts';
import {createServer, sessionOf, SLEEP} from './support.ts';

function skipAhead(ms) {
  vi.useFakeTimers({toFake: ['Date'], now: Date.now() + ms});
  onTestFinished(() => void vi.useRealTimers());
}

test('with tmux alone, only the pane that an attached client shows is watched, and only while it is used', async () => {
  const server = createServer(enterSandbox());
  const shown = await server.newSession('work');
  const sessions = [
    shown,
    await server.split(shown),
    await server.newWindow('work'),
    await server.newSession('aside'),
  ];
  expect(await probePresence(sessions)).toMatchObject({detached: true, watched: new Set()});

  await server.attach('work');
  expect(await probePresence(sessions)).toMatchObject({detached: false, watched: new Set([shown.id])});

  skipAhead(6 * 60_000);
  const later = await probePresence(sessions);
  expect(later.watched).toEqual(new Set());
  expect(later.idleMs).toBeGreaterThanOrEqual(6 * 60_000);
});

test('a client that reports focus is believed, for sessions and for boards', async () => {
  const server = createServer(enterSandbox());
  const session = await server.newSession('work');
  const {location, pane} = await server.newWindow('work');
  openBoards.write('board', {process: processRef(location.pid), env: location.env, focused: true});
  await server.tmux('set', '-g', 'focus-events', 'on');
  const client = await server.attach('work');

  await client.setFocus(false);
  expect(await probePresence([session])).toMatchObject({watched: new Set(), atBoard: false});

  await client.setFocus(true);
  skipAhead(60_000);
  expect(await probePresence([session])).toMatchObject({watched: new Set([session.id]), atBoard: false});

  await server.tmux('select-window', '-t', pane);
  expect(await probePresence([session])).toMatchObject({watched: new Set(), atBoard: true});

  // The board has lent its terminal to another program.
  openBoards.write('board', {
    process: processRef(location.pid),
    env: location.env,
    focused: false,
    isHidden: true,
  });
  expect(await probePresence([session])).toMatchObject({atBoard: false});
});

test.each(['on', 'off'])(
  'with the status line %s, an alert from a hidden pane reaches the client as a message, a notification and a bell, all as text',
  async (status) => {
    const sandbox = enterSandbox({env: {SSH_CONNECTION: '192.0.2.1 1 192.0.2.2 22', DISPLAY: ':0'}});
    const server = createServer(sandbox);
    await server.newSession('work');
    const session = await server.newWindow('work');
    await server.tmux('set', '-g', 'status', status);
    const alert = anAlert({
      session,
      title: '#[bg=red]#{pid}',
      body: `#(id) 9%Y ## '$HOME' "\\n" \u001B]0;x\u0007ok;`,
    });
    await expect(bannerChannel(() => [session]).send(alert)).rejects.toThrow('no terminal is attached');
    const client = await server.attach('work', {LC_TERMINAL: 'iTerm2', SSH_TTY: '/dev/pts/9'});

    expect(await bannerChannel(() => [session]).send(alert)).toBe('terminal notification and tmux message');
    expect(await soundChannel(() => [session]).send(alert)).toBe('terminal bell');

    const text = `bellboard: #[bg=red]#{pid} · #(id) 9%Y ## '$HOME' "\\n" ok;`;
    async function replay() {
      const terminal = new xterm.Terminal({cols: 80, rows: 24, allowProposedApi: true});
      const seen = {bells: 0, notified: [] as string[], messages: [] as string[]};
      terminal.onBell(() => seen.bells++);
      terminal.parser.registerOscHandler(9, (data) => seen.notified.push(data) > 0);
      for (const piece of client.output().split(/(?=\u001B)/)) {
        await new Promise<void>((resolve) => terminal.write(piece, resolve));
        seen.messages.push(terminal.buffer.active.getLine(23)!.translateToString(true).trim());
      }
      return seen;
    }
    await expect
      .poll(replay, {timeout: 20_000})
      .toEqual({bells: 1, notified: [text], messages: expect.arrayContaining([text])});
    expect(health.keys()).toEqual([]);
  },
);

test.each(['on', 'off'])(
  'with the status line %s, panes are drawn while a tmux message shows',
  async (status) => {
    const server = createServer(enterSandbox());
    const pane = await server.open(['cat'], {session: 'work'});
    await server.tmux('set', '-g', 'status', status);
    const session = await sessionOf(await pane.pid());
    const client = await server.attach('work');
    const terminal = new xterm.Terminal({cols: 80, rows: 24, allowProposedApi: true});
    const line = (row) => terminal.buffer.active.getLine(row)!.translateToString(true);
    let drawn = 0;
    async function screen() {
      const output = client.output();
      await new Promise<void>((resolve) => terminal.write(output.slice(drawn), resolve));
      drawn = output.length;
      return `${line(0)}\n${line(23)}`;
    }

    await bannerChannel(() => [session]).send(anAlert({session, title: 'first'}));
    await bannerChannel(() => [session]).send(anAlert({session}));
    await pane.type('still drawn');

    await expect.poll(screen, {timeout: 20_000}).toMatch(/still drawn\nbellboard: billing-api/);
    if (status === 'off') return;
    await expect.poll(screen, {timeout: 20_000}).toContain('[work]');
    expect(await server.tmux('show-options', '-t', 'work')).not.toMatch(/status-format|@bellboard/);
  },
);

test('the status line comes back when its client detaches during a message', async () => {
  const server = createServer(enterSandbox());
  const session = await server.newSession('work');
  const client = await server.attach('work');
  await bannerChannel(() => [session]).send(anAlert({session}));
  const options = () => server.tmux('show-options', '-t', 'work');
  expect(await options()).toContain('status-format');

  await server.tmux('detach-client', '-t', client.tty);

  await expect.poll(options, {timeout: 20_000}).not.toMatch(/status-format|@bellboard/);
});

test("iTerm2's tmux integration gets its notification and bell as a pane's output, and no stray byte", async () => {
  const server = createServer(enterSandbox());
  const session = await server.newSession('work');
  const client = await server.attach('work', {LC_TERMINAL: 'iTerm2'}, ['-CC']);

  await bannerChannel(() => [session]).send(anAlert({session}));
  await soundChannel(() => [session]).send(anAlert({session}));

  await waitFor(() => client.output().match(/\\007/g)?.length === 2, client.output);
  expect(client.output()).toContain(String.raw`%output ${session.pane} \033]9;bellboard: billing-api`);
  expect(client.output()).not.toContain('\u0007');
});

test.each([
  ['a terminal application', 'foot', false],
  ["an editor's or a wrapper's terminal", 'xterm-256color', true],
])('a session in %s (%s) that a pane started is in that pane: %s', async (_, TERM, isInside) => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  const inner = announced(sandbox, SLEEP);
  const script = sandbox.write('inner', `#!/bin/sh\nexec ${inner.words.map(shellQuote).join(' ')}\n`, 0o755);
  await server.open(['socat', '-', `EXEC:${script},pty,setsid,ctty`], {session: 'work', env: {TERM}});
  const session = await sessionOf(await inner.pid());
  await server.attach('work');

  expect((await probePresence([session])).watched.has(session.id)).toBe(isInside);
  expect((await jumpTo(session)).message).toContain(isInside ? 'selected in tmux' : 'no desktop');
});

test('an alert about no session goes to the terminal that was used last', async () => {
  const server = createServer(enterSandbox());
  const session = await server.newSession('work');
  const client = await server.attach('work');

  await bannerChannel(() => [session]).send(anAlert({title: '3 turns finished'}));

  await waitFor(() => client.output().includes('bellboard: 3 turns finished'), client.output);
});

test('`bellboard test` says so when its banner reached only the terminal', async () => {
  const sandbox = enterSandbox({env: {DISPLAY: 'stand-in'}});
  standIn(sandbox, 'canberra-gtk-play');
  const server = createServer(sandbox);
  const pane = await server.open(['sh'], {session: 'work'});
  await server.attach('work');

  await pane.type(`node ${shellQuote(CLI)} test approval --force\n`);

  expect(await pane.waitForText('Banners fall back to the terminal')).not.toContain('Sounds fall back');
});
