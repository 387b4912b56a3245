import {spawn} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {startConnection} from '../../../../src/agents/codex/daemon/service.ts';
import {requestFiles, eventFiles} from '../../../../src/agents/codex/state/records.ts';
import {processRef} from '../../../../src/system/process/index.ts';
import {HOOK} from '../../../support/sandbox.ts';
import {waitFor} from '../../../support/wait.ts';
import {enterStage, readFixture, THREAD} from '../stage.ts';

const bash = (command) => ({tool_name: 'Bash', tool_input: {command}});

/** Plays a recorded turn up to its call, has the hook ask, and gives the state then and after each further line. */
function statesAfterAsking(name, ask) {
  const stage = enterStage();
  const lines = readFixture(`rollouts/${name}`);
  const count = lines.findIndex(({payload}) => payload.type === 'custom_tool_call') + 1;
  const [turn, atMs] = [{turn_id: lines[1].payload.turn_id}, Date.parse(lines[count - 1].timestamp) + 1];
  lines.slice(0, count).forEach(stage.append);
  ask((event, fields) => stage.hook(event, {...turn, ...fields}, {atMs}), lines);
  const now = () => stage.row({nowMs: atMs}).state;
  return {stage, states: [now(), ...lines.slice(count).map((line) => (stage.append(line), now()))]};
}

test("a command's request closes on its line in the rollout, and its text goes with it", () => {
  const {stage, states} = statesAfterAsking('command', (hook) =>
    hook('PermissionRequest', bash('sleep 3; touch a')),
  );
  expect(states.slice(0, 2)).toEqual(['approval', 'working']);
  for (const cleanup of stage.readSource().cleanups) cleanup();
  expect(stage.stored()).not.toContain('touch a');
});

test("a patch's request closes on the call that drafted it, and the turn counts the file", () => {
  const {stage, states} = statesAfterAsking('patch', (hook, lines) => {
    const {id} = lines.find(({payload}) => payload.item?.type === 'FileChange').payload.item;
    hook('PreToolUse', {tool_name: 'apply_patch', tool_use_id: id, tool_input: {command: 'the patch\n'}});
    hook('PermissionRequest', {tool_name: 'apply_patch', tool_input: {command: 'the patch'}});
  });
  expect(states.slice(0, 2)).toEqual(['approval', 'working']);
  expect(stage.row()).toMatchObject({state: 'done', turn: {filesWritten: 1}, context: {tokens: 12_300}});
});

const NO_REASON = 'The turn ended early, and Codex recorded no reason.';

test.each([
  ['was queued behind a turn keeps its result', 20, {state: 'done', turn: {filesWritten: 1}}],
  ['was queued behind an error keeps it', 20, {state: 'error', detail: 'It failed.'}],
  ['replaced a failing turn reads as an error', 20, {state: 'error', detail: NO_REASON}],
  ['was typed later ends idle', 5000, {state: 'idle', detail: ''}],
])('a /compact that %s', (_name, delayMs, expected: any) => {
  const stage = enterStage();
  const lines = readFixture('rollouts/patch');
  const end = lines.findLast(({payload}) => payload.type === 'task_complete').payload;
  if (expected.detail === 'It failed.') end.error = {message: 'It failed.'};
  if (expected.detail === NO_REASON) Object.assign(end, {type: 'turn_aborted', reason: 'replaced'});
  stage.hook('SessionStart', {}, {atMs: Date.parse(lines[0].timestamp)});
  lines.forEach(stage.append);
  const {detail} = stage.row();
  const timestamp = new Date(Date.parse(lines.at(-1).timestamp) + delayMs);
  for (const payload of [
    {type: 'task_started'},
    {type: 'item_completed', item: {type: 'ContextCompaction', id: 'item'}},
    {type: 'task_complete'},
  ])
    stage.append({timestamp, type: 'event_msg', payload: {...payload, turn_id: 'compaction'}});
  expect(stage.row()).toMatchObject({detail, ...expected});
});

test("a request for Codex's own reviewer never needs a person", () => {
  const {states} = statesAfterAsking('auto-review', (hook) => hook('PermissionRequest', bash('touch r')));
  expect(new Set(states)).toEqual(new Set(['working', 'done']));
});

test('a usage limit is an error that names the reset, and a working row names its command', () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  readFixture('rollouts/command').slice(0, 5).forEach(stage.append);
  expect(stage.row()).toMatchObject({state: 'working', tool: 'Bash', detail: 'sleep 3; touch a'});
  readFixture('rollouts/usage-limit').forEach(stage.append);
  expect(stage.row()).toMatchObject({limited: true, detail: 'Usage limit reached: try again at 2:26 PM.'});
});

test("an error that is the API's whole body shows its message", () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  const lines = readFixture('rollouts/usage-limit');
  lines.at(-1).payload.error = {message: JSON.stringify({error: {message: 'Too long.'}}, null, 2)};
  lines.forEach(stage.append);
  expect(stage.row()).toMatchObject({state: 'error', detail: 'Too long.'});
});

