import fs from 'node:fs';
import {expect, test} from 'vitest';
import {jumpTo} from '../../../src/device/jump.ts';
import {knownServers} from '../../../src/device/terminal/tmux/tmux.ts';
import {startStatusBar} from '../../../src/device/terminal/tmux/status-bar.ts';
import {lastJumps, seenFlags} from '../../../src/store/user-flags.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLI} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {createServer} from './support.ts';

test('a jump reaches the exact pane across windows and sessions, and moves only the client that asked', async () => {
  const server = createServer(enterSandbox());
  const [home, other] = [await server.newSession('home'), await server.newSession('other')];
  await server.newSession('work');
  const target = await server.split(await server.newWindow('work'));
  const [asker, bystander] = [await server.attach('home'), await server.attach('other')];
  expect(await asker.shows()).toBe(`home ${home.pane}`);
  server.askFrom(asker);

  expect(await jumpTo(target)).toEqual({reached: 'pane', message: 'Jumped to billing-api.'});

  expect(await asker.shows()).toBe(`work ${target.pane}`);
  expect(await bystander.shows()).toBe(`other ${other.pane}`);
  expect(seenFlags.read(target.id)).toEqual({episode: 'e1', seen: true});
  expect(lastJumps.read(target.id)).toBeDefined();
});

test('within its own session a client is not switched, also when that session is one of a group', async () => {
  const server = createServer(enterSandbox());
  const first = await server.newSession('work');
  const target = await server.newWindow('work');
  const cover = await server.split(target);
  await server.tmux(
    'resize-pane',
    '-Z',
    '-t',
    cover.pane,
    ';',
    'new-session',
    '-d',
    '-s',
    'twin',
    '-t',
    'work',
  );
  const [asker, bystander] = [await server.attach('work'), await server.attach('twin')];
  await server.tmux('set-hook', '-g', 'client-session-changed', 'set -g @switched yes');
  server.askFrom(asker);

  await jumpTo(target);

  expect(await asker.shows()).toBe(`work ${target.pane}`);
  expect(await bystander.shows()).toBe(`twin ${first.pane}`);
  expect(await server.tmux('show', '-gqv', '@switched')).toBe('');
});

test('from a real popup or pane, the client that asked moves, although another typed since', async () => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  await server.newSession('home');
  const other = await server.newSession('other');
  const target = await server.newSession('work');
  fakeClaude(sandbox, {project: 'target', pid: target.location.pid});
  const [asker, bystander] = [await server.attach('home'), await server.attach('other')];
  const gate = `${sandbox.root}/gate`;
  const script = sandbox.write(
    'jump',
    `touch ${gate}.open; until rm ${gate}; do sleep 0.05; done; ${process.execPath} ${CLI} jump target`,
  );
  await server.tmux(
    'bind',
    '-n',
    'F1',
    'run-shell',
    '-C',
    `display-popup -E 'BELLBOARD_TMUX_CLIENT=#{client_tty} sh ${script}'`,
  );
  await server.tmux(
    'bind',
    '-n',
    'F2',
    'new-window',
    `sh ${script}`,
    ';',
    'bind',
    '-n',
    'F3',
    'run-shell',
    '-b',
    `touch ${gate}`,
  );

  for (const key of ['\u001BOP', '\u001BOQ']) {
    asker.type(key);
    await waitFor(() => fs.existsSync(`${gate}.open`));
    fs.rmSync(`${gate}.open`);
    bystander.type('\u001BOR');

    await waitFor(async () => (await asker.shows()) === `work ${target.pane}`, asker.output);
    expect(await bystander.shows()).toBe(`other ${other.pane}`);
    await server.tmux(
      'display-popup',
      '-C',
      '-c',
      asker.tty,
      ';',
      'switch-client',
      '-c',
      asker.tty,
      '-t',
      'home',
    );
  }
});

