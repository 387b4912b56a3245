import fs from 'node:fs';
import {expect, test} from 'vitest';
import {readBoard} from '../../src/sessions/board.ts';
import {sendAnswer} from '../../src/approvals/answers.ts';
import {requestFiles} from '../../src/agents/claude/requests/pending.ts';
import {livenessOf} from '../../src/system/process/index.ts';
import {enterSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {bash, call} from './support/messages-api.ts';

async function start({settings = {}, ...options}: any = {}) {
  const sandbox = enterSandbox();
  const claude = await prepareClaude(sandbox, {settings});
  await sandbox.bellboard(['setup', '--yes']);
  const session = await claude.start(createTmux(sandbox), options);
  return {sandbox, api: claude.api, session, exists: (name) => fs.existsSync(`${session.cwd}/${name}`)};
}

const requests = () => readBoard().sessions.flatMap((session) => session.requests);
const until = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;
const PROCEED = 'Do you want to proceed?';

/** Waits for the request that holds this text, and gives it with the process that waits on it. */
async function requestFor(text) {
  const request = await waitFor(
    () => requests().find(({summary}) => summary.includes(text)),
    () => JSON.stringify(readBoard().sessions),
  );
  const {holder} = requestFiles.read(request.id);
  return {request, hookEnded: () => waitFor(() => !holder || livenessOf(holder) === 'dead')};
}

test('the terminal wins: its answer ends our hook, and a late answer from us changes nothing', async () => {
  const {sandbox, session, exists} = await start();
  await session.prompt([bash(`touch started; ${until('go')}; touch finished`), bash('touch second')]);
  const approved = await requestFor('touch started');
  await session.answerDialog(PROCEED);
  await approved.hookEnded();
  expect(requests()).toEqual([]);

  sendAnswer('proj', approved.request, {decision: 'deny'}, 'board');
  sandbox.write('proj/go', '');
  const refused = await requestFor('touch second');
  expect(exists('finished')).toBe(true);

  await session.pane.waitForText(PROCEED);
  await session.pressUntil('Escape', (screen) => screen.includes('Interrupted'));
  await refused.hookEnded();
  sendAnswer('proj', refused.request, {decision: 'allow'}, 'board');
  expect(await session.waitForState('idle')).toMatchObject({requests: []});
  expect(exists('second')).toBe(false);
});

test('an answer is for one request, not for the same command asked again', async () => {
  const {sandbox, session} = await start();
  await session.prompt([bash('echo x >> tally'), bash('echo x >> tally')]);
  const first = await requestFor('tally');
  sendAnswer('proj', first.request, {decision: 'allow'}, 'board');
  const second = await waitFor(() => requests().find(({id}) => id !== first.request.id));
  await session.pane.waitForText(PROCEED);
  expect(sandbox.read('proj/tally')).toBe('x\n');
  sendAnswer('proj', second, {decision: 'deny'}, 'board');
  await session.waitForState('done');
  expect(sandbox.read('proj/tally')).toBe('x\n');
});

test('parallel requests form a queue, and each is answered on its own', async () => {
  const {sandbox, api, session} = await start();
  const names = ['a', 'b', 'c'];
  await session.prompt([
    {
      tools: names.map((name) => ({
        name: 'Read',
        input: {file_path: sandbox.write(`${name}.txt`, `content of ${name}`)},
      })),
    },
  ]);
  await waitFor(() => requests().length === 3, session.pane.screen);
  for (const [name, decision] of [
    ['b', 'allow'],
    ['c', 'deny'],
    ['a', 'allow'],
  ] as const) {
    const {request, hookEnded} = await requestFor(`${name}.txt`);
    expect(sendAnswer('proj', request, {decision}, 'board')).toBe('sent');
    await hookEnded();
  }
  expect(await session.waitForState('done')).toMatchObject({requests: []});
  expect(names.filter((name) => api.received(`content of ${name}`))).toEqual(['a', 'b']);
});

test('a crashed hook leaves the dialog working, and a killed agent takes its hook along', async () => {
  const {session, exists} = await start();
  await session.prompt([bash('touch first'), bash('touch second')]);
  const {request} = await requestFor('touch first');
  process.kill(requestFiles.read(request.id).holder.pid, 'SIGKILL');
  await session.waitForState('approval', (row) => row.requests[0]?.answerable === false);
  expect(exists('first')).toBe(false);
  await session.answerDialog(PROCEED);

  const {hookEnded} = await requestFor('touch second');
  process.kill(session.pid, 'SIGKILL');
  await hookEnded();
  expect([exists('first'), exists('second')]).toEqual([true, false]);
});

test("a background subagent's dialog appears at once, and its request shows on the parent's row", async () => {
  const {api, session, exists} = await start();
  const prompt = api.script([bash('touch by-subagent')]);
  await session.prompt([call('Agent', {description: 'Helps', prompt}), 'Delegated.']);
  await session.pane.waitForText(PROCEED);
  const row = await session.waitForState('approval', ({requests: [first]}) => first?.answerable === false);
  expect(row.requests).toMatchObject([{summary: 'touch by-subagent', subagent: 'general-purpose'}]);
  await session.answerDialog(PROCEED);
  expect(await session.waitForState('done')).toMatchObject({requests: []});
  expect(exists('by-subagent')).toBe(true);
});

test('in auto mode, a command that a rule asks about is answered from here', async () => {
  const settings = {permissions: {defaultMode: 'auto', ask: ['Bash(touch *)']}};
  const {session, exists} = await start({settings, env: {CLAUDE_CODE_AUTO_MODE_SERVER: '0'}});
  await session.pane.waitForText('auto mode on');
  await session.prompt([bash('touch asked')]);
  sendAnswer('proj', (await requestFor('touch asked')).request, {decision: 'allow'}, 'board');
  await session.waitForState('done');
  expect(exists('asked')).toBe(true);
});
