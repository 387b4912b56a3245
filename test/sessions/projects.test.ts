import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {localize} from '../../src/hosts/model/localize.ts';
import {sharedSessionSchema} from '../../src/hosts/model/shared-session.ts';
import {shareBoard} from '../../src/hosts/server/share.ts';
import {readBoard} from '../../src/sessions/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {appendLines, aReply, aStatusInput, scanAll} from '../support/usage.ts';

const URL = 'https://github.com/acme/billing/pull/412';

/** A real repository named billing, with these worktrees. */
async function createRepository(sandbox, ...worktrees) {
  const main = path.join(sandbox.home, 'billing');
  const git = (...args) => sandbox.run('git', ['-C', main, ...args], {reject: true});
  fs.mkdirSync(main);
  await git('init', '-b', 'main');
  await git(
    '-c',
    'user.name=Dev',
    '-c',
    'user.email=dev@example.com',
    'commit',
    '--allow-empty',
    '-m',
    'Start',
  );
  for (const folder of worktrees) await git('worktree', 'add', path.join(sandbox.home, folder));
  return {main, git};
}

// It needs git, which `.ci/windows` cannot install for Wine.
test.skipIf(process.platform === 'win32')(
  'a worktree belongs to its repository, here and as another machine sees it',
  async () => {
    const sandbox = enterSandbox();
    const {main} = await createRepository(sandbox, 'tax');
    for (const project of ['billing/src', 'tax', 'notes']) fakeClaude(sandbox, {project});
    const board = readBoard();
    const shared = shareBoard(board, undefined).sessions;
    const remote = shared.map((session) => localize({name: 'box'} as any, session, 0));
    for (const sessions of [board.sessions, remote]) {
      expect(Object.fromEntries(sessions.map(({project, repository}) => [project, repository]))).toEqual({
        src: {name: 'billing', path: main, isWorktree: false},
        tax: {name: 'billing', path: main, isWorktree: true},
        notes: null,
      });
    }
    const {repository: _repository, pullRequest: _pullRequest, ...fromOlderHost} = shared[0];
    expect(sharedSessionSchema.parse(fromOlderHost)).toMatchObject({repository: null, pullRequest: null});
  },
);

// It needs git, which `.ci/windows` cannot install for Wine.
test.skipIf(process.platform === 'win32')(
  'usage counts worktrees under their repository, also after they are deleted',
  async () => {
    const sandbox = enterSandbox();
    const worktrees = ['removed-later', 'deleted-by-hand', 'billing/.claude/worktrees/inside'];
    const {main, git} = await createRepository(sandbox, ...worktrees);
    const folders = ['billing', ...worktrees, 'notes'].map((name) => path.join(sandbox.home, name));
    for (const [index, cwd] of folders.entries())
      appendLines(sandbox, `.claude/projects/p/s${index}.jsonl`, [
        aReply(undefined, {cwd, sessionId: `s${index}`}),
      ]);
    fs.rmSync(folders[2], {recursive: true});
    await git('worktree', 'remove', folders[3]);
    const expected = [
      {project: main, steps: 4, folders: folders.slice(0, 4).sort()},
      {project: folders[4], steps: 1},
    ];
    expect((await scanAll()).projects).toMatchObject(expected);
    await git('worktree', 'remove', folders[1]);
    await git('worktree', 'prune');
    expect((await scanAll()).projects).toMatchObject(expected);
  },
);

test("the pull request's number comes from the transcript, and its state from the status line", async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  const read = () => readBoard().sessions[0].pullRequest;
  expect(read()).toBeNull();
  claude.append({type: 'pr-link', prNumber: 412, prUrl: URL}, {type: 'pr-link', prNumber: '\u001B[2J'});
  sandbox.write('.claude/gh-pr-status-cache.json', {[URL]: {state: 'OPEN'}});
  expect(read()).toEqual({number: 412, state: null});

  const pr = {number: 412, url: URL, review_state: 'changes_requested'};
  const input = JSON.stringify({...JSON.parse(aStatusInput({session: claude.sessionId})), pr});
  await sandbox.bellboard(['statusline'], {input});
  expect(read()).toEqual({number: 412, state: 'changes-requested'});
  expect(shareBoard(readBoard(), undefined).sessions[0].pullRequest).toEqual(read());

  sandbox.write('.claude/gh-pr-status-cache.json', {[URL]: {state: 'MERGED'}, other: 1});
  expect(read()).toEqual({number: 412, state: 'merged'});
});
