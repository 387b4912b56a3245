import {expect, test} from 'vitest';
import {fakeClaude} from '../support/fake-claude.ts';
import {useSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {preloading} from './support.ts';

// The sweeps that make up for lost events run twenty times as often, to keep the test short.
const HURRY = `
  const every = setInterval;
  globalThis.setInterval = (work, delayMs) => every(work, delayMs / 20);`;

test.each([
  ['no watches left', `fs.watch = () => { throw Object.assign(new Error('limit'), {code: 'ENOSPC'}); };`],
  ['watches that never fire', `const {watch} = fs; fs.watch = (folder) => watch(folder);`],
])('with %s, a session and its request still show, and the answer arrives', async (_name, fault) => {
  const sandbox = useSandbox();
  const env = preloading(sandbox, fault + HURRY);
  const stream = startStream(sandbox, env);
  expect(await stream.answer('none', {decision: 'deny'})).toBe('lost');

  const claude = fakeClaude(sandbox, {env});
  await stream.sessionWhere(({state}) => state === 'idle');
  const {id, decision} = await claude.ask();
  await stream.sessionWhere(({requests}) => requests[0]?.answerable);
  expect(await stream.answer(id, {decision: 'allow'})).toBe('sent');
  expect(await decision).toMatchObject({behavior: 'allow'});
  await stream.sessionWhere(({state}) => state === 'working');
});
