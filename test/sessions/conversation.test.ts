// The fixtures are transcripts of Claude Code 2.1.358 and Codex 0.177.4, without the copies of their API requests.
import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {rewinds} from '../../src/agents/claude/transcript/local-commands.ts';
import {readBoard} from '../../src/sessions/board.ts';
import {watchConversation} from '../../src/sessions/conversation.ts';
import {prompt, reply, toolResult, toolUse} from '../agents/claude/lines.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const fixture = (name) =>
  fs.readFileSync(path.join(import.meta.dirname, `../fixtures/conversations/${name}.jsonl`), 'utf8');
/** The recording up to the end of the first line that holds this text. */
const upTo = (text, part) => text.slice(0, text.indexOf('\n', text.indexOf(part)) + 1);

function toWords(item) {
  if (item.kind !== 'tool') return `${item.isError ? 'error' : item.kind}: ${item.text}`;
  const changes = item.changes.map(({path: file, added, removed}) => ` [${file} +${added} -${removed}]`);
  return `${item.status}: ${item.tool} ${item.summary}${changes.join('')}`;
}

function watch(target, turnCount = 50) {
  const results = [];
  const running = watchConversation({id: 'closed', host: null, ...target}, turnCount, (result) =>
    results.push(result),
  );
  onTestFinished(() => running.stop());
  return {results, last: () => results.at(-1), words: () => results.at(-1).items?.map(toWords) ?? []};
}

function watchClaude(text, turnCount?) {
  const sandbox = enterSandbox();
  const file = sandbox.write('.claude/projects/-home-dev-proj/one.jsonl', text);
  const target = {agent: 'claude', configDir: path.join(sandbox.home, '.claude'), conversationId: 'one'};
  return {sandbox, file, ...watch(target, turnCount)};
}

