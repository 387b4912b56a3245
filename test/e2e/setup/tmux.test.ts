import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLAUDE_SETTINGS} from '../../support/install.ts';
import {CLI} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';
import {createTmux} from '../../support/tmux.ts';

test('setup --tmux works in the running server and after a reload, and uninstall takes it all back', async () => {
  const sandbox = useSandbox({homeName: `o'brien #1 "$x"`});
  const mine = "set -g status-right 'it is #S; #(true)'\nbind Z clock-mode";
  const config = sandbox.write('.config/tmux/tmux.conf', mine);
  // `source-file` takes a pattern.
  const plainLink = path.join(sandbox.root, 'tmux.conf');
  fs.symlinkSync(config, plainLink);
  fakeClaude(sandbox, {project: 'billing-api'});
  const server = createTmux(sandbox, 'inner');
  await server.open(['sh']);
  await server.tmux('set', '-g', 'assume-paste-time', 0);
  await server.tmux('source-file', plainLink);
  const terminal = await createTmux(sandbox).open(['TMUX=', 'tmux', '-u', '-S', server.socket, 'attach'], {
    width: 120,
  });
  await terminal.waitForText('it is s1');
  const snapshot = () => server.tmux('list-keys', ';', 'show', '-g', ';', 'show', '-s', 'focus-events');
  const before = await snapshot();
  const env = {TMUX: `${server.socket},0,0`};

  const {stdout} = await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});
  expect(stdout).toContain('the popup on Alt+Z and on prefix B');
  expect(stdout).toContain('goes back from a jump on prefix Backspace');
  expect(await server.tmux('show', '-sv', 'focus-events')).toBe('on');
  const applied = await snapshot();
  await server.tmux('source-file', plainLink);
  expect(await snapshot()).toBe(applied);

  await server.tmux('set', '-g', '@bellboard', '2 need you');
  await terminal.waitForText('2 need you it is s1');
  await server.tmux('set', '-gu', '@bellboard');
  await terminal.press('M-z');
  await terminal.waitForText(/┌[^]*billing-api/);
  await terminal.press('q');
  // Until its border is gone, the popup still takes the keys.
  await terminal.waitForNoText('┌');
  await terminal.press('C-b', 'B');
  await terminal.waitForText('billing-api');

  await sandbox.bellboard(['uninstall', '--yes'], {env});
  expect(sandbox.read(config)).toBe(mine);
  expect(await snapshot()).toBe(before);
});

test('with a configuration that is also a shell script, the block goes into the local file, hidden from the shell', async () => {
  const sandbox = useSandbox();
  const script = (lines) => `# : << 'EOF'\n${lines}\n# EOF\n# echo ran\n`;
  const framework = sandbox.write('.tmux.conf', script('source ~/.tmux.conf.local'));
  const mine = script("bind -N 'Show the time' Z clock-mode\nbind -rT root M-z clock-mode");
  const local = sandbox.write('.tmux.conf.local', mine);

  const {stdout} = await sandbox.bellboard(['setup', '--yes', '--tmux']);
  expect(stdout).toContain('the popup on prefix B,');
  expect(sandbox.read(framework)).not.toContain('bellboard');
  const asScript = await sandbox.run('sh', ['-c', 'cut -c3- "$0" | sh -s', local]);
  expect(asScript).toMatchObject({exitCode: 0, stdout: 'ran', stderr: ''});
  const server = createTmux(sandbox);
  await server.open(['sh']);
  await server.tmux('source-file', framework);
  expect(await server.tmux('list-keys', '-T', 'prefix', 'B')).toContain('display-popup');

  await sandbox.bellboard(['uninstall', '--yes']);
  expect(sandbox.read(local)).toBe(mine);
});

test('a refused configuration stops no hook and leaves the server alone; a block deleted by hand is still undone there', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{}');
  sandbox.write('.tmux.conf', Buffer.from('# café\n', 'latin1'));
  const server = createTmux(sandbox);
  await server.open(['sh']);
  const env = {TMUX: `${server.socket},0,0`};

  const refused = await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining('saved as UTF-8')]);
  expect(sandbox.read(CLAUDE_SETTINGS)).toContain('PermissionRequest');
  expect(await server.tmux('list-keys')).not.toContain('bellboard');

  sandbox.write('.tmux.conf', '');
  await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});
  expect(await server.tmux('list-keys')).toContain('bellboard');
  sandbox.write('.tmux.conf', '');
  await sandbox.bellboard(['uninstall', '--yes'], {env});
  expect(await server.tmux('list-keys')).not.toContain('bellboard');
});

test('the guided pass asks, shows its plan, and installs only what was taken', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, '{}');
  const pane = await createTmux(sandbox).open(
    ['sh', '-c', '"$0" "$1" setup; echo "exit $?"; cat', process.execPath, CLI],
    {height: 50},
  );
  const answer = async (question, text) => {
    await pane.waitForText(question);
    await pane.type(`${text}\r`);
  };
  await answer('Add these keys to tmux?', 'n');
  await answer('Install the status line?', '');
  await answer('Turn on replies?', '');
  await answer('Colour your terminals?', 'y');
  expect(await pane.waitForText('Go ahead?')).toContain('Hooks for Claude Code');
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe('{}');
  await answer('Go ahead?', '');

  expect(await pane.waitForText('exit 0')).toMatch(/✓ Status line[^]*no desktop here/);
  expect(JSON.parse(sandbox.read('.config/bellboard/config.json'))).toEqual({tint: {enabled: true}});
  expect(fs.existsSync(path.join(sandbox.home, '.tmux.conf'))).toBe(false);
});
