import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {cmdLauncher} from '../../src/setup/launcher-script.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {anotherBuild, CLAUDE_SETTINGS, DATA, registeredCommand} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const SILENT_SUCCESS = {exitCode: 0, stdout: '', stderr: ''};

async function installed(setupEnv = (_sandbox) => ({})) {
  const sandbox = useSandbox();
  const session = fakeClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes'], {env: setupEnv(sandbox)});
  const command = registeredCommand(sandbox);
  const hook = (event, fields = {}, env = {}) =>
    sandbox.run('/bin/sh', ['-c', command], {
      input: JSON.stringify(session.payload(event, fields)),
      env: {...session.hookEnv, ...env},
    });
  const hasRecorded = (state = sandbox.state) => fs.existsSync(path.join(state, 'sessions/claude'));
  return {sandbox, session, hook, hasRecorded, launcher: path.join(sandbox.home, DATA, 'bin/bellboard')};
}

// This is the launcher for `sh`. The tests in `test/windows` run the launchers for Windows.
describe.skipIf(process.platform === 'win32')('the registered command', () => {
  test("finds the folders that setup saw, with no PATH and whatever the agent's Node options", async () => {
    const {sandbox, hook, hasRecorded} = await installed(({root}) => ({
      BELLBOARD_HOME: path.join(root, 'own'),
    }));
    const env = {PATH: '/nowhere', NODE_OPTIONS: '--require /nowhere', NODE_EXTRA_CA_CERTS: '/nowhere'};
    expect(await hook('Stop', {}, env)).toMatchObject(SILENT_SUCCESS);
    expect(hasRecorded(path.join(sandbox.root, 'own/state'))).toBe(true);
  });

  test('takes another Node when its own was removed, and is silent when there is none, no copy or no launcher', async () => {
    const {sandbox, hook, hasRecorded, launcher} = await installed();
    const script = sandbox.read(launcher).replace(/^node=.*/m, 'node=/removed/node');

    sandbox.write(launcher, script.replace(/ \/(?:opt|usr)\/\S*node/g, ''));
    sandbox.write(path.join(sandbox.bin, 'node'), '#!/bin/sh\necho v16.20.0\n', 0o755);
    expect(await hook('Stop')).toMatchObject(SILENT_SUCCESS);
    expect(hasRecorded()).toBe(false);

    fs.rmSync(path.join(sandbox.bin, 'node'));
    expect(await hook('Stop')).toMatchObject(SILENT_SUCCESS);
    expect(hasRecorded()).toBe(true);

    for (const folder of ['copies', 'bin']) {
      fs.rmSync(path.join(sandbox.home, DATA, folder), {recursive: true});
      expect(await hook('Stop')).toMatchObject(SILENT_SUCCESS);
    }
  });

  test("stays the same through upgrades, while a request waits in the process that gets the agent's signals", async () => {
    const {sandbox, session, hook, launcher} = await installed();
    const before = sandbox.read(CLAUDE_SETTINGS);
    session.setStatus('waiting', {waitingFor: 'permission prompt'});
    const waiting = hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'make'}});
    const isAnswerable = async () => (await sandbox.status()).sessions[0].requests[0]?.answerable;
    await waitFor(isAnswerable);

    const copies = () => fs.readdirSync(path.join(sandbox.home, DATA, 'copies')).sort();
    const [oldest] = copies();
    for (const laterMs of [1, 2])
      await sandbox.run(process.execPath, [anotherBuild(sandbox, laterMs), 'status']);
    expect(await isAnswerable()).toBe(true);
    expect(copies()).toHaveLength(2);
    expect(copies()).not.toContain(oldest);
    expect(sandbox.read(launcher)).toContain(copies()[1]);
    expect(sandbox.read(CLAUDE_SETTINGS)).toBe(before);

    waiting.kill('SIGTERM');
    expect((await waiting).stdout).toBe('');
    expect(await isAnswerable()).toBeFalsy();
  });
});

test('the launcher for Windows keeps a percent sign literal, and reads other scripts as UTF-8', () => {
  const script = cmdLauncher({
    node: 'C:\\node.exe',
    folder: 'C:\\Users\\José 100%',
    env: {BELLBOARD_HOME: null},
  });
  expect(script).toContain(
    'chcp 65001 >nul\r\nset "node=C:\\node.exe"\r\nset "copy=C:\\Users\\José 100%%"\r\n',
  );
  expect(script).toContain('set "BELLBOARD_HOME="\r\n');
});
