import fs from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {readBoard} from '../../src/sessions/board.ts';
import {answers} from '../../src/approvals/answers.ts';
import {markSeen, muteFlags} from '../../src/store/user-flags.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {waitFor} from '../support/wait.ts';
import {SILENT, stateFiles} from './support.ts';

const NEWER = JSON.stringify({version: 999, value: {shape: 'unknown'}});

/** Fills the state folder with a session file, a request, marks, a number and code caches. */
async function livedIn() {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  const {waiting} = await claude.ask();
  waiting.kill('SIGKILL');
  await waiting;
  const [session] = (await sandbox.status()).sessions;
  markSeen(readBoard().sessions[0]);
  muteFlags.write(session.id, {untilMs: null});
  return {sandbox, claude};
}

async function expectTurnShows(sandbox, claude) {
  expect(await claude.hook('UserPromptSubmit', {prompt: 'again'})).toMatchObject(SILENT);
  claude.setStatus('busy');
  await claude.stop('Recovered.');
  expect((await sandbox.status()).sessions).toMatchObject([{state: 'done', detail: 'Recovered.'}]);
}

test.each([
  ['emptied', () => ''],
  ['cut off', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['zeroed in the middle', (bytes) => bytes.fill(0, bytes.length >> 2, bytes.length >> 1)],
])('with every state file %s, the need still shows, and the next turn is recorded', async (_name, damage) => {
  const {sandbox, claude} = await livedIn();
  for (const file of stateFiles(sandbox)) fs.writeFileSync(file, damage(fs.readFileSync(file)));
  expect((await sandbox.status()).sessions).toMatchObject([{state: 'approval'}]);
  await expectTurnShows(sandbox, claude);
});

test('any value in any field of any record leaves the session on the board', async () => {
  const {sandbox} = await livedIn();
  const files = stateFiles(sandbox).filter((file) => file.endsWith('.json'));
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom(-1, 1e300, '', '\0', '__proto__'));
  fc.assert(
    fc.property(fc.nat(), fc.nat(), value, (fileIndex, fieldIndex, replacement) => {
      const file = files[fileIndex % files.length];
      const text = fs.readFileSync(file, 'utf8');
      let left = fieldIndex % text.split('":').length;
      const damaged = JSON.parse(text, (_key, field) => (left-- === 0 ? replacement : field));
      fs.writeFileSync(file, JSON.stringify(damaged));
      const {sessions} = readBoard();
      fs.writeFileSync(file, text);
      expect(sessions.map(({state}) => state)).toContain('approval');
    }),
    {seed: 9, numRuns: 120},
  );
});

test('files of a newer version are never overwritten or removed', async () => {
  const {sandbox, claude} = await livedIn();
  const files = stateFiles(sandbox).filter((file) => file.endsWith('.json'));
  for (const file of files) fs.writeFileSync(file, NEWER);
  const stream = startStream(sandbox);
  const {id, episode} = await stream.sessionWhere(({state}) => state === 'approval');
  stream.send({type: 'seen', session: id, episode, seen: true});
  stream.send({type: 'unmute', session: id});
  expect(await claude.hook('UserPromptSubmit', {prompt: 'again'})).toMatchObject(SILENT);
  await claude.kill();
  await waitFor(() => stream.reports.some(({removed}) => removed?.includes(id)));
  expect(files.map((file) => fs.readFileSync(file, 'utf8'))).toEqual(files.map(() => NEWER));
});

test.each([
  '{"version":1,"value":{"answer":{"decision":"allow"',
  '{"version":999,"value":{"answer":{"decision":"allow"},"from":"board"}}',
  '{"version":1,"value":{"answer":{"decision":"allow","offers":[3]},"from":"board"}}',
])('the answer %s decides nothing', async (text) => {
  const claude = fakeClaude(enterSandbox());
  const {id, decision} = await claude.ask();
  fs.mkdirSync(answers.fileOf(id).replace(/[^\\/]+$/, ''), {recursive: true});
  fs.writeFileSync(answers.fileOf(id), text);
  await claude.kill();
  expect(await decision).toBeUndefined();
});

test('with the state folder deleted, a running feed goes on, and an open request is not approved', async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  const stream = startStream(sandbox);
  const first = await claude.ask();
  await stream.sessionWhere(({requests}) => requests[0]?.answerable);
  // The feed claims its numbers anew while the folder is being emptied, which can fail the removal's last step.
  await waitFor(() =>
    fs.promises.rm(sandbox.state, {recursive: true}).then(
      () => true,
      () => false,
    ),
  );
  await stream.sessionWhere(({state, requests}) => state === 'approval' && !requests[0]?.answerable);

  await expectTurnShows(sandbox, claude);
  await stream.sessionWhere(({detail}) => detail === 'Recovered.');
  expect(await first.waiting).toMatchObject(SILENT);
  const second = await claude.ask();
  await stream.sessionWhere(({requests}) => requests[0]?.id === second.id);
  expect(await stream.answer(second.id, {decision: 'allow'})).toBe('sent');
  expect(await second.decision).toMatchObject({behavior: 'allow'});
});
