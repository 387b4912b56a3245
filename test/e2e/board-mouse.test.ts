import {expect, test} from 'vitest';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';

const [LEFT, WHEEL_UP, WHEEL_DOWN] = [0, 64, 65];

// The reports go to an attached tmux client, as a terminal sends them, and that tmux passes them on to the board.
test('at 40 columns the mouse selects, scrolls, presses hints and jumps, and a setting turns it off', async () => {
  const sandbox = useSandbox();
  const server = createTmux(sandbox, 'inner');
  const there = await server.open(['sh', '-c', 'echo over there; cat']);
  const env = {TMUX: `${server.socket},0,0`, TMUX_PANE: there.id};
  await fakeClaude(sandbox, {project: 'working', pid: await there.pid(), env}).prompt();
  await fakeClaude(sandbox, {project: 'asking'}).ask('Bash', {command: 'echo hello'});
  const board = await server.open([process.execPath, CLI], {session: 'board'});
  await server.tmux('set', '-g', 'mouse', 'on');
  const attach = ['TMUX=', 'tmux', '-u', '-S', server.socket, 'attach', '-t', 'board'];
  const terminal = await createTmux(sandbox).open(attach, {width: 40, height: 24});

  async function point(text, button = LEFT, times = 1) {
    const lines = (await terminal.waitForText(text)).split('\n');
    const y = lines.findIndex((line) => line.includes(text));
    const report = `\u001B[<${button};${lines[y].indexOf(text) + 1};${y + 1}`;
    await terminal.type((button === LEFT ? `${report}M${report}m` : `${report}M`).repeat(times));
  }

  await point('y allow');
  await terminal.waitForText('A click never answers');
  await point('◐ working');
  await terminal.waitForNoText('$ echo hello');
  await point('◐ working', WHEEL_UP);
  await terminal.waitForText('$ echo hello');
  await point('? keys');
  await point('Requests', WHEEL_DOWN, 2);
  await terminal.waitForNoText('Requests');
  await terminal.press('?');
  await point('◐ working', LEFT, 2);
  await terminal.waitForText('over there');

  const takesMouse = () => server.tmux('display', '-p', '-t', board.id, '#{mouse_any_flag}');
  expect(await takesMouse()).toBe('1');
  await sandbox.bellboard(['config', 'set', 'mouse', 'false']);
  await waitFor(async () => (await takesMouse()) === '0');
});
