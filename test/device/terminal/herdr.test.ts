import {once} from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {describe, expect, test} from 'vitest';
import {jumpTo} from '../../../src/device/jump.ts';
import {answers, enterPlatform, sessionAt, standIn, watchedOf} from '../desktop/support.ts';
import {waitForStart} from '../../support/wait.ts';

const KITTY = {TERM: 'xterm-kitty', KITTY_LISTEN_ON: 'unix:/kitty'};

/** A herdr session named `work` with two panes. It answers as herdr documents, unless `failures` names the method. */
async function startHerdr() {
  const sandbox = enterPlatform('linux', {WAYLAND_DISPLAY: 'wayland-0', XDG_CURRENT_DESKTOP: 'GNOME'});
  const socket = path.join(sandbox.root, 'sessions/work/herdr.sock');
  fs.mkdirSync(path.dirname(socket), {recursive: true});
  const start = (env = {}) => sandbox.run('/bin/sleep', ['60'], {detached: true, env}).pid;
  const shells = {'w1:p1': start(), 'w2:p1': start()};
  const herdr = {focused: 'w1:p1', failures: {}};

  function answer({id, method, params: {pane_id}}) {
    if (herdr.failures[method] || !shells[pane_id])
      return {id, error: {code: 'invalid_request', message: 'no'}};
    if (method === 'pane.process_info')
      return {id, result: {type: 'pane_process_info', process_info: {pane_id, shell_pid: shells[pane_id]}}};
    if (method === 'pane.focus') herdr.focused = pane_id;
    return {id, result: {type: 'pane_info', pane: {pane_id, focused: herdr.focused === pane_id}}};
  }
  const server = net.createServer((connection) =>
    createInterface({input: connection})
      .on('error', () => {})
      .once('line', (line) => {
        const request = JSON.parse(line);
        if (herdr.failures[request.method] !== 'silent')
          connection.end(`${JSON.stringify(answer(request))}\n`);
      }),
  );
  sandbox.onDispose(() => void server.close());
  await once(server.listen(socket), 'listening');

  // The panes still have the variables of the kitty window that started the server.
  const sessionIn = (pane, pid = shells[pane]) =>
    sessionAt(pid, {...KITTY, KITTY_WINDOW_ID: '99', HERDR_SOCKET_PATH: socket, HERDR_PANE_ID: pane});
  const windows = [{is_focused: true, tabs: [{is_focused: true, windows: [{id: 1, is_focused: true}]}]}];
  return Object.assign(herdr, {
    server,
    sessions: Object.keys(shells).map((pane) => sessionIn(pane)),
    sessionOutside: () => sessionIn('w2:p1', start()),
    kitty: standIn(sandbox, 'kitty', answers({ls: windows, 'focus-window': ''})),
    /** Runs each command in a kitty window of its own, numbered from 1. */
    async attach(commands, env = {}) {
      const pids = commands.map((_, index) => start({...KITTY, KITTY_WINDOW_ID: `${index + 1}`, ...env}));
      await Promise.all(pids.map(waitForStart));
      const rows = commands.map((command, index) => `${pids[index]} pts/${index} ${command}`);
      standIn(sandbox, 'ps', answers({'-axww': rows.join('\n')}));
    },
  });
}

// Its API is a Unix socket, and its terminal is found through `/proc`.
describe.runIf(process.platform === 'linux')('herdr, by its documented socket API', () => {
  test.each([
    ['herdr --session work', {}],
    ['/opt/bin/herdr session attach work', {}],
    ['herdr', {HERDR_SESSION: 'work'}],
  ])('a jump selects the pane, and then the terminal that runs `%s`', async (command, env) => {
    const herdr = await startHerdr();
    const [first, second] = herdr.sessions;
    await herdr.attach([command], env);
    expect(await watchedOf(first, second)).toEqual([first.id]);

    expect((await jumpTo(second)).reached).toBe('pane');

    expect(herdr.kitty.calls().at(-1)?.slice(-3)).toEqual(['focus-window', '--match', 'id:1']);
    expect(await watchedOf(first, second)).toEqual([second.id]);
  });

  test('with no client of its own, it is not watched, and a jump attaches', async () => {
    const herdr = await startHerdr();
    await herdr.attach([
      'herdr',
      'herdr --session play',
      'herdr --session work pane list',
      'herdr --remote box',
    ]);
    expect(await watchedOf(...herdr.sessions)).toEqual([]);
    expect((await jumpTo(herdr.sessions[1])).attach?.command).toEqual(['herdr', '--session', 'work']);
    expect(herdr.focused).toBe('w2:p1');
  });

  test('with two clients, no pane is proven to be watched', async () => {
    const herdr = await startHerdr();
    await herdr.attach(['herdr --session work', 'herdr --session work']);
    expect(await watchedOf(...herdr.sessions)).toEqual([]);
  });

  test('a process that only inherited the variables is not in the pane', async () => {
    const herdr = await startHerdr();
    await herdr.attach(['herdr --session work']);
    expect((await jumpTo(herdr.sessionOutside())).reached).toBe('none');
    expect([herdr.focused, herdr.kitty.calls()]).toEqual(['w1:p1', []]);
  });

  test.each(['refuses', 'silent'])('a jump says so when the pane was not selected: %s', async (failure) => {
    const herdr = await startHerdr();
    await herdr.attach(['herdr --session work']);
    herdr.failures['pane.focus'] = failure;
    expect(await jumpTo(herdr.sessions[1])).toEqual({
      reached: 'window',
      message: expect.stringContaining('herdr did not select its pane'),
    });
  });

  test('when the server is gone, the terminal that started it is not used', async () => {
    const herdr = await startHerdr();
    herdr.server.close();
    expect((await jumpTo(herdr.sessions[0])).reached).toBe('none');
    expect(herdr.kitty.calls()).toEqual([]);
  });
});
