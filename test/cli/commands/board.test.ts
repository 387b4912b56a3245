import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {useSandbox} from '../../support/scratch.ts';
import {isAlive, recordAlerts, sidecarOf} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';

test('without a terminal, the board, status and segment each print the sessions once', async () => {
  const sandbox = useSandbox();
  const output = async (...args) => (await sandbox.bellboard(args)).stdout;
  expect([await output('status'), await output('segment')]).toEqual(['No sessions.', '']);

  const session = fakeClaude(sandbox, {project: '결제'});
  const {id} = await session.ask('Bash', {command: 'npm test'});
  for (const table of [await output(), await output('status')]) {
    expect(table).toMatch(/^1 ● 결제 +approval +\d+s +Bash npm test$/m);
    expect(table).not.toContain('\u001B');
  }
  expect(await output('segment')).toBe('● 1 needs you');
  expect(await sandbox.status()).toMatchObject({
    version: 1,
    unattended: 0,
    sessions: [
      {
        agent: 'claude',
        host: null,
        number: 1,
        state: 'approval',
        since: expect.stringMatching(/^\d{4}-.*Z$/),
        label: '결제',
        cwd: session.cwd,
        pid: session.pid,
        muted: false,
        requests: [{id, kind: 'permission', tool: 'Bash', summary: 'npm test', answerable: true}],
      },
    ],
  });
});

test.each([
  [['segment', '--format', 'i3'], '--format is "i3". Use one of plain, tmux, waybar, xbar.'],
  [['demo'], 'Run it in a terminal'],
])('%j is refused with a remedy', async (args, message) => {
  expect(await useSandbox().bellboard(args)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
});

test("segment starts the sidecar, follows its view, and does not trust a dead one's", async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  const segment = async () => (await sandbox.bellboard(['segment', '--all'])).stdout;
  const session = fakeClaude(sandbox);
  expect(await segment()).toBe('○ 1 free');
  const pid = await sidecarOf(sandbox).waitForPid();
  await waitFor(() => fs.existsSync(path.join(sandbox.state, 'live/briefs')));
  session.setStatus('busy');
  await waitFor(async () => (await segment()) === '◐ 1 busy');

  process.kill(pid, 'SIGKILL');
  await waitFor(() => !isAlive(pid));
  await session.kill();
  expect(await segment()).toBe('');
});
