import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {useSandbox} from '../../support/scratch.ts';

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
