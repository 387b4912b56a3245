import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {unquoteShellWord} from '../../src/agents/shared/our-hook.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {anotherBuild, CLAUDE_SETTINGS, DATA, doctorProblems, runRegisteredHook} from '../support/install.ts';
import {useSandbox} from '../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {aStatusInput} from '../support/usage.ts';
import {waitFor} from '../support/wait.ts';

const builtAtMsIn = (file) => Number(/builtAtMs: ?([\de]+)/.exec(fs.readFileSync(file, 'utf8'))[1]);

function begin(options = {}) {
  const sandbox = useSandbox(options);
  sandbox.write(CLAUDE_SETTINGS, {});
  return {
    sandbox,
    run: (cli, ...args) => sandbox.run(process.execPath, [cli, ...args]),
    /** When the build that the launcher runs was built. */
    installed: () => {
      const [, folder] = /^copy=(.*)/m.exec(sandbox.read(path.join(DATA, 'bin/bellboard')));
      return builtAtMsIn(path.join(unquoteShellWord(folder), 'bellboard.cjs'));
    },
  };
}

describe('the installed copy', () => {
  test('follows a rollback of the package, and so does the sidecar, which repeats no alert', async () => {
    const {sandbox, run, installed} = begin({sidecar: true});
    const [alerts, sidecar, claude] = [recordAlerts(sandbox), sidecarOf(sandbox), fakeClaude(sandbox)];
    const cli = anotherBuild(sandbox, 1000, 'global');
    await run(cli, 'setup', '--yes');
    claude.setStatus('waiting', {waitingFor: 'permission prompt'});
    await runRegisteredHook(sandbox, {
      input: JSON.stringify(claude.payload('SessionStart', {source: 'startup'})),
      env: claude.hookEnv,
    });
    await alerts.waitFor('proj needs permission');
    const newerPid = sidecar.pid();

    anotherBuild(sandbox, -1000, 'global');
    await run(cli, 'status');
    expect(installed()).toBe(builtAtMsIn(cli));
    await waitFor(() => !isAlive(newerPid));
    const olderPid = await sidecar.waitForPid(newerPid);
    expect(JSON.parse(sandbox.read(sidecar.pidfile)).value.builtAtMs).toBe(builtAtMsIn(cli));
    // This runs a hook of the checkout, which was built later than the installed copy.
    expect(await alerts.titles()).toEqual(['proj needs permission']);
    expect(sidecar.pid()).toBe(olderPid);
  });

  test('is replaced by a checkout only through setup, and doctor says that they differ', async () => {
    const {sandbox, run, installed} = begin();
    const cli = anotherBuild(sandbox, -1000);
    await run(cli, 'setup', '--yes');
    const checkout = anotherBuild(sandbox, 1000, 'checkout');
    fs.mkdirSync(path.join(sandbox.root, 'checkout/src'));
    await run(checkout, 'status');
    expect(await doctorProblems(sandbox)).toContain('This command is another build');
    expect(installed()).toBe(builtAtMsIn(cli));
    await run(checkout, 'setup', '--yes');
    expect(installed()).toBe(builtAtMsIn(checkout));
    // A process of release 0.1.0 that is still running would take back a copy that seems older than itself.
    expect(JSON.parse(sandbox.read(path.join(DATA, 'installed.json'))).build.builtAtMs).toBe(installed());
  });

  test('follows the package that was installed last, and the other one does not take it back', async () => {
    const {sandbox, run, installed} = begin();
    const first = anotherBuild(sandbox, 1000);
    await run(first, 'setup', '--yes');
    const second = anotherBuild(sandbox, -1000);
    for (const cli of [second, first]) {
      await run(cli, 'status');
      expect(installed()).toBe(builtAtMsIn(second));
    }
  });

  // It runs the status line with `sh`.
  test.skipIf(process.platform === 'win32')(
    "keeps the folders that setup saw, while the user's status line keeps the user's variables",
    async () => {
      const {sandbox} = begin();
      const command = 'echo "${XDG_CONFIG_HOME-unset} ${XDG_STATE_HOME-unset} ${XDG_DATA_HOME-unset}"';
      sandbox.write(CLAUDE_SETTINGS, {statusLine: {type: 'command', command}});
      const state = path.join(sandbox.root, 'state');
      await sandbox.bellboard(['setup', '--yes', '--statusline'], {env: {XDG_STATE_HOME: state}});
      const {statusLine} = JSON.parse(sandbox.read(CLAUDE_SETTINGS));
      const env = {XDG_CONFIG_HOME: path.join(sandbox.root, 'mine')};
      const {stdout} = await sandbox.run('sh', ['-c', statusLine.command], {input: aStatusInput(), env});
      expect(stdout).toBe(`${env.XDG_CONFIG_HOME} unset unset`);
      expect(fs.readdirSync(path.join(state, 'bellboard/usage/contexts'))).toHaveLength(1);
      expect(fs.existsSync(sandbox.state)).toBe(false);
    },
  );
});