test('a plan waits with its text, and leaves the board when a fresh thread implements it', () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  const lines = readFixture('rollouts/plan-implemented');
  lines.slice(0, lines.findIndex(({payload}) => payload.type === 'task_complete') + 1).forEach(stage.append);
  expect(stage.row()).toMatchObject({
    state: 'approval',
    detail: 'Plan: Second',
    requests: [{kind: 'plan', body: {plan: '# Second\n'}, status: 'terminal-only'}],
  });
  const atMs = Date.parse(lines.at(-1).timestamp);
  stage.hook('UserPromptSubmit', {session_id: 'new'}, {atMs});
  expect(stage.readSource().sessions).toMatchObject([{id: 'codex-new'}]);
});

test("a review ends with its conclusion, and its hook does not swap the session's rollout for the reviewer's", () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  readFixture('rollouts/review').forEach(stage.append);
  expect(stage.row()).toMatchObject({state: 'done', detail: 'Finished.'});
  stage.hook('UserPromptSubmit', {transcript_path: '/sessions/rollout-reviewer.jsonl'});
  expect(eventFiles.read(THREAD)?.origin?.rollout).toBeNull();
});

test('parallel requests stay one need as the queue moves, and a later one is another', () => {
  const stage = enterStage();
  const atMs = Date.now() - 10_000;
  stage.hook('PermissionRequest', bash('two'), {atMs: atMs + 50});
  stage.hook('PermissionRequest', bash('one'), {atMs});
  stage.hook('PermissionRequest', bash('three'), {atMs: atMs + 5000});
  const episodes = stage.row().requests.map(({id}) => {
    const {episode} = stage.row();
    requestFiles.remove(id);
    return episode;
  });
  expect(episodes.map((episode) => episodes.indexOf(episode))).toEqual([0, 0, 2]);
});

test('a risky command is an event once that is switched on, and so is a command that failed', () => {
  const stage = enterStage();
  stage.hook('SessionStart');
  stage.hook('PreToolUse', bash('rm -rf build'));
  expect(stage.row().events).toEqual([]);
  stage.sandbox.configure({alerts: {events: {riskyCommand: true}}});
  stage.hook('PreToolUse', bash('rm -rf build'));
  stage.hook('PreToolUse', bash('ls'));
  const ran = readFixture('rollouts/command').find(({payload}) => payload.item?.type === 'CommandExecution');
  stage.append(ran);
  const risky = {kind: 'riskyCommand', text: expect.stringMatching(/.: rm -rf build$/)};
  expect(stage.row().events).toMatchObject([risky]);
  ran.payload.item.exit_code = 2;
  stage.append(ran);
  expect(stage.row().events).toMatchObject([risky, {kind: 'commandFailed', text: 'sleep 3; touch a'}]);
});

test('a late hook does not revive an interrupted turn', () => {
  const stage = enterStage();
  stage.hook('UserPromptSubmit');
  stage.hook('Interrupt');
  stage.hook('PermissionRequest', bash('make'));
  expect(stage.row()).toMatchObject({state: 'idle', requests: []});
});

test('any order or repetition of the same hooks gives the same row', () => {
  const stage = enterStage();
  const events = [
    'SessionStart',
    'UserPromptSubmit',
    'PreCompact',
    'PostCompact',
    'PermissionRequest',
    'Stop',
  ];
  const startMs = Date.now();
  function rowAfter(order) {
    fs.rmSync(stage.sandbox.state, {recursive: true, force: true});
    for (const event of order) stage.hook(event, bash('make'), {atMs: startMs + events.indexOf(event)});
    return stage.row();
  }
  const expected = rowAfter(events);
  const orders = fc.shuffledSubarray([...events, ...events], {minLength: events.length * 2});
  fc.assert(
    fc.property(orders, (order) => {
      expect(rowAfter(order)).toEqual(expected);
    }),
    {seed: 5, numRuns: 15},
  );
  expect(expected.state).toBe('done');
});

test("only a session in its own process has its hook's pane believed", () => {
  const env = {TMUX: '/tmp/tmux-1/default,1,0', TMUX_PANE: '%2'};
  for (const [mode, location] of [
    ['terminal', {name: 'tmux %2'}],
    ['daemon', null],
  ] as const) {
    const stage = enterStage(mode);
    stage.hook('UserPromptSubmit', {}, {env});
    expect(stage.row()).toMatchObject({location});
  }
});

test('a session goes when its process dies or Codex lets go of its lock, and its files go too', () => {
  const stage = enterStage();
  const lock = stage.sandbox.write(`.codex/thread-writer-locks/${THREAD}.lock`, '');
  fs.utimesSync(lock, 1, 1);
  stage.hook('PermissionRequest', bash('make'));
  expect(stage.readSource().sessions).toHaveLength(1);
  fs.rmSync(lock);
  stage.hook(
    'PermissionRequest',
    {...bash('make'), session_id: 'dead'},
    {host: {...processRef(), pid: 2 ** 22 + 1}},
  );
  const {sessions, cleanups} = stage.readSource();
  for (const cleanup of cleanups) cleanup();
  expect([sessions, eventFiles.keys(), requestFiles.keys()]).toEqual([[], [], []]);
});

