import fs from 'node:fs';
import path from 'node:path';
import {setImmediate} from 'node:timers/promises';
import {expect, onTestFinished, test, vi} from 'vitest';
import {run} from '../../../src/sessions/commands/wait.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';

test('each way that a wait ends has its own exit code', async () => {
  const sandbox = useSandbox();
  const claude = fakeClaude(sandbox, {project: 'billing'});
  const wait = (...args) => sandbox.bellboard(['wait', ...args]);
  await claude.prompt();
  expect(await wait('billing', '--timeout', '0.2')).toMatchObject({
    exitCode: 124,
    stdout: 'Timed out while waiting for billing.',
  });

  const finishing = wait('billing', '--json');
  await claude.stop('All tests pass.');
  const {exitCode, stdout} = await finishing;
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    {outcome: 'finished', session: {state: 'done', detail: 'All tests pass.', unseen: true}},
  ]);

  await claude.prompt();
  await claude.ask();
  expect(await wait()).toMatchObject({exitCode: 2, stdout: 'billing needs you (approval): npm test'});
  expect(await wait('--timeout', 'soon')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('"soon"'),
  });
  expect(await wait('nobody')).toMatchObject({exitCode: 1, stderr: expect.stringContaining('no session')});
});

test.each([
  ['prints a request that is stored just after its dialog opens', true, {}, [{summary: 'npm test'}]],
  ['ends even if the request is never stored', false, {}, []],
  ['does not pass its timeout to get the request', false, {timeout: '0.2'}, []],
])('a wait %s', async (_name, isStored, flags, requests) => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  const {id, waiting: hook} = await claude.ask();
  // A hook that finds its request gone removes it, which may happen after the file is back.
  hook.kill('SIGKILL');
  await hook;
  const [file, hidden] = [
    path.join(sandbox.state, `requests/claude/${id}.json`),
    path.join(sandbox.root, id),
  ];
  const print = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => {
    print.mockRestore();
    vi.useRealTimers();
    process.exitCode = undefined;
  });

  fs.renameSync(file, hidden);
  if (isStored || 'timeout' in flags) vi.useFakeTimers({toFake: ['setTimeout', 'clearTimeout']});
  const waiting = run({args: [], flags: {json: true, ...flags}} as any);
  await setImmediate();
  if (isStored) fs.renameSync(hidden, file);
  await ('timeout' in flags ? vi.advanceTimersByTimeAsync(200) : waiting);
  expect(JSON.parse(print.mock.lastCall[0])).toMatchObject({outcome: 'needs-you', session: {requests}});
});
