import {expect, test} from 'vitest';
import {openWindow} from '../../../src/device/terminal/tmux/new-window.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {createServer} from './support.ts';

test('a window that bellboard opened stays only when its command failed', async () => {
  const server = createServer(enterSandbox());
  await server.newSession('work');
  for (const [name, CODE] of Object.entries({failed: '3', finished: '0'})) {
    const command = ['sh', '-c', 'exit $CODE'];
    await openWindow(server.socket, {command, env: {CODE}}, {name, isSelected: false});
  }

  // tmux sometimes misses the exit of a child, and then notices it with that of the next one.
  // It can miss that of `true` too, and without -b it would then wait for ever.
  const windows = () =>
    server.tmux(
      'run-shell',
      '-b',
      'true',
      ';',
      'list-windows',
      '-f',
      '#{window_index}',
      '-F',
      '#W #{pane_dead}',
    );
  await expect.poll(windows, {timeout: 30_000}).toBe('failed 1');
});
