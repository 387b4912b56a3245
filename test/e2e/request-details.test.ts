import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {startBoard} from '../support/board.ts';
import {createSandbox} from '../support/sandbox.ts';
import {createTmux} from '../support/tmux.ts';
import {prepareClaude} from './support/claude.ts';
import {bash, call} from './support/messages-api.ts';

// Each fact is looked for twice: in the real Claude Code's own dialog, and on the board.
const sandbox = createSandbox();
const tmux = createTmux(sandbox);
let claude, session, board;
let turns = 0;

beforeAll(async () => {
  claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const EDITOR = sandbox.write('editor', '#!/bin/sh\necho "A step of my own" >> "$1"\n', 0o755);
  [session, board] = await Promise.all([
    claude.start(tmux, {env: {EDITOR}, width: 140}),
    startBoard(tmux, {width: 118, height: 50}),
  ]);
});
afterAll(() => sandbox.dispose());

const at = (name) => path.join(session.cwd, name);
const read = (name) => call('Read', {file_path: at(name)});
const numbered = (count) => Array.from({length: count}, (_, index) => `line ${index + 1}.\n`).join('');

/** Runs the steps until the dialog shows `inDialog` and the board shows all of `onBoard`, and then refuses. */
async function compare(steps, inDialog, ...onBoard) {
  await session.prompt(steps);
  await session.pane.waitForText(inDialog);
  for (const text of onBoard) await board.waitForText(text);
  await session.pressUntil('Escape', (screen) => !screen.includes('Do you want'));
  await board.waitForNoText('approval');
}

test('a Write over a file says so, and shows what is lost', async () => {
  sandbox.write(at('long.txt'), numbered(300));
  const write = call('Write', {file_path: at('long.txt'), content: `${numbered(297)}new\n`});
  await compare(
    [read('long.txt'), write],
    /Overwrite file[^]*298 -line 298\./,
    'Write ! long.txt',
    '! This will overwrite long.txt, which has 300 lines.',
    /298 - line 298\.\n +299 - line 299\.\n +300 - line 300\.\n +298 \+ new/,
  );
});

test('an edit has line numbers, surrounding lines and a relative path', async () => {
  sandbox.write(at('src/a.txt'), numbered(30));
  const edit = call('Edit', {file_path: at('src/a.txt'), old_string: '17', new_string: 'seventeen'});
  await compare(
    [read('src/a.txt'), edit],
    /14 +line 14\.[^]*17 \+line seventeen\./,
    /\n +src\/a\.txt\n +14 +line 14\.[^]*17 - line 17\.\n +17 \+ line seventeen\.[^]*20 +line 20\./,
  );
});

test('a link out of the project names its target, for a read, a write and a command', async () => {
  const [file, folder] = [sandbox.write('.bashrc', 'A=1\n'), path.dirname(sandbox.write('other/x', ''))];
  fs.symlinkSync(file, at('notes.txt'));
  fs.symlinkSync(folder, at('linked'));
  const toFile = `! notes.txt leads through a symbolic link to ${file}, outside the project.`;
  await compare([read('notes.txt')], `This will read ${file}`, toFile, 'Read ! notes.txt');
  await compare(
    [call('Write', {file_path: at('linked/new.txt'), content: 'hi'})],
    `This will modify ${folder}/new.txt`,
    `symbolic link to ${folder}/new.txt, outside the project.`,
  );
  await compare([bash('echo hi > notes.txt')], 'resolves through a symlink', toFile, 'is a sensitive file');
});

test('y does not overwrite a file that appeared while the request waited', async () => {
  await session.prompt([call('Write', {file_path: at('late.txt'), content: 'new\n'}), 'Saved it.']);
  await board.waitForText('1 + new');
  sandbox.write(at('late.txt'), 'mine\n');
  await board.decide('y');
  await board.waitForText(/! A file changed while this waited[^]*1 - mine/);
  expect(sandbox.read(at('late.txt'))).toBe('mine\n');
  await board.decide('y');
  await session.pane.waitForText('Saved it.');
  expect(sandbox.read(at('late.txt'))).toBe('new\n');
});

test('a command names the folder in which it will run', async () => {
  sandbox.write(at('prod-data/a.db'), '');
  await compare(
    [bash('cd prod-data'), bash('rm -rf ./*.db')],
    /Runs in \S+prod-data/,
    "! Runs in prod-data, not in the project's root.",
  );
});

test('a workflow in a file shows its script', async () => {
  const meta = 'export const meta = {name: "clean", description: "Cleans up"};';
  const scriptPath = sandbox.write(at('clean.js'), `${meta}\nawait agent("drop the tables");\n`);
  await session.prompt([call('Workflow', {scriptPath})]);
  await session.pane.waitForText('"drop the tables"');
  await board.waitForText(/clean\.js\n[^]*2 +await agent\("drop the tables"\);/);
  await session.pressUntil('Escape', (screen) => !screen.includes('Run a dynamic workflow?'));
  await board.waitForNoText('approval');
});

/** Enters plan mode by way of "accept edits", and proposes a plan. `approve` works the board. */
async function plan(text, approve) {
  for (const mode of ['accept edits on', 'plan mode on']) {
    await session.pane.press('BTab');
    await session.pane.waitForText(mode);
  }
  await session.prompt([`Planning ${++turns}.`]);
  await session.pane.waitForText(`Planning ${turns}.`);
  const [file] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(claude.api.requests.at(-1).messages));
  sandbox.write(file, `# Plan\n${text}\n`);
  await session.prompt([call('ExitPlanMode', {}), `Approved ${turns}.`]);
  await board.waitForText(text);
  await approve();
  await session.pane.waitForText(`Approved ${turns}.`);
}

test('y approves a plan as it was edited with Ctrl-G, and the session goes on asking', async () => {
  await plan('The first step', async () => {
    await session.pane.waitForText('ctrl+g to edit');
    await session.pressUntil('C-g', (screen) => screen.includes('A step of my own'));
    await board.waitForText(/The first step\n +A step of my own[^]*y approve in manual mode/);
    await board.decide('y');
  });
  expect(claude.api.received('The first step\\nA step of my own')).toBe(true);
  await session.pane.waitForText('manual mode on');
});

test('a approves a plan in another mode, by its name', async () => {
  await plan('The second plan', async () => {
    await board.decide('a', /\[ ] Accept edits[^]*\[ ] Auto mode/);
    await board.decide('2', '[x] Auto mode');
    await board.decide('Enter');
  });
  await session.pane.waitForText('auto mode on');
});
