import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {resumer} from '../../../src/agents/pi/resumer.ts';
import {watchConversation} from '../../../src/sessions/conversation.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';

const RECORDED = fs.readFileSync(path.join(ROOT, 'test/fixtures/pi/conversation.jsonl'), 'utf8');

function begin(text = RECORDED) {
  const sandbox = enterSandbox();
  const file = sandbox.write('.pi/agent/sessions/--proj--/2027-01-02T16-40-13-479Z_c1.jsonl', text);
  const target = {
    id: 'pi-1',
    host: null,
    agent: 'pi',
    conversationId: 'c1',
    configDir: path.join(sandbox.home, '.pi/agent'),
  };
  let items;
  watchConversation(target, 10, (result: any) => (items = result.items)).stop();
  const lines = items.map((item) =>
    `${item.status ?? item.kind} ${item.text ?? `${item.tool} ${item.summary}`}`.trim(),
  );
  return {sandbox, file, target, items, lines};
}

test('a recorded transcript gives its conversation and its title', () => {
  const {lines, items, target} = begin();
  expect(lines).toEqual([
    'prompt please [[script 0]]',
    'failed bash rm -rf build; touch a',
    'done question',
    'done write f.txt',
    'done edit f.txt',
    'message All **done**.',
    'prompt next [[script 1]]',
    'note 500: Overloaded',
    'message Hm',
    'prompt queued [[script 2]]',
    'failed bash touch b',
    'note Interrupted',
    'prompt please [[script 3]]',
    'note 401: Bad key',
    'note The conversation was compacted',
  ]);
  expect(items.flatMap(({changes = []}) => changes)).toEqual([
    {path: 'f.txt', added: 2, removed: 0},
    {path: 'f.txt', added: 2, removed: 1},
  ]);
  expect(resumer.readTitles(target.configDir, ['c1', 'gone'])).toEqual(['My name', null]);
});

test('a branch that the user has left is not shown, and a damaged line hides nothing else', () => {
  const line = (id, parentId) =>
    JSON.stringify({type: 'message', id, parentId, message: {role: 'user', content: id}});
  const text = [line('a', null), '{"id":"b', line('c', 'b'), line('left', 'c'), line('d', 'c'), ''].join(
    '\n',
  );
  const {lines, target} = begin(text);
  expect(lines).toEqual(['prompt a', 'prompt c', 'prompt d']);
  expect(resumer.readTitles(target.configDir, ['c1'])).toEqual(['a']);
});

test('a resume names the transcript, also in a folder of its own, and repeats the limits on tools', () => {
  const {sandbox, file, target} = begin();
  const build = (conversationId, flags) =>
    resumer.buildCommand({...target, conversationId, cwd: sandbox.home, label: ''}, flags)?.args;
  expect(build('c1', ['--tools', 'read,ls', '--approve'])).toEqual(['--session', file, '--tools', 'read,ls']);
  const moved = sandbox.write('elsewhere/2027_c2.jsonl', '');
  expect(build('c2', [])).toBeUndefined();
  expect(build('c2', ['--session-dir', path.dirname(moved)])).toContain(moved);
});
