import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLAUDE_SETTINGS, DATA} from '../../support/install.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {isAlive, sidecarOf} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';
import {createServer, sessionOf} from '../desktop/support.ts';

test.each(['runs', 'was killed'])(
  'the installed copy uninstalls itself, and leaves no tint or process, when its sidecar %s',
  async (fate) => {
    const sandbox = enterSandbox();
    const server = createServer(sandbox);
    sandbox.write(CLAUDE_SETTINGS, '{}');
    sandbox.configure({tint: {enabled: true}});
    await sandbox.bellboard(['setup', '--yes']);
    const pane = await server.open(['sh', '-c', 'sleep 3600 & echo "agent $!."; wait']);
    const pid = Number(/agent (\d+)/.exec(await pane.waitForText(/agent \d+\./))![1]);
    await sessionOf(pid);
    fakeClaude(sandbox, {pid}).setStatus('waiting', {waitingFor: 'permission prompt'});
    const tint = () => server.tmux('show', '-pqv', '-t', pane.id, 'window-style');

    const {folder} = JSON.parse(sandbox.read(path.join(DATA, 'installed.json')));
    const sidecar = sandbox.run(process.execPath, [path.join(folder, 'sidecar.cjs')]);
    await waitFor(tint, sidecarOf(sandbox).describe);
    if (fate === 'was killed') {
      sidecar.kill('SIGKILL');
      await sidecar;
    }

    const launcher = path.join(sandbox.home, DATA, 'bin/bellboard');
    expect(await sandbox.run(launcher, ['uninstall', '--yes', '--purge'])).toMatchObject({
      exitCode: 0,
      stderr: '',
    });
    expect(isAlive(sidecar.pid)).toBe(false);
    expect(await tint()).toBe('');
    expect(fs.existsSync(sandbox.state)).toBe(false);
  },
);
