import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {run} from '../../src/system/run.ts';
import {enterSandbox} from '../support/scratch.ts';
import {isAlive} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';

// It needs `sh`.
test.skipIf(process.platform === 'win32')(
  'a program that leaves its pipes with a child does not hang us',
  async () => {
    enterSandbox();
    const result = await run('sh', ['-c', 'sleep 3600; :'], {timeoutMs: 200});
    expect(result).toMatchObject({ok: false, reason: 'sh did not answer in time'});
  },
);

test('a missing program is told from a failing one', async () => {
  enterSandbox();
  expect(await run('no-such-program', [])).toMatchObject({ok: false, missing: true});
  expect(
    await run('node', ['-e', 'console.error(`why`); process.exit(3)'], {timeoutMs: 20_000}),
  ).toMatchObject({
    missing: false,
    reason: 'node failed: why',
  });
});

// Windows has no process groups.
test.skipIf(process.platform === 'win32')("the deadline can end a shell's children too", async () => {
  const file = enterSandbox().write('pid', '');
  vi.useFakeTimers({toFake: ['setTimeout', 'clearTimeout']});
  onTestFinished(() => void vi.useRealTimers());
  const result = run('sh', ['-c', 'sleep 3600 & echo $! > "$0"; wait', file], {
    timeoutMs: 2000,
    endsChildren: true,
  });
  const pid = await waitFor(() => Number(fs.readFileSync(file, 'utf8')));
  vi.advanceTimersByTime(2000);
  vi.useRealTimers();
  expect((await result).reason).toBe('sh did not answer in time');
  await waitFor(() => !isAlive(pid));
});

test('a program gets its input and variables, and its output loses only the last line break', async () => {
  enterSandbox();
  const script = 'console.log(fs.readFileSync(0, `utf8`) + process.env.ADDED + `\\n`)';
  const result = await run('node', ['-e', script], {input: 'é', env: {ADDED: '猫'}, timeoutMs: 20_000});
  expect(result).toEqual({ok: true, stdout: 'é猫\n', reason: '', missing: false});
});

test('an argument that no program can take is a failure, and is not thrown', async () => {
  enterSandbox();
  expect(await run('node', ['\0'])).toMatchObject({ok: false, missing: false});
});
