import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {anotherBuild, CLAUDE_SETTINGS, DATA} from '../../support/install.ts';
import {useSandbox} from '../../support/scratch.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';
import {prepareClaude} from '../support/claude.ts';
import {prepareCodex} from '../support/codex.ts';
import {say} from '../support/responses-api.ts';

// Makes a payload larger than a pipe holds, so that the agent is sure to notice that no one reads it.
const FILLER = ' '.repeat(100_000) + 'The end.';

test("Claude Code makes a worktree and shows the user's status line, with bellboard installed and with it deleted", async () => {
  const sandbox = useSandbox();
  const claude = await prepareClaude(sandbox, {
    settings: {statusLine: {type: 'command', command: 'cat ~/line'}},
  });
  sandbox.write(CLAUDE_SETTINGS, `\uFEFF${sandbox.read(CLAUDE_SETTINGS)}`);
  sandbox.write('line', 'my first line');
  await sandbox.run('sh', [
    '-c',
    'git init .. && git -c user.name=a -c user.email=a@example.com commit --allow-empty -m a',
  ]);
  await sandbox.bellboard(['setup', '--yes', '--statusline']);

  const session = await claude.start(createTmux(sandbox), {project: sandbox.root, args: ['-w', 'side']});
  await session.pane.waitForText('my first line');
  await session.prompt(['One is done.']);
  await session.waitForState(
    'done',
    ({detail, cwd}) => detail.includes('One is done.') && cwd.endsWith('side'),
  );

  fs.rmSync(path.join(sandbox.home, DATA), {recursive: true});
  sandbox.write('line', 'my second line');
  await session.prompt([`Two is done.${FILLER}`]);
  await session.pane.waitForText('The end.');
  expect(await session.pane.waitForText('my second line')).not.toMatch(/hook (?:failed|error)/i);
});

test('Codex runs the hooks once they are trusted, still does after an upgrade, and is undisturbed when bellboard is deleted', async () => {
  const sandbox = useSandbox();
  const codex = await prepareCodex(sandbox);
  const folder = path.join(sandbox.state, 'sessions/codex');
  const recorded = () =>
    fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')).length : 0;
  expect((await sandbox.bellboard(['setup', '--yes'])).stdout).toContain('/hooks');
  await codex.exec([say('Untrusted.')]);
  expect(recorded()).toBe(0);

  await codex.start(createTmux(sandbox), {args: ['--no-daemon']});
  await sandbox.run(process.execPath, [anotherBuild(sandbox, 1), 'setup', '--yes']);
  await codex.exec([say('Upgraded.')]);
  await waitFor(recorded);

  fs.rmSync(path.join(sandbox.home, DATA), {recursive: true});
  const {stdout, stderr} = await codex.exec([say(`Alone.${FILLER}`)]);
  expect(stdout).toContain('Alone.');
  expect(stderr).toContain('hook: Stop');
  expect(stderr).not.toMatch(/hook: \w+ Failed/);
});

test('a status line that fills the width leaves room for "needs you"', async () => {
  const sandbox = useSandbox();
  const command = String.raw`printf "%$((COLUMNS - 8))s" mine | tr ' ' =`;
  const claude = await prepareClaude(sandbox, {settings: {statusLine: {type: 'command', command}}});
  await sandbox.bellboard(['setup', '--yes', '--statusline']);
  await fakeClaude(sandbox, {project: 'other'}).fail();
  const session = await claude.start(createTmux(sandbox));
  await session.pane.waitForText(/=mine\n.*1 needs you/);
});
