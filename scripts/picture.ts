// Records the real demo in a tmux server of its own, and draws it as docs/board.svg. Run it with `npm run picture`.
import fs from 'node:fs';
import path from 'node:path';
import {pressAfterReading, startBoard} from '../test/support/board.ts';
import {createSandbox, ROOT} from '../test/support/sandbox.ts';
import {createTmux} from '../test/support/tmux.ts';
import {drawAnimation, type Frame} from './terminal-svg.ts';

const SIZE = {width: 100, height: 26};
const REPLY = ['Yes,', ' then', ' open', ' the', ' pull', ' request'];

/** The first frame is the still picture. */
async function recordDemo(sandbox): Promise<Frame[]> {
  const server = createTmux(sandbox);
  const board = await startBoard(server, {
    args: ['demo'],
    env: {TERM: 'xterm-256color'},
    ...SIZE,
  });
  const frames: Frame[] = [];

  /** Waits until the board shows `text`, and keeps that screen as a frame. */
  async function keep(text: string | RegExp, durationMs: number, caption: string) {
    await board.waitForText(text);
    // -N keeps trailing spaces, which the selection bar is drawn on.
    frames.push({screen: await server.tmux('capture-pane', '-peN', '-t', board.id), durationMs, caption});
  }

  for (const text of ['3 need you', '7d 31%', 'today $']) await board.waitForText(text);
  await keep('! force-push', 3500, 'The sessions that need you come first, with their requests');
  await board.decide('y');
  await keep(/billing-api.* working/, 2000, 'y allows the command');
  await keep('refund.ts', 1500, 'A new request appears');

  await board.press('j', 'j', 'j');
  await keep('Investigate slow checkout', 1500, 'Select a session that has finished');
  await pressAfterReading(board, 'Space');
  await keep(/^(?![^]*billing-api)/, 3500, 'Space opens its conversation');

  await pressAfterReading(board, '>');
  await keep('Reply to web', 700, '> writes a reply');
  for (const [index, word] of REPLY.entries()) {
    await board.type(word);
    await keep(REPLY.slice(0, index + 1).join(''), word === REPLY.at(-1) ? 1000 : 220, '> writes a reply');
  }
  await pressAfterReading(board, 'Enter');
  await keep('Reply delivered', 2000, 'Enter sends it to the agent');
  await keep('Your reply arrived', 3000, 'Enter sends it to the agent');
  return frames;
}

const sandbox = createSandbox();
try {
  const title =
    'The bellboard demo: a request is allowed with y, a conversation is read, and a reply is sent';
  const svg = await drawAnimation(await recordDemo(sandbox), {size: SIZE, title, stillFrame: 0});
  fs.writeFileSync(path.join(ROOT, 'docs/board.svg'), svg);
} finally {
  await sandbox.dispose();
}
