import {expect, onTestFinished, test} from 'vitest';
import {command, held, say} from '../support/responses-api.ts';
import {openDesk} from './desk.ts';

/** Starts a turn, and presses Ctrl-Z while the model is about to reply with `item`. */
async function suspendDuringTurn(args, item) {
  const desk = await openDesk();
  onTestFinished(() => desk.sandbox.dispose());
  await desk.sandbox.bellboard(['setup', '--yes']);
  const session = await desk.codex.start(desk.tmux, {args, inShell: true});
  const reply = held(item);
  await session.prompt([reply.step]);
  await reply.asked;
  await session.waitForState('working');
  await session.pane.press('C-z');
  expect(await session.waitForState('unknown')).toMatchObject({process: 'suspended'});
  reply.release();
  return {desk, session};
}

test('without the daemon, a suspended turn ends only after fg', async () => {
  const {session} = await suspendDuringTurn(['--no-daemon'], say('All done.'));
  expect(await session.row()).toMatchObject({process: 'suspended'});
  await session.pane.type('fg\n');
  expect(await session.waitForState('done')).toMatchObject({process: 'running', detail: 'All done.'});
});

test('the daemon works on behind a suspended terminal, so its request alerts and takes an answer', async () => {
  const {desk, session} = await suspendDuringTurn([], command('touch meanwhile'));
  const {requests} = await session.waitForState('approval', (row) => row.requests[0]?.answerable);
  await desk.alerts.waitFor('proj needs permission');
  const order = {version: 1, type: 'answer', request: requests[0].id, answer: {decision: 'allow'}};
  await desk.sandbox.bellboard(['stream'], {input: JSON.stringify(order)});
  await session.waitForState('done');
  expect(desk.has('meanwhile')).toBe(true);
});
