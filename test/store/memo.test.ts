import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {watchWith} from '../../src/store/live-reader.ts';
import {createCopier, createMemo} from '../../src/store/memo.ts';
import {markSeen, muteFlags} from '../../src/store/user-flags.ts';
import {readText} from '../../src/system/files.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox, useSandbox} from '../support/scratch.ts';
import {waitFor, waitForStart} from '../support/wait.ts';

const SETTINGS = {};

test('only the result whose file changed is worked out again, and the other files stay watched', async () => {
  const sandbox = useSandbox();
  const [memo, computed] = [createMemo(), []];
  let texts;
  for (const name of ['a', 'b']) sandbox.write(`${name}/file`, 'old');
  const watcher = watchWith((reader) => {
    const context = {reader, nowMs: Date.now(), settings: SETTINGS};
    texts = ['a', 'b'].map((name) =>
      memo(context, name, [], (own) => {
        computed.push(name);
        return own.reader.read(path.join(sandbox.home, name, 'file'), readText);
      }),
    );
  });
  onTestFinished(() => watcher.stop());

  sandbox.write('a/file', 'new');
  await waitFor(() => String(texts) === 'new,old');
  expect(computed.filter((name) => name === 'b')).toHaveLength(1);
  sandbox.write('b/file', 'new');
  await waitFor(() => String(texts) === 'new,new');
});

test('a result is worked out again for new inputs, new settings, its wake time, and a clock that went back', () => {
  const [memo, reader] = [createMemo(), {isLive: true, wakeAt: vi.fn()}];
  let runs = 0;
  const pass = (nowMs, input = 'same', settings = SETTINGS) =>
    memo({reader, nowMs, settings}, 'key', [input], (own) => {
      own.reader.wakeAt(nowMs + 100);
      return ++runs;
    });

  expect([pass(1000), pass(1099)]).toEqual([1, 1]);
  expect(reader.wakeAt.mock.calls).toEqual([[1100], [1100]]);
  expect([pass(1100), pass(1050), pass(1051, 'other'), pass(1052, 'other', {})]).toEqual([2, 3, 4, 5]);
});

test('a copy is the same object until its base or its changes differ', () => {
  const [copyWith, base] = [createCopier(), {a: 1}];
  const first = copyWith(base, {b: 2});
  expect(copyWith(base, {b: 2})).toBe(first);
  expect([
    copyWith(base, {b: 3}),
    copyWith(base, {c: undefined}),
    copyWith(base, {a: undefined}),
  ]).toStrictEqual([{a: 1, b: 3}, {a: 1, c: undefined}, {a: undefined}]);
});

test('a live board equals a fresh reading after every kind of change, and keeps the rows that did not change', async () => {
  const sandbox = enterSandbox();
  const [quiet, busy] = ['quiet', 'busy'].map((project) => fakeClaude(sandbox, {project}));
  quiet.setStatus('busy', {statusUpdatedAt: Date.now() - 60_000});
  // The live board reads the terminal's variables only once.
  await waitForStart(quiet.pid);
  let board;
  const feed = watchBoard((next) => (board = next));
  onTestFinished(() => feed.stop());
  const rowOf = (project) => board.sessions.find((session) => session.project === project);
  const settle = () =>
    expect
      .poll(() => [board.sessions, readBoard().sessions], {timeout: 20_000})
      .toSatisfy(([live, fresh]) => JSON.stringify(live) === JSON.stringify(fresh));
  const before = rowOf('quiet');

  for (const change of [
    () => busy.prompt(),
    () => busy.stop('All done.'),
    () => markSeen(rowOf('busy'), true),
    () => muteFlags.write(rowOf('busy').id, {untilMs: null}),
    () => sandbox.write('busy/.git/HEAD', 'ref: refs/heads/fix\n'),
    () => busy.ask(),
  ]) {
    const last = JSON.stringify(rowOf('busy'));
    await Promise.resolve(change());
    await waitFor(() => JSON.stringify(rowOf('busy')) !== last);
    await settle();
  }
  expect(rowOf('quiet')).toBe(before);
});
