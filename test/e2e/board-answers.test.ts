import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {startBoard} from '../support/board.ts';
import {createSandbox} from '../support/sandbox.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {bash, call} from './support/messages-api.ts';

// Each answer is given by keys on the real board, and checked by what the real Claude Code then does.
const sandbox = createSandbox();
const tmux = createTmux(sandbox);
let claude, session, board;
let turns = 0;

beforeAll(async () => {
  claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  [session, board] = await Promise.all([claude.start(tmux), startBoard(tmux)]);
});
afterAll(() => sandbox.dispose());

const exists = (name) => fs.existsSync(path.join(session.cwd, name));

/** Runs one turn, in which `answer` works the board. */
async function turn(steps, answer) {
  const ending = `Turn ${++turns} is over.`;
  await session.prompt([...steps, ending]);
  await answer();
  await board.waitForText(ending);
}

async function typeAndSend(text) {
  await board.type(text);
  await board.waitForText(`${text}█`);
  await board.decide('Enter');
}

test('y allows, n denies, and > denies with a message', async () => {
  await turn(
    ['allowed', 'denied', 'explained'].map((name) => bash(`touch ${name}`)),
    async () => {
      await board.waitForText('$ touch allowed');
      await board.decide('y');
      await board.waitForText('$ touch denied');
      await board.decide('n');
      await board.waitForText('$ touch explained');
      await board.decide('>', 'Deny:');
      await typeAndSend('use mkdir, 请');
    },
  );
  expect(['allowed', 'denied', 'explained'].map(exists)).toEqual([true, false, false]);
  expect(claude.api.received('use mkdir, 请')).toBe(true);
});

test('a saves the rule, so the same command is not asked about again', async () => {
  await turn([bash('git init -q one'), bash('git init -q one')], async () => {
    await board.waitForText('$ git init -q one');
    await board.decide('a', /\[x] Allow Bash\(git init/);
    await board.decide('Enter');
  });
  expect(exists('one/.git')).toBe(true);
  expect(sandbox.read('proj/.claude/settings.local.json')).toContain('Bash(git init');
});

test('part of an offer leaves the mode alone; a long file is read before it is allowed; an edit is a diff', async () => {
  const file_path = path.join(session.cwd, 'long.txt');
  const content = Array.from({length: 80}, (_, index) => `line ${index}.`).join('\n');
  const edit = call('Edit', {file_path, old_string: 'line 7.', new_string: 'seven'});
  await turn([bash('touch part'), call('Write', {file_path, content}), edit], async () => {
    await board.waitForText('$ touch part');
    await board.decide('a', /\[x] Give access[^]*\[ ] Accept all file edits/);
    await board.decide('Enter');
    await board.waitForText('space opens it');
    await board.decide('y', 'did not fit');
    expect(exists('long.txt')).toBe(false);
    await board.press('G');
    await board.waitForText('+ line 79.');
    await board.decide('y');
    await board.waitForText(/8 - line 7\.\n +8 \+ seven/);
    await board.decide('y');
  });
  expect(sandbox.read(file_path)).toBe(content.replace('line 7.', 'seven'));
});

test('single, multiple and typed answers reach the model', async () => {
  const question = (text, labels, multiSelect = false) => ({
    question: text,
    header: 'Pick',
    options: labels.map((label) => ({label, description: 'One way'})),
    multiSelect,
  });
  const questions = [
    question('Colour?', ['Red', 'Blue']),
    question('Sizes?', ['S', 'M', 'XL'], true),
    question('Name?', ['Ada', 'Bo']),
  ];
  await turn([call('AskUserQuestion', {questions})], async () => {
    await board.waitForText('y answer');
    await board.decide('y', 'Question 1 of 3');
    await board.decide('2', 'Question 2 of 3');
    await board.type('13');
    await board.waitForText('[x] XL');
    await board.decide('Enter', 'Question 3 of 3');
    await board.decide('3', 'Answer:');
    await typeAndSend('Zephyr');
  });
  const result = JSON.stringify(claude.api.requests.at(-1).messages).replaceAll('\\"', '');
  expect(result).toMatch(/Colour\?=Blue.*Sizes\?=S, ?XL.*Name\?=Zephyr/);
});

test('requests that are open together form a queue, and each gets its own answer', async () => {
  const tools = ['apple', 'pear'].map((name) => ({
    name: 'Read',
    input: {file_path: sandbox.write(path.join(sandbox.root, `${name}.txt`), `secret of the ${name}`)},
  }));
  let allowed;
  await turn([{tools}], async () => {
    allowed = /file_path: .*\/(\w+)\.txt/.exec(await board.waitForText(/[12] of 2/))[1];
    await board.decide('y');
    await board.waitForText(new RegExp(`file_path: .*/(?!${allowed})\\w+\\.txt`));
    await board.decide('n');
  });
  expect(['apple', 'pear'].filter((name) => claude.api.received(`secret of the ${name}`))).toEqual([allowed]);
});

test('a plan is sent back with a comment, and then approved', async () => {
  await turn([call('EnterPlanMode', {})], () => session.pane.waitForText('plan mode on'));
  // Claude Code names the file that it will take the plan from.
  const [planFile] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(
    JSON.stringify(claude.api.requests.at(-1).messages),
  );
  sandbox.write(planFile, '# Plan\nFirst draft');
  const revise = call('Write', {file_path: planFile, content: '# Plan\nSecond draft'});
  const propose = call('ExitPlanMode', {});
  await turn([propose, call('Read', {file_path: planFile}), revise, propose], async () => {
    await board.waitForText('First draft');
    await board.decide('>', 'Send back:');
    await typeAndSend('add a test');
    await board.waitForText(/proposes a plan\n.*\n+ +Second draft/);
    await board.decide('y');
  });
  expect(claude.api.received('add a test')).toBe(true);
  await session.pane.waitForNoText('plan mode on');
});

test('in auto mode, a dialog that a rule asks for is answered in the popup', async () => {
  const settings = JSON.stringify({permissions: {ask: ['Bash(touch *)']}});
  const args = ['--permission-mode', 'auto', '--settings', settings];
  const auto = await claude.start(tmux, {project: 'auto', args, env: {CLAUDE_CODE_AUTO_MODE_SERVER: '0'}});
  await auto.pane.waitForText('auto mode on');
  await auto.prompt([bash('touch asked')]);
  await auto.waitForState('approval', ({requests}) => requests.length > 0);
  const popup = await startBoard(tmux, {args: ['popup'], height: 12});
  await popup.waitForText('$ touch asked');
  await popup.decide('y');
  await waitFor(() => fs.existsSync(path.join(auto.cwd, 'asked')));
});
