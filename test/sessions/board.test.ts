import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {readLog} from '../../src/store/log.ts';
import {EVERYTHING, markSeen, muteFlags, rowNumbers} from '../../src/store/user-flags.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const rows = () => readBoard().sessions;
const numbers = () => Object.fromEntries(rows().map(({label, number}) => [label, number]));

function follow() {
  let board;
  const feed = watchBoard((next) => (board = next));
  onTestFinished(() => feed.stop());
  return (holds) =>
    waitFor(
      () => holds(board),
      () => JSON.stringify(board.sessions),
    );
}

test('the most urgent comes first, then the longest wait', async () => {
  const sandbox = enterSandbox();
  const [idle, busy, done, failed, later, earlier] = [
    'idle',
    'busy',
    'done',
    'failed',
    'later',
    'earlier',
  ].map((project) => fakeClaude(sandbox, {project}));
  idle.setStatus('idle', {statusUpdatedAt: 1});
  await Promise.all([busy.prompt(), done.stop(), failed.fail()]);
  later.setStatus('waiting', {waitingFor: 'permission prompt'});
  earlier.setStatus('waiting', {waitingFor: 'input needed', statusUpdatedAt: Date.now() - 9000});
  expect(rows().map(({label}) => label)).toEqual(['earlier', 'later', 'failed', 'done', 'busy', 'idle']);
});

test('a number stays with its session, and the lowest free one is taken next', async () => {
  const sandbox = enterSandbox();
  const first = fakeClaude(sandbox, {project: 'first'});
  expect(numbers()).toEqual({first: 1});
  fakeClaude(sandbox, {project: 'second'});
  expect(numbers()).toEqual({first: 1, second: 2});
  await first.kill();
  fs.utimesSync(rowNumbers.fileOf('1'), 1, 1);
  fakeClaude(sandbox, {project: 'third'});
  expect(numbers()).toEqual({second: 2, third: 1});
});

test('boards that start at once agree on the numbers', async () => {
  const sandbox = enterSandbox();
  for (let index = 0; index < 8; index++) fakeClaude(sandbox, {project: `p${index}`});
  const views = await Promise.all([1, 2, 3, 4].map(() => sandbox.status()));
  for (const {sessions} of views)
    expect(Object.fromEntries(sessions.map(({label, number}) => [label, number]))).toEqual(numbers());
});

test('a seen mark holds for one turn, also across a dialog such as /config', async () => {
  const claude = fakeClaude(enterSandbox());
  await claude.stop();
  markSeen(rows()[0]);
  claude.setStatus('waiting', {waitingFor: 'dialog open'});
  expect(rows()).toMatchObject([{state: 'done', unseen: false}]);
  await claude.prompt();
  await claude.stop();
  expect(rows()).toMatchObject([{state: 'done', unseen: true}]);
});

test('a mute hides no state, and ends by itself', async () => {
  await fakeClaude(enterSandbox()).fail();
  muteFlags.write(rows()[0].id, {untilMs: Date.now() + 60_000});
  muteFlags.write(EVERYTHING, {untilMs: null});
  expect(readBoard()).toMatchObject({muted: true, sessions: [{state: 'error', muted: true}]});
  const until = follow();
  muteFlags.write(rows()[0].id, {untilMs: Date.now() + 200});
  await until(({sessions}) => !sessions[0].muted);
});

test('the branch is that of the checkout or worktree, and follows a switch', async () => {
  const sandbox = enterSandbox();
  sandbox.write('repo/.git/HEAD', 'ref: refs/heads/main\n');
  sandbox.write('repo/.git/worktrees/w/HEAD', 'ref: refs/heads/feature/x\n');
  sandbox.write('tree/.git', 'gitdir: ../repo/.git/worktrees/w\n');
  fakeClaude(sandbox, {project: 'repo/sub'});
  fakeClaude(sandbox, {project: 'tree'});
  expect(Object.fromEntries(rows().map(({label, branch}) => [label, branch]))).toEqual({
    sub: 'main',
    tree: 'feature/x',
  });
  const until = follow();
  sandbox.write('repo/.git/HEAD', `${'0123456789'.repeat(4)}\n`);
  await until(({sessions}) => sessions.some(({branch}) => branch === '0123456'));
});

test('a live feed removes all that a dead session left', async () => {
  const sandbox = enterSandbox();
  const until = follow();
  const claude = fakeClaude(sandbox);
  await claude.stop();
  await until(({sessions}) => sessions[0]?.state === 'done');
  markSeen(rows()[0]);
  await claude.kill();
  await until(({sessions}) => sessions.length === 0);

  vi.setSystemTime(Date.now() + 120_000);
  onTestFinished(() => void vi.useRealTimers());
  const left = () =>
    ['sessions/claude', 'marks/seen'].flatMap((folder) => fs.readdirSync(`${sandbox.state}/${folder}`));
  await waitFor(() => left().length === 0, left);
  expect(left()).toEqual([]);
});

// Only Linux has pid namespaces.
test.runIf(process.platform === 'linux')(
  'past 1,000 sessions, the needs stay and the log says so once',
  async () => {
    const sandbox = enterSandbox();
    // Sessions of another pid namespace need no process.
    const add = (pid) => fakeClaude(sandbox, {pid, file: {pidDomain: 'linux::pid:[1]'}});
    for (let index = 0; index < 1000; index++) add(5_000_000 + index);
    const last = add(6_000_000);
    last.setStatus('waiting', {waitingFor: 'permission prompt'});
    const until = follow();
    last.setStatus('waiting', {waitingFor: 'input needed'});
    await until(({sessions}) => sessions.length === 1000 && sessions[0].state === 'question');
    expect(readLog()).toMatchObject([{kind: 'fault', text: expect.stringContaining('1000 of 1001')}]);
  },
);
