import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {say} from '../e2e/support/responses-api.ts';
import {CODEX_HOOKS, DATA} from '../support/install.ts';
import {enterSandbox} from '../support/scratch.ts';
import {isAlive, sidecarOf} from '../support/sidecar.ts';
import {setUpCodex} from './support/agents.ts';
import {watchRows} from './support/board.ts';
import {waitFor} from '../support/wait.ts';

test('with no sidecar running, the hooks complete and start one that outlives Codex, until uninstall', async () => {
  const sandbox = enterSandbox({sidecar: true, homeName: 'Ann Lee'});
  const sidecar = sidecarOf(sandbox);
  const codex = await setUpCodex(sandbox);
  expect(sidecar.pid()).toBeUndefined();

  const {exitCode, stderr} = await codex.exec([say('All done.')]);
  expect(exitCode, stderr).toBe(0);
  for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop'])
    expect(stderr).toContain(`hook: ${event} Completed`);
  const pid = await waitFor(sidecar.pid, sidecar.describe);
  expect(isAlive(pid)).toBe(true);

  const uninstall = await sandbox.bellboard(['uninstall', '--yes']);
  expect(uninstall.exitCode, uninstall.stderr).toBe(0);
  await waitFor(() => !isAlive(pid));
  expect([CODEX_HOOKS, DATA].filter((name) => fs.existsSync(path.join(sandbox.home, name)))).toEqual([]);
});

test('a killed Codex loses its row, although its lock file stays', async () => {
  const sandbox = enterSandbox();
  const terminal = await (await setUpCodex(sandbox)).start([say('All done.')]);
  const {waitForRow, waitForNoRows} = watchRows(terminal.printed);
  const {conversationId} = await waitForRow(({state, detail}) => state === 'done' && detail === 'All done.');
  expect((await sandbox.status()).sessions).toMatchObject([{agent: 'codex', state: 'done'}]);

  terminal.kill();
  await waitForNoRows();
  expect((await sandbox.status()).sessions).toEqual([]);
  expect(sandbox.read(`.codex/thread-writer-locks/${conversationId}.lock`)).toBe('');
});
