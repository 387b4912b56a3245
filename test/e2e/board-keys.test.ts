import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {expect, test} from 'vitest';
import {pressAfterReading, startBoard} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';

// The real board with its real timers. The pauses here are the user's pace, so they are part of what is tested.
const TYPING = 'You are typing into bellboard';

function setUp() {
  const sandbox = useSandbox();
  const tmux = createTmux(sandbox);

  async function ask(project, command) {
    const session = fakeClaude(sandbox, {project});
    return {session, ...(await session.ask('Bash', {command}))};
  }

  /** Presses keys, `gapMs` apart. The tmux server keeps the time, so a slow test process does not stretch the gaps. */
  function pressAll(pane, keys, gapMs) {
    const commands = keys.flatMap((key) => [
      ';',
      'run-shell',
      '-d',
      gapMs / 1000,
      ';',
      'send-keys',
      '-t',
      pane.id,
      key,
    ]);
    return tmux.tmux(...commands.slice(5));
  }

  const keysOf = (text) => text.split('').map((key) => ({' ': 'Space', '⏎': 'Enter'})[key] ?? key);
  const typeText = (pane, text, gapMs) => pressAll(pane, keysOf(text), gapMs);
  const hasAnswered = () => fs.existsSync(path.join(sandbox.state, 'answers'));
  return {sandbox, tmux, ask, pressAll, typeText, hasAnswered};
}

test('typed text answers nothing, mutes nothing, and never reaches the shell', async () => {
  const {tmux, ask, typeText, hasAnswered} = setUp();
  await ask('api', 'rm -rf data');
  const board = await tmux.open(['sh', '-c', `${process.execPath} ${CLI}; echo the board has quit; cat`]);
  await board.waitForText('$ rm -rf data');
  await pause(1000);
  for (const [text, gapMs] of [
    ['you', 350],
    ['now⏎', 130],
    ['Me', 130],
    ['quick fix⏎', 60],
  ]) {
    await typeText(board, text, gapMs);
    await board.waitForText(TYPING);
    await board.press('Escape');
    await board.waitForNoText(TYPING);
  }

  // The lock outlasts a hesitation, in the usage view too.
  await board.press('u');
  await board.waitForText('Usage');
  await pause(700);
  await typeText(board, 'oqy', 600);
  expect(await board.waitForText(TYPING)).toContain('Usage');
  await pressAfterReading(board, 'q');
  expect(await board.waitForText('$ rm -rf data')).not.toContain('muted');
  expect(hasAnswered()).toBe(false);
  await pressAfterReading(board, 'q');
  await board.waitForText('the board has quit');
});

test('a key is refused on a request that has just appeared, but not on a command that stood in its row', async () => {
  const {ask, tmux, pressAll, hasAnswered} = setUp();
  await ask('first', 'rm -rf first');
  await ask('second', 'rm -rf second');
  const {decision} = await ask('third', 'npm test');
  const board = await startBoard(tmux);
  await pause(1200);
  await pressAll(board, ['Tab', 'y'], 100);
  await board.waitForText('only just appeared');
  await pause(600);
  // The terminal's report that its window has the focus again.
  await pressAll(board, ['\u001B[I', 'y'], 100);
  await pause(700);
  expect(hasAnswered()).toBe(false);

  // A busy board would read both keys at once, and take them for text.
  await board.press('Tab');
  await board.waitForText('$ npm test');
  await board.press('y');
  expect(await decision).toMatchObject({behavior: 'allow'});
});

test('a request that replaced another needs a whole second', async () => {
  const {ask, tmux, hasAnswered} = setUp();
  const first = await ask('first', 'rm -rf first');
  const second = await ask('second', 'npm test');
  const board = await startBoard(tmux, {env: {NO_COLOR: '1'}});
  await pause(1200);
  await first.session.kill();
  await board.waitForText('$ npm test');
  await pause(350);
  await board.press('y');
  await board.waitForText('That request closed');
  expect(hasAnswered()).toBe(false);
  await board.decide('y');
  expect(await second.decision).toMatchObject({behavior: 'allow'});
});

test('a held y answers one request, and a queue then takes one press for each', async () => {
  const {ask, tmux, pressAll} = setUp();
  const decisions: any[] = [];
  for (const project of ['one', 'two', 'three', 'four'])
    decisions.push((await ask(project, 'rm -rf data')).decision);
  const board = await startBoard(tmux);
  await pressAfterReading(board, 'y');
  // The keyboard's repeat delay is long enough for the next request to become answerable.
  await pause(1100);
  await pressAll(board, Array(20).fill('y'), 30);
  expect(await board.waitForText(TYPING)).toContain('3 need you');

  for (let count = 0; count < 3; count++) await pressAfterReading(board, 'y');
  expect((await Promise.all(decisions)).map(({behavior}) => behavior)).toEqual(Array(4).fill('allow'));
});

test('G and y at once allow a long file, and the rows keep their order under x j x j x', async () => {
  const {sandbox, tmux, pressAll, typeText} = setUp();
  const content = Array.from({length: 80}, (_, index) => `line ${index}`).join('\n');
  const writer = fakeClaude(sandbox, {project: 'writer'});
  const {decision} = await writer.ask('Write', {file_path: path.join(writer.cwd, 'long.txt'), content});
  for (const project of ['one', 'two', 'three']) {
    const session = fakeClaude(sandbox, {project});
    await session.prompt();
    await session.fail();
  }
  const board = await startBoard(tmux);
  await board.waitForText('4 need you');
  await board.decide('y', 'did not fit');
  await pause(700);
  await pressAll(board, ['G', 'y'], 300);
  expect(await decision).toMatchObject({behavior: 'allow'});

  await typeText(board, 'jxjxjx', 200);
  await board.waitForNoText(/needs? you|•/);
});
