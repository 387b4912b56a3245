import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {MOVED_ON, NOT_TAKEN, UNCONFIRMED} from '../../src/approvals/model/reply-status.ts';
import {inbox, listeners, sendReply} from '../../src/approvals/replies.ts';
import {watchBoard} from '../../src/sessions/board.ts';
import {watchConversation} from '../../src/sessions/conversation.ts';
import {doctorProblems} from '../support/install.ts';
import {CLI} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {bash, createGate} from './support/messages-api.ts';

const isRunning = (pid) => fs.existsSync(`/proc/${pid}/cwd`);

/** Claude Code with replies on, and a live board in this process. `beforeSetup` starts the session first. */
async function start({beforeSetup = false} = {}) {
  const sandbox = enterSandbox();
  const tmux = createTmux(sandbox);
  const claude = await prepareClaude(sandbox, {
    settings: {permissions: {defaultMode: 'default', allow: ['Bash(sh long.sh)']}},
  });
  const {api} = claude;
  const setUp = () => sandbox.bellboard(['setup', '--yes', '--reply'], {reject: true});
  if (!beforeSetup) await setUp();
  const session = await claude.start(tmux);
  if (beforeSetup) await setUp();
  let rows = [];
  const board = watchBoard(({sessions}) => (rows = sessions));
  onTestFinished(() => board.stop());

  const row = () => rows.find(({pid}) => pid === session.pid);
  const describe = async () => `${JSON.stringify(row())}\n${await session.pane.screen()}`;
  const waitForRow = (holds) => waitFor(() => row() && holds(row()) && row(), describe);
  const statusOf = (id, status) =>
    waitFor(() => row()?.replies.find((reply) => reply.id === id && reply.status === status), describe);
  const send = (text) => sendReply(row(), {kind: 'text', text}, 'test');
  /** How often the model got exactly this text as a prompt of the user's. */
  const timesReceived = (text) =>
    Math.max(
      0,
      ...api.requests.map(({messages}) => listPrompts(messages).filter((each) => each === text).length),
    );

  return {
    sandbox,
    tmux,
    claude,
    api,
    session,
    row,
    waitForRow,
    statusOf,
    send,
    timesReceived,
    stop: () => sendReply(row(), {kind: 'stop'}, 'test'),
    /** Sends a reply, and waits for the end of its turn. */
    deliver: async (text) => {
      await statusOf(send(`${text} ${api.script([`Answer to ${text}`])}`), 'delivered');
      return waitForRow(({state, detail}) => state === 'done' && detail === `Answer to ${text}`);
    },
    /** Starts a turn that the API holds until the gate is opened. */
    startHeldTurn: async () => {
      const gate = createGate();
      send(`hold ${api.script([{text: 'Held.', stall: gate}])}`);
      await waitForRow(({state}) => gate.reached && state === 'working');
      return gate;
    },
  };
}

function listPrompts(messages) {
  return messages
    .filter(({role}) => role === 'user')
    .flatMap(({content}) => (typeof content === 'string' ? content : content.map(({text}) => text?.trim())));
}

test('a reply reaches the model once, as the words of the user, whatever the session is doing', async () => {
  const {
    sandbox,
    tmux,
    api,
    session,
    row,
    waitForRow,
    statusOf,
    send,
    deliver,
    startHeldTurn,
    timesReceived,
  } = await start();
  await waitForRow(({whyNoReply}) => whyNoReply === null);
  expect(row().whyNoStop).toBe('No turn is running.');

  // Idle, from the real board, beside a half-typed prompt.
  await session.pane.type('half typed');
  await session.pane.waitForText('half typed');
  const board = await tmux.open([process.execPath, CLI]);
  await board.waitForText('idle');
  await board.type('>');
  await board.waitForText('send');
  await board.type('from the board');
  await board.waitForText('from the board');
  await board.press('Enter');
  await waitForRow(({state, replies}) => state === 'done' && replies[0]?.status === 'delivered');
  await board.waitForText('delivered');
  expect(timesReceived('from the board')).toBe(1);
  expect(api.received('half typed')).toBe(false);
  expect(await session.pane.screen()).toContain('half typed');
  await session.pane.press('C-u');
  expect(inbox.keys()).toEqual([]);

  // Busy, from two senders. Each reply counts as the user's prompt.
  const gate = await startHeldTurn();
  const queued = send('first\nof two');
  await statusOf(queued, 'queued');
  await board.type('>');
  await board.waitForText('send');
  await board.type('second of two');
  await board.waitForText('second of two');
  await board.press('Enter');
  await board.waitForText('queued');
  expect(api.received('of two')).toBe(false);
  const openedAtMs = Date.now();
  gate.open();
  await waitForRow(
    ({state, detail}) => state === 'done' && detail === 'Done.' && api.received('second of two'),
  );
  expect(listPrompts(api.requests.at(-1).messages).filter((text) => text?.endsWith('of two'))).toEqual([
    'first\nof two',
    'second of two',
  ]);
  expect(row().promptedAtMs).toBeGreaterThanOrEqual(openedAtMs);

  // A reply during a dialog answers nothing.
  send(`ask ${api.script([bash('touch approved')])}`);
  await waitForRow(({state}) => state === 'approval');
  const duringDialog = send('1');
  await statusOf(duringDialog, 'queued');
  expect(fs.existsSync(path.join(session.cwd, 'approved'))).toBe(false);
  await session.answerDialog('touch approved');
  await statusOf(duringDialog, 'delivered');
  await waitFor(() => timesReceived('1') === 1);

  send(`fail ${api.script([{error: {status: 400, type: 'invalid_request_error', message: 'No.'}}])}`);
  await waitForRow(({state}) => state === 'error');
  await deliver('after an error');

  // A queued reply does not follow the session into its next conversation, and neither does one from a stale row.
  const staleRow = row();
  const held = await startHeldTurn();
  await session.submit('/clear');
  const overtaken = send('too late');
  await statusOf(overtaken, 'queued');
  held.open();
  expect((await statusOf(overtaken, 'refused')).reason).toBe(MOVED_ON);
  const stale = sendReply(staleRow, {kind: 'text', text: 'too late'}, 'test');
  expect((await statusOf(stale, 'refused')).reason).toBe(MOVED_ON);
  await waitForRow(
    ({state, conversationId}) => state === 'done' && conversationId !== staleRow.conversationId,
  );
  const {conversationId} = await deliver('after clear');
  expect(api.received('too late')).toBe(false);

  await statusOf(send('/compact'), 'delivered');
  const compacted = await deliver('after compact');
  let items = [];
  const watch = watchConversation(compacted, 1, (result: any) => (items = result.items));
  onTestFinished(() => watch.stop());
  await waitFor(() => items.at(-1)?.text === 'Answer to after compact');
  expect(items[0]).toEqual({kind: 'prompt', text: expect.stringMatching(/^after compact/)});
  expect(JSON.stringify(api.requests.at(-1).messages)).toContain('A summary.');
  expect((await statusOf(send('/exit'), 'refused')).reason).toContain('only /compact and /clear');
  await statusOf(send('/clear'), 'delivered');
  await waitForRow((now) => now.conversationId !== conversationId);
  expect((await sandbox.bellboard(['doctor'])).stdout).toContain('The plugin answered in 1 live session');

  await startHeldTurn();
  await session.pane.press('Escape');
  await waitForRow(({state}) => state === 'idle');
  expect((await statusOf(send('after Esc'), 'refused')).reason).toContain('After Esc');
  expect(api.received('after Esc')).toBe(false);
});

