import fs from 'node:fs';
import {expect, test} from 'vitest';
import {filesWith} from '../faults/support.ts';
import {useSandbox} from '../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {call} from './support/messages-api.ts';

test('after Claude Code, its hook and the sidecar are killed during a Write, the next command removes the content', async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const session = await claude.start(createTmux(sandbox));
  await session.prompt([call('Write', {file_path: `${session.cwd}/.env`, content: 'KEY=CANARY'})]);
  await session.waitForState('approval', ({requests}) => requests[0]?.answerable);
  const [request] = filesWith(sandbox, 'CANARY');
  const hookPid = JSON.parse(fs.readFileSync(request, 'utf8')).value.holder.pid;
  const pids = [await sidecarOf(sandbox).waitForPid(), hookPid, session.pid];

  // All stop first, so that none can react to the death of another.
  for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of pids) process.kill(pid, signal);
  await waitFor(() => !pids.some(isAlive));
  expect(filesWith(sandbox, 'CANARY')).toEqual([request]);

  await sandbox.bellboard(['log']);
  expect(filesWith(sandbox, 'CANARY')).toEqual([]);
});
