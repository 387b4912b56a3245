import {afterAll, beforeAll, expect, test} from 'vitest';
import {addFile, call, code, command, escalate, held, say} from '../support/responses-api.ts';
import {ASYNC_QUESTION, openDesk} from './desk.ts';

let desk, session, board;
const isAnswerable = ({requests}) => requests.length > 0 && requests.every(({answerable}) => answerable);
const received = (text) => () => desk.codex.api.received(text);

beforeAll(async () => {
  desk = await openDesk();
  await desk.sandbox.bellboard(['setup', '--yes']);
  session = await desk.codex.start(desk.tmux);
  board = await desk.openBoard();
});
afterAll(() => desk.sandbox.dispose());

test('a patch is shown as its diff, and allowed', async () => {
  await session.prompt([addFile('notes.txt', 'first line of the notes')]);
  await session.waitForState('approval', isAnswerable);
  await board.waitForText('1 + first line of the notes');
  await board.decide('y', () => desk.has('notes.txt'));
  await session.waitForState('done');
});

test('a grants the rule that Codex offered, so the next such command asks nobody', async () => {
  await session.prompt([command('mkdir -p always'), command('mkdir -p always second')]);
  await session.waitForState('approval', isAnswerable);
  await board.waitForText(/\$ .*mkdir -p always/);
  await board.decide('a', async () => (await board.screen()).includes('start with mkdir -p always'));
  await board.decide('Enter', () => desk.has('second'));
  await session.waitForState('done');
});

test('of two parallel requests the board denies one and the terminal allows the other', async () => {
  await session.prompt([
    code(`await Promise.allSettled([${escalate('touch one')}, ${escalate('touch two')}])`),
  ]);
  await session.waitForState('approval', (row) => row.requests.length === 2);
  // Either may arrive first, and the board stays on the one that it showed.
  const screen = await board.waitForText(/[12] of 2/);
  const [denied, allowed] = screen.includes('$ touch one') ? ['one', 'two'] : ['two', 'one'];
  await board.decide('n', async () => (await session.row()).requests.length === 1);
  await session.pane.waitForText(`$ touch ${allowed}`);
  await session.answer('y');
  await session.waitForState('done');
  expect([desk.has(denied), desk.has(allowed)]).toEqual([false, true]);
});

test('a question that let the turn end is answered by a message', async () => {
  await session.prompt([call('request_user_input_async', {questions: [ASYNC_QUESTION]}), say('Do tell me.')]);
  await session.pane.waitForText('Do tell me.');
  await session.waitForState('question', isAnswerable);
  await board.waitForText('Which licence?');
  await board.press('Space');
  await board.decide('2', received('\\"answer\\":\\"Apache\\"'));
  await session.waitForState('done');
});

test('when the daemon is killed mid-request, nothing is approved, and the row says so and keeps its jump', async () => {
  await session.prompt([command('touch orphan')]);
  await session.waitForState('approval', isAnswerable);
  process.kill(desk.codex.daemonPid(), 'SIGKILL');
  expect(await session.waitForState('error')).toMatchObject({
    detail: "Codex's daemon stopped in the middle of this turn.",
    requests: [],
    terminal: expect.stringMatching(await session.pane.terminalName()),
  });
  expect(await desk.findings()).toContain('It stopped while sessions were using it');
  expect(desk.has('orphan')).toBe(false);

  process.kill(session.pid, 'SIGKILL');
  await board.waitForNoText('stopped');
  session = await desk.codex.start(desk.tmux);
  await session.waitForState('idle');
  expect(await desk.findings()).toContain('can take answers');
});

// Last, because Codex leaves a subagent's dialog on screen when another client has answered it.
test("a subagent that asks after its parent's turn is answered on the parent's row", async () => {
  const late = held(command('touch by-subagent'));
  const message = desk.codex.script([late.step]);
  await session.prompt([
    call('spawn_agent', {task_name: 'helper', message, fork_turns: 'none'}, 'collaboration'),
  ]);
  expect(await session.waitForState('background')).toMatchObject({waitingFor: '1 subagent'});
  late.release();
  const row = await session.waitForState('approval', isAnswerable);
  expect(row.requests).toMatchObject([{subagent: 'default', summary: 'touch by-subagent'}]);
  await board.waitForText('$ touch by-subagent');
  await board.decide('y', () => desk.has('by-subagent'));
  await session.waitForState('done');
  expect((await desk.sandbox.status()).sessions).toHaveLength(1);
});
