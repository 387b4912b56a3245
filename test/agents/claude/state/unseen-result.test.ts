import {expect, onTestFinished, test, vi} from 'vitest';
import {unseenResults} from '../../../../src/agents/claude/state/unseen-result.ts';
import {readBoard, watchBoard} from '../../../../src/sessions/board.ts';
import {markSeen} from '../../../../src/store/user-flags.ts';
import {holdClock} from '../../../support/clock.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';
import {prompt, reply} from '../lines.ts';

const row = () => readBoard().sessions[0];
const tick = {...prompt('tick'), isMeta: true, turnOrigin: 'scheduled', scheduledTaskId: 'timer-1'};
const STILL_SET = {session_crons: [{id: 'timer-1'}]};

/** A session whose timer was set earlier, with the unseen result of the user's prompt, and a live board. */
async function withResult() {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.stop('Scheduled.', STILL_SET);
  await claude.prompt();
  const timestamp = new Date(Date.now() - 60_000);
  claude.append({...prompt(), timestamp}, {...reply('Yours.'), timestamp});
  await claude.stop('Yours.', STILL_SET);
  // A real tick comes long after the result was stored, so the board below starts once it is.
  const earlier = watchBoard(() => {});
  await waitFor(() => unseenResults.keys().length > 0).finally(() => earlier.stop());
  const episodes = new Set();
  const feed = watchBoard(({sessions}) => episodes.add(sessions[0]?.episode));
  onTestFinished(() => feed.stop());
  async function runTick() {
    // A turn shows as the user's own if the transcript has not named its timer after two seconds.
    holdClock();
    claude.setStatus('busy');
    await claude.hook('UserPromptSubmit', {prompt: 'tick'});
    claude.append(tick, reply('Not yet.'));
    await claude.hook('Stop', {last_assistant_message: 'Not yet.', background_tasks: [], ...STILL_SET});
    vi.useRealTimers();
    claude.setStatus('idle');
  }
  return {sandbox, claude, episodes, runTick, result: row()};
}

test("ticks keep the user's result on the row until it is seen", async () => {
  const {episodes, runTick, result} = await withResult();
  await runTick();
  await runTick();
  expect(row()).toMatchObject({state: 'done', detail: 'Yours.', unseen: true, turn: result.turn});
  expect([...episodes]).toEqual([result.episode]);
  markSeen(result);
  expect(row()).toMatchObject({detail: 'Not yet.', unseen: false});
  await waitFor(() => unseenResults.keys().length === 0);
});

test("a tick's error and the user's next prompt are shown at once", async () => {
  const {claude, runTick} = await withResult();
  await runTick();
  claude.append(tick);
  await claude.fail();
  expect(row().state).toBe('error');
  await claude.prompt('Fix the refunds');
  claude.append({...prompt('Fix the refunds'), permissionMode: 'acceptEdits'});
  expect(row()).toMatchObject({state: 'working', detail: 'Fix the refunds', permissionMode: 'accept edits'});
});

test('the stored result loses its text under strict privacy, and goes with its session', async () => {
  const {sandbox, claude, runTick, result} = await withResult();
  await runTick();
  expect(unseenResults.read(result.id).detail).toBe('Yours.');
  await sandbox.bellboard(['config', 'set', 'privacy', 'strict']);
  await waitFor(() => unseenResults.read(result.id).detail === '');
  await claude.kill();
  await waitFor(() => unseenResults.keys().length === 0);
});
