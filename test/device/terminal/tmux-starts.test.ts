import fs from 'node:fs';
import {expect, test} from 'vitest';
import {findUser} from '../../../src/alerts/presence.ts';
import {listAttachedTerminals} from '../../../src/device/terminal/attached.ts';
import {watchHiddenPanes} from '../../../src/device/terminal/tmux/hidden-panes.ts';
import {createCachedRun, run} from '../../../src/system/run.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';

test.runIf(process.platform === 'linux')(
  'tmux is not started again for a detached server, and a client and its moves are noticed at once',
  async () => {
    const sandbox = enterSandbox();
    const server = createTmux(sandbox);
    const pane = await server.open(['sleep', '3600']);
    const ref = {pid: await pane.pid(), env: {TMUX: `${server.socket},1,0`, TMUX_PANE: pane.id}};

    async function probe() {
      const asked = [];
      const terminals = await listAttachedTerminals(ref, (program, args) => {
        asked.push(args[3]);
        return run(program, args);
      });
      return {asked, shown: terminals.map(({showsPane}) => showsPane)};
    }

    expect(await probe()).toEqual({asked: ['list-panes', 'list-clients'], shown: []});
    expect(await probe()).toEqual({asked: [], shown: []});

    await createTmux(sandbox, 'outer').open(['tmux', '-S', server.socket, 'attach'], {env: {TMUX: ''}});
    await waitFor(() => server.tmux('list-clients'));
    expect(await probe()).toEqual({asked: ['list-clients'], shown: [true]});
    await server.tmux('new-window', 'sleep 3600');
    expect(await probe()).toEqual({asked: ['list-clients'], shown: [false]});
  },
);

test.runIf(process.platform === 'linux')(
  'a key or a new client ends the certainty that a pane is hidden',
  async () => {
    const sandbox = enterSandbox();
    const [server, outer] = [createTmux(sandbox), createTmux(sandbox, 'outer')];
    const pane = await server.open(['sleep', '3600'], {session: 'hidden'});
    await server.open(['sleep', '3600'], {session: 'shown'});
    const ref = {pid: await pane.pid(), env: {TMUX: `${server.socket},1,0`, TMUX_PANE: pane.id}};
    const attach = (session) =>
      outer.open(['tmux', '-S', server.socket, 'attach', '-t', session], {env: {TMUX: ''}});
    const listTtys = async () =>
      (await server.tmux('list-clients', '-F', '#{client_tty}')).match(/\S+/g) ?? [];
    const watch = () => watchHiddenPanes([ref], createCachedRun());
    async function watchAfterLongPause() {
      for (const tty of await listTtys()) fs.utimesSync(tty, 1, 1);
      return watch();
    }
    const waitUntilHidden = () =>
      waitFor(async () => {
        const isHidden = await watchAfterLongPause();
        return isHidden?.() && isHidden;
      });

    const terminal = await attach('shown');
    await terminal.waitForText('[shown]');
    const beforeKey = await waitUntilHidden();
    await terminal.press('x');
    await waitFor(() => !beforeKey());
    // A second key so soon would leave the terminal's time as it is.
    expect(await watch()).toBeUndefined();

    const beforeClient = await waitUntilHidden();
    await (await attach('hidden')).waitForText('[hidden]');
    expect(beforeClient()).toBe(false);
    expect(await watchAfterLongPause()).toBeUndefined();
  },
);

test.runIf(process.platform === 'linux')(
  "tmux's answers are reused for an old result, and never while a session needs the user",
  async () => {
    const sandbox = enterSandbox();
    const server = createTmux(sandbox);
    const pane = await server.open(['sleep', '3600'], {session: 'hidden'});
    await server.open(['sleep', '3600'], {session: 'shown'});
    const attach = ['tmux', '-S', server.socket, 'attach', '-t', 'shown'];
    await (await createTmux(sandbox, 'outer').open(attach, {env: {TMUX: ''}})).waitForText('[shown]');
    const tty = await server.tmux('list-clients', '-F', '#{client_tty}');
    const env = {TMUX: `${server.socket},1,0`, TMUX_PANE: pane.id};
    const location = {pid: await pane.pid(), env, name: 'hidden'};
    const calls = sandbox.write('calls', '');
    const realTmux = (await sandbox.run('sh', ['-c', 'command -v tmux'])).stdout;
    sandbox.write(`${sandbox.bin}/tmux`, `#!/bin/sh\necho >> ${calls}\nexec ${realTmux} "$@"\n`, 0o755);

    async function countStarts(state) {
      const before = sandbox.read(calls).length;
      fs.utimesSync(tty, 1, 1);
      await findUser(
        aBoard({sessions: [aSession({state, episode: state, unseen: true, sinceMs: 0, location})]}),
      );
      return sandbox.read(calls).length - before;
    }

    await waitFor(async () => (await countStarts('done')) === 0);
    for (let probe = 0; probe < 3; probe++) expect(await countStarts('approval')).toBeGreaterThan(0);
  },
);
