import {expect, test} from 'vitest';
import {ADD_HOOKS} from '../../../src/device/terminal/tmux/sidebar/hooks.ts';
import {SIDEBAR_WIDTH} from '../../../src/device/terminal/tmux/sidebar/windows.ts';
import {SMALLEST} from '../../../src/tui/view/geometry.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {useSandbox} from '../../support/scratch.ts';
import {recordAlerts} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';

/** A tmux server with our keys, a session `work` of two windows with uneven panes, and one attached client. */
async function openDesk({sidecar = false} = {}) {
  const sandbox = useSandbox({sidecar, homeName: `o'brien #1 "$x"`});
  const [server, outer] = [createTmux(sandbox, 'inner'), createTmux(sandbox)];
  const {tmux} = server;
  const first = (await server.open(['sh'], {session: 'work', width: 140, height: 29})).id;
  await tmux('set', '-g', 'assume-paste-time', 0, ';', 'set', '-g', 'default-command', 'sh');
  const attach = async (session) => {
    const command = ['TMUX=', 'tmux', '-u', '-S', server.socket, 'attach', '-t', session];
    const terminal = await outer.open(command, {width: 140});
    // tmux 3.2a ignores the size that is given for a detached session.
    await terminal.resize(140, 30);
    await terminal.waitForText(`[${session}]`);
    return terminal;
  };
  const terminal = await attach('work');
  const create = (...args) => tmux(...args, '-d', '-P', '-F', '#{pane_id}');
  const second = await create('split-window', '-h', '-l', 43, '-t', first);
  await create('split-window', '-v', '-l', 7, '-t', second);
  const other = await create('new-window', '-t', 'work:1');
  await create('split-window', '-h', '-l', 31, '-t', other);
  const env = {TMUX: `${server.socket},0,0`};
  await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});

  const show = (target, format) => tmux('display', '-p', '-t', target, format);
  const sidebar = (format) => tmux('list-panes', '-a', '-f', '#{@bellboard_sidebar}', '-F', format);
  const describe = () => tmux('list-panes', '-a', '-F', '#S:#I #D #{@bellboard_sidebar} #F #{window_layout}');
  const until = (read, wanted) =>
    waitFor(
      async () => (await read()) === wanted,
      async () => `Wanted ${wanted} in:\n${await describe()}\n${await terminal.screen()}`,
    );
  return {
    sandbox,
    server,
    tmux,
    terminal,
    attach,
    env,
    first,
    second,
    other,
    show,
    sidebar,
    until,
    layout: (target) => show(target, '#{window_layout}'),
    waitForSidebarIn: (window) => until(() => sidebar('#S:#I'), window),
    addAgent: async (project, pane) =>
      fakeClaude(sandbox, {
        project,
        pid: await server.paneOf(pane).pid(),
        env: {...env, TMUX_PANE: pane},
      }).prompt(),
  };
}

test('the sidebar follows its client, marks the current session, and gives every layout back', async () => {
  const desk = await openDesk();
  const {tmux, terminal, layout, until, sidebar, waitForSidebarIn, first, second, other} = desk;
  await desk.addAgent('billing', first);
  await desk.addAgent('webshop', other);
  await tmux('set-hook', '-g', 'session-window-changed', 'set -g @mine ran');
  const snapshot = () => tmux('show-hooks', '-g', ';', 'show-hooks', '-gw', ';', 'show', '-g');
  await tmux('set', '-g', '@mine', 'ran');
  const before = {options: await snapshot(), first: await layout(first), other: await layout(other)};
  await tmux('set', '-gu', '@mine');

  await terminal.press('C-b', 'S');
  await waitForSidebarIn('work:0');
  await terminal.waitForText(/▌.*billing/);
  const pid = await sidebar('#{pane_pid}');
  expect(await sidebar('#{pane_active} #{pane_index} #{pane_width}')).toBe('0 3 34');

  await desk.sandbox.bellboard(['jump', 'webshop'], {env: desk.env});
  await waitForSidebarIn('work:1');
  await terminal.waitForText(/▌.*webshop/);
  expect(await layout(first)).toBe(before.first);
  expect(await sidebar('#{pane_active} #{pane_pid} #{@mine}')).toBe(`0 ${pid} ran`);

  // A zoomed window stays zoomed, both when the user enters it and when the sidebar leaves it.
  await tmux('resize-pane', '-Z', '-t', first);
  await terminal.press('C-b', 'BSpace');
  await until(() => desk.show('work:', '#D'), first);
  await desk.server.paneOf(await sidebar('#D')).waitForText(/▌.*billing/);
  expect([await sidebar('#I'), await desk.show(first, '#{window_zoomed_flag}')]).toEqual(['1', '1']);
  await tmux('resize-pane', '-Z', '-t', first);
  await waitForSidebarIn('work:0');
  expect(await layout(other)).toBe(before.other);
  await tmux('resize-pane', '-Z', '-t', second, ';', 'select-window', '-t', other);
  await waitForSidebarIn('work:1');
  expect(await desk.show('work:0', '#D #{window_zoomed_flag} #{window_layout}')).toBe(
    `${second} 1 ${before.first}`,
  );

  process.kill(Number(pid), 'SIGKILL');
  await until(() => layout(other), before.other);
  await until(snapshot, before.options);
});

