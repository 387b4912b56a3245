import {expect, test} from 'vitest';
import {useSandbox} from '../support/scratch.ts';
import {recordAlerts} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {prepareClaude} from './support/claude.ts';

test('`/context` in Claude Code repeats neither a finished turn nor an API error', async () => {
  const sandbox = useSandbox({sidecar: true});
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const alerts = recordAlerts(sandbox);
  await sandbox.bellboard(['away']);
  const session = await claude.start(createTmux(sandbox), {height: 60});
  const expected = [];

  for (const [step, state, title] of [
    ['All done.', 'done', 'proj finished'],
    [
      {error: {status: 400, type: 'invalid_request_error', message: 'Made up.'}},
      'error',
      'proj stopped with an error',
    ],
  ]) {
    await session.prompt([step]);
    await alerts.waitFor(title);
    expected.push(title);
    await session.submit('/context');
    await session.pane.waitForText(new RegExp(`(to expand[^]*){${expected.length}}`));
    await session.waitForState(state);
    expect(await alerts.titles()).toEqual(expected);
  }
});
