// What only Pi has. The scenarios that all agents share are in `agents/`.
import path from 'node:path';
import {expect, test} from 'vitest';
import {useSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {createTmux} from '../support/tmux.ts';
import {preparePi} from './support/pi.ts';

const COMPACT_AFTER_TURN = `export default (pi) => {
  let isDone = false;
  pi.on('agent_settled', (_event, context) => {
    if (!isDone) setTimeout(() => context.compact({}));
    isDone = true;
  });
};`;

test("an extension's compaction keeps the result, and Esc during the wait for a retry is no error", async () => {
  const sandbox = useSandbox();
  const pi = await preparePi(sandbox, {settings: {retry: {baseDelayMs: 50_000}}});
  sandbox.write(path.join(pi.home, 'extensions/compact.js'), COMPACT_AFTER_TURN);
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const stream = startStream(sandbox);
  const session = await pi.start(createTmux(sandbox));

  await session.prompt([pi.shell('echo hi'), 'The work is done. '.repeat(10)]);
  const compacted = await stream.sessionWhere(({events}) => events.some(({kind}) => kind === 'compactEnd'));
  expect(compacted.state).toBe('done');

  await session.prompt([{error: {status: 500, message: 'Overloaded'}}]);
  await session.pane.waitForText('Retrying');
  await stream.sessionWhere(({detail}) => detail.startsWith('Retrying'));
  await session.pane.press('Escape');
  expect((await stream.sessionWhere(({state}) => state !== 'working')).state).toBe('idle');
});