test('a session that was opened before the clock was set back still shows its requests', () => {
  const stage = enterStage();
  const lock = stage.sandbox.write(`.codex/thread-writer-locks/${THREAD}.lock`, '');
  const ahead = new Date(Date.now() + 3_600_000);
  fs.utimesSync(lock, ahead, ahead);
  stage.hook('PermissionRequest', bash('make'));
  expect(stage.row()).toMatchObject({state: 'approval'});
});

test('after /new, the old thread leaves the board with its unanswered question', () => {
  const stage = enterStage();
  stage.hook('UserPromptSubmit');
  stage.hook('PreToolUse', {
    tool_name: 'request_user_input_async',
    tool_input: {questions: [{title: 'Which?'}]},
  });
  stage.hook('Stop');
  expect(stage.row().state).toBe('question');
  stage.hook('UserPromptSubmit', {session_id: 'new'});
  expect(stage.readSource().sessions).toMatchObject([{id: 'codex-new', state: 'working'}]);
});

test("a side chat does not take its session's place, and has a row only while it has news", () => {
  const stage = enterStage();
  const header = {
    type: 'session_meta',
    payload: {id: 'side', cwd: '/', source: 'cli', thread_source: 'tui_side_chat'},
  };
  const side = {
    session_id: 'side',
    transcript_path: stage.sandbox.write('.codex/rollout-side.jsonl', `${JSON.stringify(header)}\n`),
  };
  const states = () => Object.fromEntries(stage.readSource().sessions.map(({id, state}) => [id, state]));
  stage.hook('Stop');
  stage.hook('UserPromptSubmit', side);
  expect(states()).toEqual({[`codex-${THREAD}`]: 'done', 'codex-side': 'working'});
  stage.hook('Interrupt', side);
  expect(states()).toEqual({[`codex-${THREAD}`]: 'done'});
});

test('a name from /rename wins over the generated one, as text only', () => {
  const stage = enterStage();
  const lines = ['Generated', 'Mine\u001B[31m'].map(
    (name) => `${JSON.stringify({id: THREAD, thread_name: name})}\n`,
  );
  stage.sandbox.write('.codex/session_index.jsonl', lines.join(''));
  stage.hook('SessionStart');
  expect(stage.row().title).toBe('Mine');
});

test('the board names the trust step for each position that Codex has not trusted', () => {
  const {sandbox, readSource} = enterStage();
  const groups = ['their-hook', 'test ! -r /data/bellboard || exec /bin/sh /data/bellboard hook codex'].map(
    (command) => ({hooks: [{command}]}),
  );
  const file = sandbox.write(
    '.codex/hooks.json',
    `\uFEFF${JSON.stringify({hooks: {UserPromptSubmit: groups}})}`,
  );
  function notesWhenTrusting(position) {
    const key = JSON.stringify(`${file}:user_prompt_submit:${position}:0`);
    sandbox.write('.codex/config.toml', `[hooks.state.${key}]\r\ntrusted_hash = "sha256:1"\r\n`);
    return readSource().notes;
  }
  expect(notesWhenTrusting(0)).toMatchObject([{text: expect.stringContaining('/hooks')}]);
  expect(notesWhenTrusting(1)).toEqual([]);
});

// It needs `/proc`.
test.runIf(process.platform === 'linux')(
  'a request closes once its command runs as a child of Codex',
  async () => {
    const stage = enterStage();
    stage.hook('PermissionRequest', bash('cd / && sleep 100'));
    stage.hook('PermissionRequest', bash('sleep 200'));
    const link = startConnection();
    const child = spawn('sleep', ['100']);
    stage.sandbox.onDispose(() => [link.stop(), child.kill()]);
    await waitFor(() => stage.row().requests.length === 1);
    expect(stage.row().requests[0].summary).toBe('sleep 200');
  },
);

test.each(['normal', 'strict'])(
  'the real hook prints nothing, and stores no more than %s privacy allows',
  async (privacy) => {
    const stage = enterStage();
    stage.sandbox.configure({privacy});
    const session = {session_id: THREAD, turn_id: 't1', cwd: stage.sandbox.home};
    for (const payload of [
      {hook_event_name: 'UserPromptSubmit', prompt: 'canary'},
      {hook_event_name: 'Stop', last_assistant_message: 'spoken\ncanary'},
      {hook_event_name: 'PermissionRequest', ...bash('spoken'), turn_id: 't2'},
    ]) {
      const options = {input: JSON.stringify({...session, ...payload}), env: {OPENAI_API_KEY: 'canary'}};
      const result = await stage.sandbox.run(process.execPath, [HOOK, 'codex'], options);
      expect(result).toMatchObject({exitCode: 0, stdout: '', stderr: ''});
    }
    fs.rmSync(path.join(stage.sandbox.state, 'cache'), {recursive: true, force: true});
    expect(stage.row().state).toBe('approval');
    expect(stage.stored()).not.toContain('canary');
    expect(stage.stored().includes('spoken')).toBe(privacy === 'normal');
  },
);
