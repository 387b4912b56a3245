import fs from 'node:fs';
import {expect, test} from 'vitest';
import {AGENT_INFOS} from '../../../src/agents/registry.ts';
import {listAgentsNeedingSidecar} from '../../../src/agents/shared/resident-sidecar.ts';
import {findWriterOf} from '../../../src/system/process/index.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {isAlive, sidecarOf} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';

test('setup writes nothing for Copilot CLI, and starts a sidecar that is needed until uninstall', async () => {
  const sandbox = enterSandbox({sidecar: true});
  const sidecar = sidecarOf(sandbox);
  sandbox.write('.copilot/config.json', {});
  expect(listAgentsNeedingSidecar(AGENT_INFOS)).toEqual([]);

  const {stdout} = await sandbox.bellboard(['setup', '--yes']);
  expect(stdout).toMatch(/Copilot CLI +Found in/);
  expect(stdout).toMatch(/! Copilot CLI +It cannot start/);
  expect(fs.readdirSync(`${sandbox.home}/.copilot`)).toEqual(['config.json']);
  expect(listAgentsNeedingSidecar(AGENT_INFOS)).toMatchObject([{id: 'copilot'}]);

  // After a restart of the machine, the line that `doctor` suggests starts it again.
  const pid = await sidecar.waitForPid();
  process.kill(pid, 'SIGKILL');
  await waitFor(() => !isAlive(pid));
  await waitFor(async () => (await sandbox.bellboard(['segment'])) && sidecar.pid() !== pid);
  await sidecar.waitForPid(pid);
  expect((await sandbox.bellboard(['doctor'])).stdout).toMatch(/✓ Copilot CLI +It cannot start/);

  await sandbox.bellboard(['uninstall', '--yes']);
  expect(listAgentsNeedingSidecar(AGENT_INFOS)).toEqual([]);
});

// It needs `/proc`.
test.runIf(process.platform === 'linux')(
  'a lock that is older than the process with its pid has no owner',
  () => {
    const file = useSandbox().write('inuse.hold', '');
    expect(findWriterOf(file, process.pid, Date.now())).toBeDefined();
    expect(findWriterOf(file, process.pid, Date.now() - 86_400_000)).toBeUndefined();
    // A process that has the file open wrote it, whatever the clock says.
    const fd = fs.openSync(file, 'r');
    expect(findWriterOf(file, process.pid, Date.now() - 86_400_000)).toBeDefined();
    fs.closeSync(fd);
  },
);