test('of two servers that both have that pane id, the asker moves to the right one', async () => {
  const sandbox = enterSandbox();
  const [near, far] = [createServer(sandbox, 'near'), createServer(sandbox, "far 'away")];
  await near.newSession('home');
  await far.newSession('work');
  const [decoy, target] = [await near.newWindow('home'), await far.newWindow('work')];
  expect(decoy.pane).toBe(target.pane);
  const asker = await near.attach('home');
  near.askFrom(asker);

  expect((await jumpTo(target)).reached).toBe('pane');

  await waitFor(async () => (await far.shownOn(asker.tty)) === `work ${target.pane}`, asker.output);
});

test('a nested tmux is reached through the pane that holds its client', async () => {
  const sandbox = enterSandbox();
  const [outer, inner] = [createServer(sandbox, 'outer'), createServer(sandbox, 'inner')];
  await outer.newSession('home');
  await inner.newSession('work');
  const target = await inner.newWindow('work');
  const holder = await outer.open(inner.attachWords('work'), {session: 'nest'});
  const innerTty = await waitFor(() => inner.tmux('list-clients', '-F', '#{client_tty}'));
  const asker = await outer.attach('home');
  outer.askFrom(asker);

  expect((await jumpTo(target)).reached).toBe('pane');

  expect(await asker.shows()).toBe(`nest ${holder.id}`);
  expect(await inner.shownOn(innerTty)).toBe(`work ${target.pane}`);
});

test("a pane that the session is not in, or another host's, is never used", async () => {
  const server = createServer(enterSandbox());
  const home = await server.newSession('home');
  const target = await server.newWindow('home');
  const asker = await server.attach('home');
  server.askFrom(asker);

  const inherited = await jumpTo({...target, location: {...target.location, pid: process.pid}});
  const remote = await jumpTo({...target, host: 'devbox'});

  expect(inherited).toEqual({reached: 'none', message: expect.stringContaining('no longer in tmux pane')});
  expect(remote).toEqual({reached: 'none', message: 'Its terminal is not known.'});
  expect(await asker.shows()).toBe(`home ${home.pane}`);
  expect(seenFlags.keys()).toEqual([]);
});

test('outside tmux, a detached pane is handed back as a command that attaches to it', async () => {
  const sandbox = enterSandbox();
  const [server, terminal] = [createServer(sandbox), createServer(sandbox, 'terminal')];
  await server.newSession('work');
  const target = await server.newWindow('work');

  const {reached, attach} = await jumpTo(target);

  expect(reached).toBe('none');
  await terminal.open(attach!.command);
  expect(await waitFor(() => server.tmux('list-clients', '-F', '#{pane_id}'))).toBe(target.pane);
});

test('a background session opens in one new window, whatever its label and arguments hold', async () => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  const home = await server.newSession('home');
  const asker = await server.attach('home');
  const command = ['sh', '-c', 'echo "attached $0 in $FOLDER"; exec sleep 3600', "$(job) '#{pid}';"];
  const location = {env: {}, pid: null, name: null, attach: {command, env: {FOLDER: 'a b;'}}};
  const session = aSession({label: '#{pid} #(x) #[bg=red];', location});
  expect(await jumpTo(session)).toMatchObject({reached: 'none', attach: location.attach});
  server.askFrom(asker);

  expect((await jumpTo(session)).reached).toBe('pane');
  const opened = await asker.shows();
  await server.paneOf(opened!.split(' ')[1]).waitForText("attached $(job) '#{pid}'; in a b;");
  await jumpTo(home);
  await jumpTo(session);

  expect(await asker.shows()).toBe(opened);
  expect((await server.tmux('list-windows', '-F', '#W')).split('\n').slice(1)).toEqual([
    '#{pid} #(x) [bg=red];',
  ]);
});

test("a click on a background session's banner opens it on a known server's client", async () => {
  const server = createServer(enterSandbox());
  const home = await server.newSession('home');
  const client = await server.attach('home');
  const statusBar = startStatusBar({notify() {}});
  statusBar.update(aBoard({sessions: [home]}));
  await waitFor(() => knownServers.keys().length);
  const attach = {command: ['sh', '-c', 'echo attached; exec sleep 3600'], env: {}};

  const {reached} = await jumpTo(aSession({location: {env: {}, pid: null, name: null, attach}}));

  expect(reached).toBe('pane');
  await server.paneOf((await client.shows())!.split(' ')[1]).waitForText('attached');
});
