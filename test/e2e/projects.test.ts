import {test} from 'vitest';
import {startBoard} from '../support/board.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {prepareClaude} from './support/claude.ts';
import {bash} from './support/messages-api.ts';

const FAKE_GH = '#!/bin/sh\n[ "$1 $2" = "pr create" ] && echo https://github.com/acme/billing/pull/412\n';

test('a pull request that Claude Code opens is on its row, and the next board keeps the grouping', async () => {
  const sandbox = useSandbox();
  const tmux = createTmux(sandbox);
  sandbox.write(`${sandbox.bin}/gh`, FAKE_GH, 0o755);
  const claude = await prepareClaude(sandbox, {
    settings: {permissions: {defaultMode: 'default', allow: ['Bash']}},
  });
  const session = await claude.start(tmux, {project: 'billing'});
  await session.prompt([bash('gh pr create --fill'), 'I opened it.']);

  const board = await startBoard(tmux);
  await board.waitForText('#412');
  await board.press('p');
  await board.waitForText('Grouped by repository');
  const next = await startBoard(tmux);
  await next.waitForText(/\n billing\b.*\n › 1 . A scripted title .*#412/);
});
