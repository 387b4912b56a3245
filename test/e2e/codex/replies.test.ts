// Replies and stops for the real Codex, checked by what the scripted API receives.
import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {freeze, sidecarOf} from '../../support/sidecar.ts';
import {startStream} from '../../support/stream.ts';
import {waitFor} from '../../support/wait.ts';
import {BUSY, waitPastQueue} from '../support/codex.ts';
import {command, failure, held, say, stall} from '../support/responses-api.ts';
import {openDesk} from './desk.ts';

const CONTINUE = 'The usage limit has reset. Continue where you left off.';

let desk, api, script, session, stream, sidecar;

const rowWhere = (holds) => stream.sessionWhere((row) => row.whyNoReply === null && holds(row));
const rowIn = (...states) => rowWhere(({state}) => states.includes(state));
const restingRow = () => rowIn('idle', 'done', 'error');
const timesReceived = (text) => api.promptsWith(text).filter((prompt) => prompt === text).length;

/** Sends a reply, and waits until the model has answered it. */
async function converse(row) {
  const answer = `Answer ${crypto.randomUUID()}`;
  const text = script([say(answer)]);
  await stream.reply(row, text)('delivered');
  await rowWhere(({state, detail}) => state === 'done' && detail === answer);
  expect(timesReceived(text)).toBe(1);
  return text;
}

/** Starts a turn that lasts until `release` is called. */
async function startTurn() {
  const {step, asked, release} = held(say('Released.'));
  stream.reply(await restingRow(), script([step]));
  await asked;
  return {release, row: await rowWhere(({state, whyNoStop}) => state === 'working' && whyNoStop === null)};
}

async function killSidecar() {
  const pid = sidecar.pid();
  process.kill(pid, 'SIGKILL');
  await sidecar.waitForPid(pid);
  await waitFor(async () => (await desk.findings()).includes('Replies and stops go through its daemon.'));
}

/** The first whole second that is at least this many seconds away, in milliseconds. */
const inSeconds = (seconds) => (Math.ceil(Date.now() / 1000) + seconds) * 1000;

/** A usage limit that ends at this time, once bellboard has added its margin to the reset. */
const limitUntil = (atMs) =>
  failure(
    429,
    {type: 'usage_limit_reached'},
    {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': String(atMs / 1000 - 30),
    },
  );

beforeAll(async () => {
  desk = await openDesk();
  ({api, script} = desk.codex);
  sidecar = sidecarOf(desk.sandbox);
  await desk.sandbox.bellboard(['setup', '--yes']);
  for (const key of ['replies.enabled', 'replies.continueAfterLimit'])
    await desk.sandbox.bellboard(['config', 'set', key, 'true'], {reject: true});
  stream = startStream(desk.sandbox);
  session = await desk.codex.start(desk.tmux);
});
afterAll(() => desk.sandbox.dispose());

test('a reply starts the first turn, and leaves a half-typed prompt alone', async () => {
  await session.pane.type('half typed');
  await session.pane.waitForText('› half typed');
  const text = await converse(await restingRow());
  expect(await session.pane.waitForText(`› ${text}`)).toContain('› half typed');
  expect(api.received('half typed')).toBe(false);
  await session.pane.press('C-u');
});

test('replies from two senders wait for the running turn, and each gets a turn of its own', async () => {
  const other = startStream(desk.sandbox);
  await other.sessionWhere(({conversationId}) => conversationId);
  const {row, release} = await startTurn();
  const first = held(say('One.'));
  const texts = [script([first.step]), `Two lines,\nwith "quotes" and 日本語`];
  const firstReceipt = stream.reply(row, texts[0]);
  await firstReceipt('queued');
  const secondReceipt = other.reply(row, texts[1]);
  await secondReceipt('queued');
  release();
  await first.asked;
  await firstReceipt('delivered');
  expect(api.received('Two lines')).toBe(false);
  first.release();
  await secondReceipt('delivered');
  await rowWhere(({detail}) => detail === 'Finished.');
  expect(api.promptsWith(texts[1]).slice(-2)).toEqual(texts);
  other.child.stdin.end();
});

test('a reply during a dialog answers nothing and waits; a stop closes the dialog and refuses the reply', async () => {
  stream.reply(await restingRow(), script([command('touch first'), command('touch second')]));
  const row = await rowIn('approval');
  const receipt = stream.reply(row, 'y');
  await receipt('queued');
  await session.pane.waitForText('Would you like to');
  await stream.reply(row, null)('delivered');
  expect((await receipt('refused')).reason).toContain('The turn was stopped');
  await session.pane.waitForNoText('Would you like to');

  const idle = await rowWhere(({state, whyNoStop}) => state === 'idle' && whyNoStop !== null);
  expect((await stream.reply(idle, null)('refused')).reason).toBe('No turn is running.');
  expect(api.promptsWith(await converse(idle))).not.toContain('y');
  expect(desk.has('first')).toBe(false);
});

