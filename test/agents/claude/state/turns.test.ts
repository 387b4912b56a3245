import {randomUUID} from 'node:crypto';
import os from 'node:os';
import {expect, onTestFinished, test, vi} from 'vitest';
import {sessionFiles} from '../../../../src/agents/claude/state/hook-events.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {apiError, prompt, reply, toolUse} from '../lines.ts';

const row = () => readBoard().sessions[0];
const tick = {...prompt('tick'), isMeta: true, turnOrigin: 'scheduled', scheduledTaskId: 'timer-1'};
const notice = (content) => ({type: 'system', subtype: 'informational', content});
const STILL_SET = {session_crons: [{id: 'timer-1'}]};

/** The uptime moves too, or the machine would seem to have restarted. */
function moveClock(atMs) {
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const uptime = os.uptime() + (atMs - Date.now()) / 1000;
  vi.spyOn(os, 'uptime').mockReturnValue(uptime);
  vi.setSystemTime(atMs);
}

async function afterOneTurn(sandbox = enterSandbox()) {
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  const timestamp = new Date(Date.now() - 60_000);
  claude.append({...prompt(), timestamp}, {...reply('Scheduled.'), timestamp});
  await claude.stop('Scheduled.', STILL_SET);
  return claude;
}

test("a timer's turn is prompted only when the timer is gone after it", async () => {
  const claude = await afterOneTurn();
  claude.append(tick, reply('Not yet.'));
  await claude.stop('Not yet.', STILL_SET);
  expect(row()).toMatchObject({detail: 'Not yet.', unseen: false, turn: {prompted: false}});
  claude.append(tick, reply('Deployed.'));
  await claude.stop('Deployed.');
  expect(row()).toMatchObject({state: 'done', unseen: true, turn: {prompted: true}});
});

test("a tick that waited for the user's turn finishes that turn, however long the Stop hooks took", async () => {
  const claude = await afterOneTurn();
  const timestamp = new Date();
  claude.append(
    {type: 'system', subtype: 'turn_duration', timestamp},
    {...tick, timestamp},
    reply('Not yet.'),
  );
  await claude.stop('Not yet.', STILL_SET);
  expect(row()).toMatchObject({unseen: true, turn: {prompted: true}});
});

test("a task that a tick started ends in a turn that is not prompted either, and a tick's error is a need", async () => {
  const claude = await afterOneTurn();
  const taskEnd = prompt('<task-notification>\n<tool-use-id>call-1</tool-use-id>');
  claude.append(
    tick,
    toolUse('call-1', 'Bash', {command: 'make', run_in_background: true}),
    taskEnd,
    reply('Built.'),
  );
  await claude.stop('Built.', STILL_SET);
  expect(row()).toMatchObject({detail: 'Built.', unseen: false, turn: {prompted: false}});
  claude.append(tick);
  await claude.fail();
  expect(row()).toMatchObject({state: 'error', unseen: true});
});

test('the status file names the timer when its prompt lies far back in the transcript', async () => {
  const claude = await afterOneTurn();
  await claude.hook('UserPromptSubmit', {prompt: 'tick'});
  const ranAt = sessionFiles.read(row().id).prompt.atMs - 100;
  claude.setStatus('busy', {promptedAt: ranAt - 60_000, cronRuns: [{id: 'timer-1', ranAt}]});
  claude.append(tick, {type: 'api-request', body: 'x'.repeat(100_000)}, reply('Not yet.'));
  await claude.stop('Not yet.', STILL_SET);
  expect(row().turn.prompted).toBe(false);
});

test.for([
  ['after the error', false],
  ['before the error', true],
])(
  'a limit is waited out when Claude Code says so %s, but not long past the reset',
  async ([, isNoticeFirst]) => {
    const claude = fakeClaude(enterSandbox());
    const resetsAt = Math.floor(Date.now() / 1000) + 3600;
    const lines = [
      {...apiError("You've hit your 5-hour limit", 'rate_limit'), quotaLimits: {resetsAt}},
      notice('Usage limit reached again · set to continue automatically at 3:28pm'),
    ];
    await claude.prompt();
    claude.append(prompt(), ...(isNoticeFirst ? lines.toReversed() : lines));
    await claude.fail("You've hit your 5-hour limit", 'rate_limit');
    expect(row()).toMatchObject({state: 'error', continuesAtMs: resetsAt * 1000});
    moveClock((resetsAt + 600) * 1000);
    expect(row()).toMatchObject({state: 'error', continuesAtMs: null});
  },
);

test("a command typed in another session is not taken for this one's", async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  await claude.stop();
  const timestamp = Date.now() + 5000;
  moveClock(timestamp);
  claude.setStatus('idle');
  const typeRewind = (sessionId) =>
    sandbox.write('.claude/history.jsonl', `${JSON.stringify({display: '/rewind', timestamp, sessionId})}\n`);
  typeRewind(randomUUID());
  expect(row().state).toBe('done');
  typeRewind(claude.sessionId);
  expect(row().state).toBe('idle');
});