test('a stop ends the turn and its command, and a killed deliverer never delivers twice', async () => {
  const {sandbox, claude, api, session, row, waitForRow, statusOf, send, stop, deliver, startHeldTurn} =
    await start({beforeSetup: true});
  await waitForRow(({whyNoReply}) => whyNoReply?.includes('/reload-plugins'));
  expect(await doctorProblems(sandbox)).toContain('takes no replies');
  await session.submit('/reload-plugins');
  await waitForRow(({whyNoReply}) => whyNoReply === null);

  // Claude Code can move a command to the background only after its first seconds.
  sandbox.write('proj/long.sh', 'sleep 3; echo $$ >pid; exec sleep 600');
  send(`run ${api.script([bash('sh long.sh')])}`);
  const commandPid = await waitFor(
    () => fs.existsSync(`${session.cwd}/pid`) && Number(sandbox.read('proj/pid')),
  );
  const discarded = send('never sent');
  await statusOf(discarded, 'queued');
  const requestCount = api.requests.length;
  await statusOf(stop(), 'delivered');
  await waitFor(() => !isRunning(commandPid));
  expect((await statusOf(discarded, 'refused')).reason).toContain('stopped');
  await waitForRow(({state}) => state === 'idle');
  expect(api.requests).toHaveLength(requestCount);

  send(`ask ${api.script([bash('touch approved')])}`);
  await waitForRow(({state}) => state === 'approval');
  await statusOf(stop(), 'delivered');
  await waitForRow(({state, requests}) => state === 'idle' && requests.length === 0);

  // The waiting script is killed while a reply is queued, and before another is taken.
  const scriptPid = () => listeners.read(String(session.pid)).pid;
  const gate = await startHeldTurn();
  const orphaned = send('never sent');
  await statusOf(orphaned, 'queued');
  const before = row();
  process.kill(scriptPid(), 'SIGKILL');
  expect((await statusOf(orphaned, 'refused')).reason).toBe(UNCONFIRMED);
  const untaken = sendReply(before, {kind: 'text', text: 'sent meanwhile'}, 'test');
  await statusOf(untaken, 'queued');
  gate.open();
  await statusOf(untaken, 'delivered');
  await deliver('after the restart');

  // The session sleeps through a reply's time.
  const awake = row();
  process.kill(scriptPid(), 'SIGSTOP');
  const late = sendReply(awake, {kind: 'text', text: 'never sent'}, 'test');
  const headless = await sandbox.run(claudeBinary(), ['-p', 'hello'], {env: claude.env, input: ''});
  expect([headless.stdout, listeners.keys()]).toEqual(['Done.', [String(session.pid)]]);
  expect((await statusOf(late, 'refused')).reason).toBe(NOT_TAKEN);
  await waitFor(() => inbox.keys().length === 0);
  process.kill(scriptPid(), 'SIGCONT');

  // Claude Code is killed with one reply queued and one in the inbox, and its conversation is resumed.
  await startHeldTurn();
  await statusOf(send('never sent'), 'queued');
  const [last, script] = [row(), scriptPid()];
  process.kill(session.pid, 'SIGKILL');
  await waitFor(() => !isRunning(script));
  sendReply(last, {kind: 'text', text: 'never sent'}, 'test');
  const resumed = await claude.start(createTmux(sandbox, 'second'), {
    args: ['--resume', last.conversationId],
  });
  await waitFor(() => listeners.keys().join() === String(resumed.pid));

  // A session outlives the removal of bellboard.
  await sandbox.bellboard(['uninstall', '--yes'], {reject: true});
  await resumed.prompt(['Still here.']);
  await resumed.pane.waitForText('Still here.');
  expect(api.received('never sent')).toBe(false);
  expect(fs.existsSync(path.join(sandbox.state, 'replies'))).toBe(false);
});
