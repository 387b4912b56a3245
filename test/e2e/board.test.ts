import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {livenessOf} from '../../src/system/process/index.ts';
import {OPTIONS} from '../../src/device/terminal/tmux/tmux.ts';
import {pressAfterReading, startBoard} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {listChildren} from '../support/processes.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {isAlive, recordAlerts} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';

const COMMAND = `${process.execPath} ${CLI}`;

function cacheStamp(sandbox) {
  const file = path.join(sandbox.state, `cache/command-board.${process.version}`);
  return fs.statSync(file, {throwIfNoEntry: false})?.mtimeMs;
}

function setUp() {
  const sandbox = useSandbox();
  const tmux = createTmux(sandbox);
  const answered = () => fs.existsSync(path.join(sandbox.state, 'answers'));
  return {sandbox, tmux, answered};
}

/** The usage view loads together with Ink. */
async function waitForInk(pane) {
  await pane.press('u');
  await pane.waitForNoText('? keys');
  await pane.waitForText('Usage');
  await pane.press('Escape');
  await pane.waitForText('? keys');
}

test('it follows sessions, marks and the size of the terminal, and leaves no debris', async () => {
  const {sandbox, tmux} = setUp();
  const board = await startBoard(tmux, {env: {NO_COLOR: '1'}});
  await board.waitForText('No sessions yet');
  await waitForInk(board);
  const session = fakeClaude(sandbox, {project: '결제-🚀'});
  await session.prompt();
  await session.stop('환불을 처리했습니다');
  await board.waitForText(/✓ 결제-🚀 +done •/);
  await board.press('x');
  await board.waitForNoText('•');
  await pressAfterReading(board, 'm');
  await board.waitForText(/🚀 +muted/);
  expect(await board.screen({colors: true})).not.toMatch(/\[(?:3[0-8]|9\d)/);

  for (const [width, height] of [
    [24, 8],
    [250, 50],
    [60, 12],
    [60, 30],
    [100, 9],
  ]) {
    await board.resize(width, height);
    await waitFor(async () => {
      const lines = (await board.screen()).split('\n');
      const count = (text) => lines.filter((line) => line.includes(text)).length;
      const isFull =
        lines.length === height && lines[0].includes('bellboard') && lines.at(-1).includes('? keys');
      return isFull && count('› 1 ✓') === 1 && count('? keys') === 1;
    }, board.screen);
  }
  await session.kill();
  await board.waitForText('No sessions yet');
});

test('the terminal is given back on Ctrl-Z, on a crash, on a signal and on q', async () => {
  const {sandbox, tmux} = setUp();
  const shell = await tmux.open(['bash', '--norc'], {env: {PS1: 'ready$ '}});
  const modes = () =>
    tmux.tmux('display', '-p', '-t', shell.id, '#{alternate_on}#{cursor_flag}#{wrap_flag}#{mouse_any_flag}');
  const boardPid = () => waitFor(() => parseInt(fs.readdirSync(path.join(sandbox.state, 'boards'))[0]));
  const crash = sandbox.write(
    'crash.cjs',
    "process.on('SIGUSR2', () => { throw new Error('made to crash'); });",
  );

  async function runUntil(command, end) {
    await shell.waitForText(/ready\$\s*$/);
    await shell.type(`${command}\n`);
    await shell.waitForText('? keys');
    await waitForInk(shell);
    expect(await modes()).toBe('1001');
    await end();
    await shell.waitForText(/ready\$\s*$/);
    expect(await modes()).toBe('0110');
    expect(await shell.screen()).not.toContain('? keys');
  }

  await runUntil(COMMAND, () => shell.press('C-z'));
  await runUntil('fg', () => shell.press('q'));
  const firstStamp = await waitFor(() => cacheStamp(sandbox));
  await runUntil(COMMAND, async () => process.kill(await boardPid(), 'SIGTERM'));
  // The second start took the code that the first one saved, although that changed V8's flags on its way.
  expect(cacheStamp(sandbox)).toBe(firstStamp);
  await runUntil(`NODE_OPTIONS='-r ${crash}' ${COMMAND}`, async () =>
    process.kill(await boardPid(), 'SIGUSR2'),
  );
  expect(await shell.screen()).toContain('made to crash');
  expect(fs.readdirSync(path.join(sandbox.state, 'boards'))).toEqual([]);
});

test('a board that stays open saves its code cache early, and only then', async () => {
  const {sandbox, tmux} = setUp();
  const first = await startBoard(tmux);
  const stamp = await waitFor(() => cacheStamp(sandbox));
  const second = await startBoard(tmux);
  for (const board of [first, second]) {
    const pid = await board.pid();
    await board.press('C-c');
    await waitFor(() => !isAlive(pid));
  }
  expect(cacheStamp(sandbox)).toBe(stamp);
});

test('text from before the first frame decides nothing, and nor does a paste', async () => {
  const {sandbox, tmux, answered} = setUp();
  await fakeClaude(sandbox, {project: 'first'}).ask('Bash', {command: 'echo first'});
  const {decision} = await fakeClaude(sandbox, {project: 'second'}).ask('Bash', {command: 'echo second'});
  const gate = path.join(sandbox.root, 'gate');
  const board = await tmux.open(['sh', '-c', `until [ -e ${gate} ]; do sleep 0.02; done; exec ${COMMAND}`]);
  await board.type('yjy');
  await board.waitForText('yjy');
  sandbox.write(gate, '');
  await board.waitForText('You are typing into bellboard');

  await tmux.tmux('set-buffer', 'y');
  await tmux.tmux('paste-buffer', '-p', '-t', board.id);
  await board.waitForText('Pasted text does nothing');
  expect(answered()).toBe(false);

  const other = await startBoard(tmux);
  await other.press('j');
  await other.waitForText('$ echo second');
  await other.decide('n');
  expect(await decision).toMatchObject({behavior: 'deny'});
  await board.waitForNoText('echo second');
  await board.press('l');
  expect(await board.waitForText('second: you denied Bash from the board')).not.toContain('echo');
});

test('the popup opens at the size of its content or of a smaller terminal, closes on its own key, and after a jump', async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  const server = createTmux(sandbox, 'inner');
  const there = await server.open(['sh', '-c', 'echo over there; cat']);
  await server.open(['sh', '-c', 'echo over here; cat'], {session: 'here'});
  const env = {TMUX: `${server.socket},0,0`};
  const session = fakeClaude(sandbox, {pid: await there.pid(), env: {...env, TMUX_PANE: there.id}});
  await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});
  await session.prompt();
  const attach = ['TMUX=', 'tmux', '-u', '-S', server.socket, 'attach', '-t', 'here'];
  const terminal = await createTmux(sandbox).open(attach, {width: 120});
  await terminal.waitForText('over here');
  await waitFor(async () => (await server.tmux('show', '-gqv', OPTIONS.popupHeight)) === '11');

  await terminal.press('M-z');
  const screen = await terminal.waitForText('? keys');
  expect(/┌[^]*┘/.exec(screen)[0].split('\n')).toHaveLength(11);
  await terminal.press('M-z');
  await terminal.waitForNoText('┌');

  await terminal.resize(80, 10);
  await waitFor(async () => (await server.tmux('list-clients', '-F', '#{client_height}')) === '10');
  await terminal.press('M-z');
  await terminal.waitForText(/^┌─{78}┐[^]*\? keys/);
  await terminal.press('Escape');
  await terminal.waitForNoText('┌');
  await terminal.press('M-z');
  // tmux draws the border before the board has started, so this key comes early.
  await terminal.waitForText('┌');
  await terminal.press('1');
  await terminal.waitForText('over there');
  await terminal.waitForNoText('┌');
});

