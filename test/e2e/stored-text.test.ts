import {expect, test} from 'vitest';
import {filesWith} from '../faults/support.ts';
import {useSandbox} from '../support/scratch.ts';
import {recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {prepareClaude} from './support/claude.ts';
import {call} from './support/messages-api.ts';
import {killEverything} from './support/power-cut.ts';

test('after Claude Code, its hook and the sidecar are killed during a Write, the next command removes the content', async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const session = await claude.start(createTmux(sandbox));
  await session.prompt([call('Write', {file_path: `${session.cwd}/.env`, content: 'KEY=CANARY'})]);
  await session.waitForState('approval', ({requests}) => requests[0]?.answerable);
  const [request] = filesWith(sandbox, 'CANARY');
  await sidecarOf(sandbox).waitForPid();

  await killEverything(sandbox);
  expect(filesWith(sandbox, 'CANARY')).toEqual([request]);

  await sandbox.bellboard(['log']);
  expect(filesWith(sandbox, 'CANARY')).toEqual([]);
});
