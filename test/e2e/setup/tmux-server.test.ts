import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {doctorProblems} from '../../support/install.ts';
import {useSandbox} from '../../support/scratch.ts';
import {recordAlerts} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';

/** A server in the sandbox that reads the user's configuration when it starts, as the user's own does. */
function userServer(sandbox, ...flags) {
  const tmux = async (...args) => (await sandbox.run('tmux', ['-u', ...flags, ...args])).stdout;
  sandbox.onDispose(() => tmux('kill-server'));
  return {
    tmux,
    start: () => tmux('new-session', '-d', 'sh'),
    right: () => tmux('display', '-p', '#{status-right}'),
    /** A session of an agent in the server's first pane. */
    async addSession() {
      const [TMUX, TMUX_PANE] = (await tmux('display', '-p', '#{socket_path},#{pid},0 #D')).split(' ');
      const claude = fakeClaude(sandbox, {env: {TMUX, TMUX_PANE}});
      await claude.prompt();
      return claude;
    },
  };
}

const tmuxProblems = async (sandbox) => (await doctorProblems(sandbox)).match(/^\w+ tmux: .*/gm) ?? [];

test('the sidecar restores a segment that a theme removes, until uninstall', async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  const theme = "tmux set -g status-right 'theme #S' \\; set -g status-right-length 50";
  // The theme waits for the end of the file, as a plugin manager in the background does by being slow.
  sandbox.write('tpm', `#!/bin/sh\nuntil [ -e ~/loaded ]; do sleep 0.05; done\n${theme}\n`, 0o755);
  sandbox.write('.tmux.conf', 'run -b ~/tpm\n');
  await sandbox.bellboard(['setup', '--yes', '--tmux']);
  const server = userServer(sandbox);
  await server.start();
  sandbox.write('loaded', '');
  await waitFor(async () => (await server.right()) === 'theme #S');
  expect(await tmuxProblems(sandbox)).toEqual([expect.stringContaining('lacks the segment')]);

  const terminal = await createTmux(sandbox).open(['TMUX=', 'tmux', '-u', 'attach']);
  await (await server.addSession()).fail();
  await terminal.waitForText('1 needs you  theme 0');
  expect(await tmuxProblems(sandbox)).toEqual([]);

  await sandbox.run('sh', ['-c', theme]);
  await waitFor(async () => (await server.right()).includes('@bellboard'));
  expect(await server.tmux('show', '-gv', 'status-right-length')).toBe('70');

  await sandbox.bellboard(['uninstall', '--yes']);
  expect(await server.right()).toBe('theme #S');
  expect(await server.tmux('show', '-gv', 'status-right-length')).toBe('50');
  expect(await server.tmux('show', '-g', ';', 'list-keys')).not.toContain('bellboard');
});

test("the sidecar restores the segment in a session's own status bar, and only on a server where it was set up", async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  await sandbox.bellboard(['setup', '--yes', '--tmux']);
  const [plain, own] = [userServer(sandbox, '-L', 'plain', '-f', '/dev/null'), userServer(sandbox)];
  for (const server of [plain, own]) {
    await server.start();
    await server.tmux('set', 'status-right', 'mine');
    await (await server.addSession()).fail();
  }
  await waitFor(async () => (await own.right()).includes('@bellboard'));
  await (await own.addSession()).fail();
  await waitFor(async () => (await plain.tmux('show', '-gv', '@bellboard')).includes('3 need you'));
  expect(await plain.right()).toBe('mine');
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(await own.right()).toBe('mine');
});

test('with both configuration files the segment survives, and a key from a sourced file keeps its binding', async () => {
  const sandbox = useSandbox();
  sandbox.write('keys.conf', 'bind -n M-z resize-pane -Z\n');
  sandbox.write('.tmux.conf', 'source ~/keys.conf\n');
  sandbox.write('.config/tmux/tmux.conf', 'set -g status-right mine\n');
  await sandbox.bellboard(['setup', '--yes', '--tmux']);
  const server = userServer(sandbox);
  await server.start();
  expect(await server.right()).toMatch(/@bellboard.*mine$/);
  expect(await server.tmux('list-keys', '-T', 'root', 'M-z')).toContain('resize-pane');
  expect((await sandbox.bellboard(['doctor'])).stdout).toContain('opens the popup on prefix Z.');

  await server.tmux(
    'unbind',
    'Z',
    ';',
    'set',
    '-g',
    'status',
    'off',
    ';',
    'set',
    '-s',
    'focus-events',
    'off',
  );
  expect((await tmuxProblems(sandbox)).join()).toMatch(
    /No key opens.*Focus events are off.*status bar is off/,
  );
});

test('setup edits the file that the server was started with, and uninstall reaches a named server from outside', async () => {
  const sandbox = useSandbox();
  const config = sandbox.write('dotfiles/my.conf', "set -g status-right '-x; #S;'\n");
  const server = userServer(sandbox, '-L', 'work', '-f', config);
  await server.start();
  const snapshot = () => server.tmux('show', '-g', ';', 'list-keys');
  const before = await snapshot();
  const env = {TMUX: await server.tmux('display', '-p', '#{socket_path},#{pid},0')};
  await sandbox.bellboard(['setup', '--yes', '--tmux'], {env});
  expect(sandbox.read(config)).toContain('bellboard');
  expect(await server.right()).toContain('@bellboard');
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(await snapshot()).toBe(before);
});

test('setup renews a block that takes its keys without asking, and adds nothing that the user had declined', async () => {
  const sandbox = useSandbox();
  sandbox.write('keys.conf', 'bind -n M-z resize-pane -Z\n');
  const block = '# >>> bellboard\nbind -n M-z run-shell -C old\nbind B run-shell -C old\n# <<< bellboard\n';
  sandbox.write('.tmux.conf', `source ~/keys.conf\nbind S choose-tree\n${block}`);
  await sandbox.bellboard(['setup', '--yes']);
  const server = userServer(sandbox);
  await server.start();
  expect(await server.tmux('list-keys', '-T', 'root', 'M-z')).toContain('resize-pane');
  expect(await server.tmux('list-keys', '-T', 'prefix', 'B')).toContain('display-popup');
  expect(await server.tmux('list-keys', '-T', 'prefix', 'V')).toContain('sidebar');
  expect(await server.tmux('list-keys', '-T', 'prefix', 'S')).toContain('choose-tree');
  expect(await server.tmux('list-keys', '-T', 'prefix', 'BSpace')).toContain('jump --back');
  expect(await server.right()).not.toContain('@bellboard');
});
