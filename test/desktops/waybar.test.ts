import path from 'node:path';
import {expect, test} from 'vitest';
import {startSway} from '../e2e/desktop/sway.ts';
import {startBus, startServer} from '../e2e/support/x11.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {CLI, ROOT} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';

test('waybar shows the segment, with the configuration from the manual', async () => {
  const sandbox = enterSandbox();
  await startBus(sandbox);
  await startSway(sandbox);
  sandbox.write(
    path.join(sandbox.bin, 'bellboard'),
    `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`,
    0o755,
  );
  const module = /^"custom\/bellboard".*/m.exec(sandbox.read(`${ROOT}/docs/tmux.md`))![0];
  sandbox.write('.config/waybar/config', `{"modules-left": ["custom/bellboard"], ${module}}`);
  const style = `window#waybar {background: #000000}
#custom-bellboard {padding: 10px}
#custom-bellboard.busy {background: #ffff00}
#custom-bellboard.need {background: #ff0000}`;
  sandbox.write('.config/waybar/style.css', style);
  let log = '';
  const waybar = startServer(sandbox, 'waybar');
  for (const stream of [waybar.stdout, waybar.stderr]) stream.on('data', (text) => (log += text));
  const color = async () =>
    /#[\dA-F]{6}/.exec(
      (await sandbox.run('sh', ['-c', 'grim -g "3,3 1x1" - | convert - -depth 8 txt:-'])).stdout,
    )?.[0];

  // The tooltip is markup, and the text goes through a format string.
  const claude = fakeClaude(sandbox, {project: 'a<b> & {c}'});
  await claude.prompt();
  await expect.poll(color).toBe('#FFFF00');
  await claude.fail();
  await expect.poll(color).toBe('#FF0000');
  expect(log).not.toMatch(/markup|\[error\].*(?:custom|bellboard)/i);
});