const toLines = (...lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
const QUESTION = 'message: Here is what I found.\n\nTwo tests still FAIL. Shall I fix them?';

test("Claude Code's conversation leaves out the turns that a rewind or an early Esc took back", () => {
  const {words, last} = watchClaude(fixture('claude'));
  expect(words()).toEqual([
    'prompt: Why is checkout slow? [[script 0]]',
    'message: I will look first.',
    'done: Read cart.ts',
    'done: Edit cart.ts [cart.ts +2 -1]',
    'done: Write new.ts [new.ts +3 -0]',
    'done: Bash ls',
    'failed: Bash cat missing',
    QUESTION,
    'prompt: Think [[script 1]]',
    'message: Half a thought\n\nmore\n',
    'note: Interrupted',
    'prompt: Fail [[script 2]]',
    'error: API Error: 400 Refused',
    'prompt: Slow [[script 3]]',
    'done: Bash echo hi',
    'prompt: And also this',
    'message: Both done.',
    'prompt: !echo shell',
    'message: Done.',
    'prompt: Right [[script 5]]',
    'message: A right answer.',
    'note: The conversation was compacted',
    'prompt: Go on [[script 7]]',
    'message: After the compaction.',
  ]);
  expect(last().hasEarlier).toBe(false);
});

test('only the turns that were asked for are given', () => {
  const {words, last} = watchClaude(fixture('claude'), 1);
  expect(words()).toEqual(['prompt: Go on [[script 7]]', 'message: After the compaction.']);
  expect(last().hasEarlier).toBe(true);
});

test('a parallel call stays while only the other one has its result', () => {
  const {words} = watchClaude(upTo(fixture('claude'), '"tool_use_id":"toolu_5_0"'));
  expect(words().slice(-2)).toEqual(['done: Bash ls', 'started: Bash cat missing']);
});

test('a cleared conversation says so', () => {
  expect(watchClaude(fixture('claude-cleared')).words()).toEqual(['note: The conversation was cleared']);
});

test('a /compact from the board is not shown as a prompt that waits for an answer', () => {
  // Unlike a typed command, one from the plugin has no `rowSource`.
  const command = '<command-name>/compact</command-name>\n<command-args>keep the tests</command-args>';
  const {words} = watchClaude(toLines({type: 'system', subtype: 'compact_boundary'}, prompt(command)));
  expect(words()).toEqual(['note: The conversation was compacted']);
});

test('it follows the file through a half-written line, a damaged one and a cut', async () => {
  const next = toLines(reply('Two.'));
  const {file, words} = watchClaude(`${toLines(prompt('one'))}{broken\n${next.slice(0, 40)}`);
  expect(words()).toEqual(['prompt: one']);
  fs.appendFileSync(file, next.slice(40));
  await waitFor(() => words().includes('message: Two.'));
  fs.writeFileSync(file, toLines(prompt('new')));
  await waitFor(() => words().join() === 'prompt: new');
});

test('strict privacy takes the conversation away at once', async () => {
  const {sandbox, last} = watchClaude(fixture('claude'));
  await sandbox.bellboard(['config', 'set', 'privacy', 'strict']);
  await waitFor(() => last().problem);
  expect(last()).toEqual({problem: 'Strict privacy hides the conversation.'});
});

test('huge lines, messages and turns are bounded', () => {
  const calls = Array.from({length: 1000}, (_, index) => toolUse(`call-${index}`, 'Bash', {command: 'ls'}));
  const long = watchClaude(toLines(prompt(), ...calls), 1);
  expect(long.last()).toMatchObject({items: {length: 100}, hasEarlier: true});

  const huge = watchClaude(
    toLines(reply(`START${'x'.repeat(3e6)}END`), toolResult('a', 'y'.repeat(20e6))),
    1,
  );
  const [{text}] = huge.last().items;
  expect(text).toMatch(/^STARTx+\n\n… 2900008 characters are left out …\n\nx+END$/);
});

test('two processes with one transcript each show their own branch', () => {
  const sandbox = enterSandbox();
  const first = fakeClaude(sandbox);
  const startMs = Date.now() - 60_000;
  const open = (seconds) => ({sessionId: first.sessionId, startedAt: startMs + seconds * 1000});
  const [second, third] = [5, 6].map((seconds) => fakeClaude(sandbox, {file: open(seconds)}));
  const line = (uuid, parentUuid, seconds, fields) => {
    const origin = fields.type === 'user' ? {kind: 'human'} : undefined;
    return {...fields, uuid, parentUuid, origin, timestamp: new Date(startMs + seconds * 1000)};
  };
  first.append(
    line('a', null, 0, prompt('shared')),
    line('b', 'a', 1, reply('Shared.')),
    line('c', 'b', 10, prompt('first')),
    line('d', 'b', 12, prompt('second')),
    line('e', 'd', 13, reply('Second.')),
    line('f', 'c', 14, reply('First.')),
  );
  first.setStatus('idle', {promptedAt: startMs + 10_000});
  second.setStatus('idle', {promptedAt: startMs + 12_000});
  const {sessions} = readBoard();
  const wordsOf = ({pid}) => watch(sessions.find((session) => session.pid === pid)).words();
  const shared = ['prompt: shared', 'message: Shared.'];
  expect(wordsOf(first)).toEqual([...shared, 'prompt: first', 'message: First.']);
  expect(wordsOf(second)).toEqual([...shared, 'prompt: second', 'message: Second.']);
  expect(wordsOf(third)).toEqual(shared);
});

test('an Esc and a rewind that the transcript does not hold yet get a note', async () => {
  const claude = fakeClaude(enterSandbox());
  const [session] = readBoard().sessions;
  const {words} = watch(session);
  expect(words()).toEqual([]);
  claude.append({...prompt('oops'), timestamp: new Date(Date.now() - 9000)});
  claude.setStatus('idle', {statusUpdatedAt: Date.now() - 8000});
  await waitFor(() => words().join() === 'prompt: oops,note: Interrupted');
  rewinds.write(session.id, {atMs: Date.now()});
  await waitFor(() => words().at(-1).includes('If you rewound'));
});

const THREAD = '01a2d6d5-5b3e-7033-9dc1-671ade222683';

function watchCodex(text) {
  const sandbox = enterSandbox();
  sandbox.write(`.codex/sessions/2027/01/02/rollout-2027-01-02T14-37-16-${THREAD}.jsonl`, text);
  return {
    sandbox,
    ...watch({agent: 'codex', configDir: path.join(sandbox.home, '.codex'), conversationId: THREAD}),
  };
}

test("Codex's conversation goes on in a new rollout after a rewind, also on a later day", async () => {
  const {sandbox, words} = watchCodex(fixture('codex'));
  const kept = [
    'prompt: please do job-1.',
    'done: Patch new.ts, cart.ts [new.ts +3 -0] [cart.ts +2 -1]',
    'failed: Bash cat missing',
    QUESTION,
    'prompt: please do job-2.',
    'note: Interrupted',
    'prompt: please do job-3.',
    'error: Refused',
    'prompt: !echo shell',
    'note: The conversation was compacted',
  ];
  expect(words()).toEqual([...kept, 'prompt: please do job-4.', 'message: A wrong answer.']);
  const name = `rollout-2027-02-01T10-00-00-${THREAD}_01a2d6d5-899d-7861-900b-008f18dad881.jsonl`;
  sandbox.write(`.codex/sessions/2027/02/01/${name}`, fixture('codex-rewound'));
  await waitFor(() => words().includes('message: A right answer.'));
  expect(words()).toEqual([...kept, 'prompt: please do job-5.', 'message: A right answer.']);
});

test("Codex's call shows once: as started, and then as what it did", () => {
  const text = fixture('codex');
  expect(watchCodex(upTo(text, '"call_id":"call_2"')).words().at(-1)).toBe('started: Bash cat missing');
  expect(watchCodex(upTo(text, '"CommandExecution"')).words().slice(2)).toEqual(['failed: Bash cat missing']);
});

test("Codex's aborted call shows once and as failed, wherever its item is written", () => {
  const line = (payload) => ({timestamp: '2027-01-02T14:38:00Z', type: 'event_msg', payload});
  const output = line({
    type: 'custom_tool_call_output',
    call_id: 'call_2',
    output: 'aborted by user after 3.1s',
  });
  const item = line({
    type: 'item_completed',
    item: {type: 'CommandExecution', command: ['cat missing'], status: 'declined'},
  });
  for (const lines of [[output, item], [item, output], [output]]) {
    const {words} = watchCodex(
      upTo(fixture('codex'), '"call_id":"call_2"') + toLines(...lines, line({type: 'turn_aborted'})),
    );
    expect(words().slice(2)).toEqual(['failed: Bash cat missing', 'note: Interrupted']);
  }
});