test('s runs setup in the same terminal, and the board comes back with the hooks installed', async () => {
  const {sandbox, tmux} = setUp();
  fakeClaude(sandbox);
  const board = await startBoard(tmux, {height: 60});
  await board.waitForText('Watching only');
  await board.press('s');
  await board.waitForText(/\[Y\/n]/i);
  await waitFor(async () => {
    const screen = await board.screen();
    if (/\[Y\/n]\s*$/i.test(screen)) await board.press('Enter');
    return screen.includes('Press any key') || screen.includes('? keys');
  }, board.screen);
  await board.press('F12');
  await board.waitForText('? keys');
  await board.waitForNoText('Watching only');
});

test('the demo takes an answer and a reply, and leaves no file and no process', async () => {
  const {sandbox, tmux} = setUp();
  fakeClaude(sandbox, {project: 'real-session'});
  const files = () => new Set(fs.readdirSync(sandbox.home, {recursive: true}));
  fs.mkdirSync(sandbox.state, {recursive: true});
  const before = files();
  const board = await startBoard(tmux, {args: ['demo']});
  const screen = await board.waitForText('! force-push');
  expect(screen).toMatch(/made up[^]*error •[^]*done •[^]*working[^]*background/);
  expect(screen).not.toContain('real-session');
  await board.decide('y');
  await board.waitForText(/◐ billing-api/);
  await board.type('/checkout');
  await board.waitForText('1 of 6 match');
  await board.press('Enter');
  await board.waitForText(/src\/cart\.ts \+12 -3[^]*Shall I fix them/);
  await pressAfterReading(board, '>');
  await board.waitForText('Reply to web');
  await board.type('Fix them');
  await board.waitForText('> Fix them');
  await pressAfterReading(board, 'Enter');
  await board.waitForText(/You\s+Fix them[^]*Your reply arrived/);

  const pid = await board.pid();
  const started = [pid, ...listChildren(pid)];
  await board.press('q');
  await waitFor(() => started.every((each) => livenessOf({pid: each, start: null, domain: null}) === 'dead'));
  expect(files()).toEqual(before);
  expect(fs.readdirSync(sandbox.env.TMPDIR).filter((name) => name.includes('demo'))).toEqual([]);
});

test('of two boards that answer at once, one is heard and the other is told', async () => {
  const {sandbox, tmux} = setUp();
  const {decision} = await fakeClaude(sandbox).ask('Bash', {command: 'echo once'});
  const boards = await Promise.all([startBoard(tmux), startBoard(tmux)]);
  const outcome = /Sent to|Another answer came first|answered elsewhere/;
  const screens = await Promise.all([boards[0].decide('y', outcome), boards[1].decide('n', outcome)]);
  const heard = screens.flatMap((screen) => /Sent to .*: (\w+) \(echo once\)/.exec(screen)?.[1] ?? []);
  expect(heard).toEqual([(await decision).behavior]);
});

test('outside tmux, a jump to a pane that no terminal shows borrows this one, and the board comes back', async () => {
  const {sandbox, tmux} = setUp();
  const server = createTmux(sandbox, 'inner');
  const there = await server.open(['sh', '-c', 'echo over there; cat']);
  const env = {TMUX: `${server.socket},0,0`, TMUX_PANE: there.id};
  await fakeClaude(sandbox, {pid: await there.pid(), env}).prompt();
  const board = await tmux.open(['-u', 'TMUX', '-u', 'TMUX_PANE', process.execPath, CLI]);
  await board.waitForText('⏎ jump');
  await waitForInk(board);
  await board.press('Enter');
  await board.waitForText('over there');
  await board.type('quit typing\n');
  await there.waitForText('quit typing');
  await server.tmux('detach-client', '-s', 's1');
  await board.waitForText('⏎ jump');
  await board.press('?');
  await board.waitForText('Requests');
});