test('Esc in the terminal refuses a queued reply, and the next reply works, as it does after an error', async () => {
  const {row} = await startTurn();
  const receipt = stream.reply(row, 'Queued behind Esc');
  await receipt('queued');
  await session.pane.waitForText(BUSY);
  await session.pane.press('Escape');
  expect((await receipt('refused')).reason).toContain('The turn was stopped');
  stream.reply(await rowIn('idle'), script([failure(400, {message: 'Bad request.'})]));
  await converse(await rowIn('error'));
  expect(api.received('Queued behind Esc')).toBe(false);
});

test('/compact compacts, and other commands are refused instead of being sent as text', async () => {
  const row = await restingRow();
  for (const text of ['/clear', '/model gpt', '/compact the tests', '!touch shell'])
    expect((await stream.reply(row, text)('refused')).reason).toMatch(/terminal|takes no text/);
  await waitPastQueue();
  await stream.reply(row, '/compact')('delivered');
  await session.pane.waitForText('Context compacted');
  const prompts = api.promptsWith(await converse(await rowIn('idle')));
  expect(prompts.filter((prompt) => /^[/!]/.test(prompt))).toEqual([]);
});

test('a reply is never delivered twice or late when the sidecar is killed', async () => {
  // Before it has taken the reply: the next sidecar delivers it, or nobody does if that starts too late.
  await freeze(sidecar.pid());
  const early = stream.reply(await restingRow(), 'Sent to a frozen sidecar');
  await waitFor(() => sidecar.log().at(-1).text === 'reply, from stream');
  await killSidecar();
  const {status} = await Promise.any([early('delivered'), early('refused')]);
  if (status === 'delivered') await waitFor(() => api.received('Sent to a frozen sidecar'));
  await session.pane.waitForNoText(BUSY);

  // After it has delivered one reply, and while it holds another.
  const {row, release} = await startTurn();
  const queued = stream.reply(row, 'Held by a killed sidecar');
  await queued('queued');
  await killSidecar();
  await queued('refused');
  release();
  const prompts = api.promptsWith(await converse(await rowWhere(({detail}) => detail === 'Released.')));
  expect(prompts).not.toContain('Held by a killed sidecar');
  expect(prompts.includes('Sent to a frozen sidecar')).toBe(status === 'delivered');
  expect(prompts).toEqual([...new Set(prompts)]);
});

test('a session continues once after its usage limit, and a stop cancels that', async () => {
  const continued = held(limitUntil(inSeconds(3600)));
  api.script(CONTINUE, [continued.step]);
  let dueAtMs;
  stream.reply(await restingRow(), script([() => limitUntil((dueAtMs = inSeconds(3)))]));
  await waitFor(() => api.received(CONTINUE));
  expect(Date.now()).toBeGreaterThanOrEqual(dueAtMs);
  await rowIn('working');
  continued.release();
  // The daemon reports the error a moment before the rollout says that it is a limit.
  const again = await rowWhere(({limited}) => limited);
  expect(again).toMatchObject({state: 'error', continuesAtMs: null});

  const laterMs = inSeconds(3600);
  stream.reply(again, script([limitUntil(laterMs)]));
  await stream.reply(await rowWhere(({continuesAtMs}) => continuesAtMs === laterMs), null)('delivered');
  await rowWhere(({state, continuesAtMs}) => state === 'error' && continuesAtMs === null);
  expect(timesReceived(CONTINUE)).toBe(1);
});

test('after /new, the old conversation takes no reply, and the new one does', async () => {
  const old = await restingRow();
  await session.submit('/new');
  const fresh = await rowWhere(({id}) => id !== old.id);
  await stream.reply(old, 'For the old conversation')('refused');
  // The sidecar refuses it too, as it must when a board has not heard of the `/new` yet.
  const content = {kind: 'text', text: 'For the old conversation'};
  const value = {
    id: 'stale',
    sessionId: old.id,
    conversationId: old.conversationId,
    sentAtMs: Date.now(),
    content,
  };
  // The sidecar would remove a file that is still being written, as a damaged one.
  const draft = desk.sandbox.write('stale.json', {version: 1, value});
  fs.renameSync(draft, path.join(desk.sandbox.state, 'replies/inbox/stale.json'));
  const receipt = path.join(desk.sandbox.state, 'replies/receipts/stale.json');
  await waitFor(() => fs.existsSync(receipt));
  expect(desk.sandbox.read(receipt)).toContain('another conversation');
  await converse(fresh);
  expect(api.received('For the old conversation')).toBe(false);
});

test('a session outside the daemon says why it takes no reply, and so does doctor', async () => {
  const alone = await desk.codex.start(desk.tmux, {project: 'alone', args: ['--no-daemon']});
  await alone.prompt([stall]);
  const row = await stream.sessionWhere(({project, state}) => project === 'alone' && state === 'working');
  for (const text of ['Hello', null])
    expect((await stream.reply(row, text)('refused')).reason).toContain("outside Codex's daemon");
  expect(await desk.findings()).toContain('1 session cannot take replies or stops');
});