test('the sidebar keeps no window alive, outlives its window, and stays with one of two clients', async () => {
  const desk = await openDesk();
  const {tmux, terminal, layout, until, sidebar, waitForSidebarIn, first} = desk;
  const before = await layout(first);
  await tmux('resize-pane', '-Z', '-t', first, ';', 'set', '-gw', 'synchronize-panes', 'on');
  await terminal.press('C-b', 'S');
  await waitForSidebarIn('work:0');
  expect(await sidebar('#{window_zoomed_flag} #{pane_active} #{pane_synchronized}')).toBe('1 0 0');
  await tmux('resize-pane', '-Z', '-t', first);
  const pid = await sidebar('#{pane_pid}');

  await tmux('new-window', '-t', 'work:2');
  await waitForSidebarIn('work:2');
  await terminal.type('exit\r');
  await waitForSidebarIn('work:0');
  expect(await tmux('list-windows', '-F', '#I')).toBe('0\n1');
  expect(await sidebar('#{pane_pid}')).toBe(pid);

  await tmux('new-window', '-t', 'work:2');
  await waitForSidebarIn('work:2');
  await tmux('kill-window', '-t', 'work:2');
  await waitForSidebarIn('work:0');

  await desk.server.open(['sh'], {session: 'play', width: 140, height: 29});
  const secondTerminal = await desk.attach('play');
  await secondTerminal.press('C-b', 'c');
  await terminal.press('C-b', '1');
  await waitForSidebarIn('work:1');
  await secondTerminal.press('C-b', 'S');
  await waitForSidebarIn('play:1');
  await secondTerminal.press('C-b', 'd');
  await waitForSidebarIn('work:1');
  await terminal.press('C-b', '0');
  await waitForSidebarIn('work:0');

  await terminal.press('C-b', 'S');
  await until(() => layout(first), before);
  await terminal.press('C-b', 'S');
  await waitForSidebarIn('work:0');
  await desk.sandbox.bellboard(['uninstall', '--yes'], {env: desk.env});
  await until(() => layout(first), before);
  const findOurLines = async () =>
    (await tmux('show-hooks', '-g', ';', 'show-hooks', '-gw', ';', 'show', '-g', ';', 'list-keys'))
      .split('\n')
      .filter((line) => line.includes('bellboard'));
  await expect.poll(findOurLines, {timeout: 20_000}).toEqual([]);

  // The sidebar may have been about to add its hooks again when its pane was killed.
  await desk.sandbox.run('tmux', ['-S', desk.server.socket, 'source-file', '-'], {input: ADD_HOOKS});
  expect(await findOurLines()).toEqual([]);
});

test('the sidebar keeps a dragged width only if the board fits into it', async () => {
  const {server, tmux, terminal, until, sidebar, waitForSidebarIn, addAgent, first} = await openDesk();
  await addAgent('billing', first);
  await terminal.press('C-b', 'S');
  await waitForSidebarIn('work:0');
  const pane = server.paneOf(await sidebar('#D'));
  // The sidebar knows a drag by comparing with the window that it last saw, and the mark shows that it saw one.
  await pane.waitForText('▌');

  await tmux('resize-pane', '-x', SMALLEST.width - 1, '-t', pane.id);
  await until(() => sidebar('#{pane_width}'), String(SIDEBAR_WIDTH));
  await pane.waitForNoText('Needs');
});

test('a visible sidebar silences no alert, and a session is named after its tmux window', async () => {
  const {sandbox, server, tmux, terminal, env, other, until} = await openDesk({sidecar: true});
  const alerts = recordAlerts(sandbox);
  await tmux('rename-window', '-t', other, 'my \u202Eshop');
  const pid = await server.paneOf(other).pid();
  const claude = fakeClaude(sandbox, {project: 'webshop', pid, env: {...env, TMUX_PANE: other}});
  await claude.prompt();
  const terminalName = async () => (await sandbox.status()).sessions[0].terminal;
  await until(terminalName, 'tmux work:1 my shop');

  await terminal.press('C-b', 'S');
  await terminal.waitForText('webshop');
  await tmux('rename-window', '-t', other, 'checkout');
  await claude.fail();
  await alerts.waitFor('webshop stopped with an error');
  await until(terminalName, 'tmux work:1 checkout');

  sandbox.configure({privacy: 'strict'});
  await until(terminalName, 'tmux work:1');
  await until(
    async () => (await sandbox.run('grep', ['-rl', 'checkout', `${sandbox.state}/live`])).stdout,
    '',
  );
});

test('the sidebar copes with a resize, a new pane and reloaded hooks, and ends with the last pane', async () => {
  const {sandbox, server, tmux, terminal, layout, until, sidebar, waitForSidebarIn, first, other} =
    await openDesk();
  const before = await layout(first);
  await terminal.press('C-b', 'S');
  await terminal.waitForText('keys');
  for (const width of [200, 80, 60, 40, 140]) {
    await terminal.resize(width, 30);
    await until(() => sidebar('#{window_width} #{pane_width}'), `${width} ${width <= 60 ? 1 : 34}`);
  }
  await terminal.waitForText('No sessions yet.');
  await tmux('set-hook', '-g', 'session-window-changed', 'set -g @mine ran');
  await terminal.press('C-b', '1');
  await waitForSidebarIn('work:1');
  expect(await layout(first)).toBe(before);
  expect(await tmux('show-hooks', '-g', 'session-window-changed')).toMatch(/@mine[^]*bellboard/);

  await tmux('split-window', '-v', '-t', other);
  await terminal.press('C-b', '0');
  await waitForSidebarIn('work:0');
  expect(await tmux('list-panes', '-t', other, '-F', '#{pane_width}')).toMatch(/^10[89]\n10[89]\n3[01]$/);

  await tmux('kill-window', '-t', other);
  const panes = await tmux('list-panes', '-f', '#{?@bellboard_sidebar,0,1}', '-F', '#D');
  for (const pane of panes.split('\n')) await tmux('kill-pane', '-t', pane);
  await waitFor(async () => (await sandbox.run('tmux', ['-S', server.socket, 'has-session'])).failed);
});
