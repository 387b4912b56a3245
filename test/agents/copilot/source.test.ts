import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test, vi} from 'vitest';
import {createConversationReader} from '../../../src/agents/copilot/conversation/reader.ts';
import {readWorkspace} from '../../../src/agents/copilot/files.ts';
import {resumer} from '../../../src/agents/copilot/resume/resumer.ts';
import {installer} from '../../../src/agents/copilot/setup/installer.ts';
import {parseMode} from '../../../src/agents/copilot/state/processes.ts';
import {readBoard} from '../../../src/sessions/board.ts';
import {directReader} from '../../../src/store/reader.ts';
import {scanAll} from '../../support/usage.ts';
import {running} from './fake-processes.ts';
import {startReplay} from './replay.ts';

vi.mock('../../../src/system/process/index.ts', async (importOriginal) => ({
  ...(await importOriginal<object>()),
  ...(await import('./fake-processes.ts')).fakeProcesses,
}));

function describeSteps(recording) {
  const replay = startReplay(recording);
  return replay.steps.map((name) => {
    const {sessions, unattended, ended = []} = replay.playTo(name);
    const words = [...sessions.map(({state}) => state), ...ended.map(({ending}) => ending)];
    return `${name}: ${[...words, ...(unattended ? ['unattended'] : [])].join(' ')}`;
  });
}

const shell = (command) => ({
  requestId: command,
  permissionRequest: {kind: 'shell', fullCommandText: command},
});

test('follows turns, requests, subagents, an error and a compaction', () => {
  expect(describeSteps('turns')).toEqual([
    'launched: idle',
    'working: working',
    'permission: approval',
    'done: done',
    'second prompt: working',
    'rewritten: idle',
    'create: approval',
    'approved: working',
    'edit: approval',
    'esc on request: idle',
    'question: question',
    'answered: done',
    'subagent asks: approval',
    'subagent done: done',
    'background: background',
    'background done: done',
    'error: error',
    'compacting: compacting',
    'compacted: idle',
  ]);
});

test('follows a terminal through forks, new conversations, kill -9 and resumes', () => {
  expect(describeSteps('sessions')).toEqual([
    'launched: idle',
    'first working: working',
    'shell: done',
    'esc while streaming: idle',
    'async shell: background',
    'async done: done',
    'plan: approval',
    'plan answered: done',
    'before fork: done',
    'forked: idle',
    'fork done: done',
    'new: idle',
    'new done: done',
    'cleared: idle',
    'before kill: approval',
    'killed: abrupt',
    'resumed: idle',
    'resumed done: done',
    'exited: exit',
    'continued: idle',
    'terminal closed: abrupt',
    'headless: unattended',
    'headless done: ',
  ]);
});

test('a row has the title, model, context and terminal', () => {
  expect(startReplay('sessions').playTo('shell').sessions).toMatchObject([
    {
      title: 'My: "name"',
      name: 'My: "name"',
      cwd: '/home/dev/proj',
      model: 'm1',
      detail: 'First.',
      context: {tokens: 1200, share: 0.015},
      location: {name: 'tmux %3'},
    },
  ]);
});

describe('requests', () => {
  test('are shown in full, and are answered in the terminal', () => {
    const replay = startReplay('turns');
    const requestAt = (step) => replay.playTo(step).sessions[0].requests[0];
    expect(requestAt('permission')).toMatchObject({
      body: {type: 'command', command: 'touch a'},
      fields: [{name: 'intention', value: 'Run a command'}],
      status: 'terminal-only',
    });
    expect(requestAt('edit').context?.files).toMatchObject([
      {title: 'b.txt', diff: [{text: 'one'}, {sign: '-', text: 'two'}, {sign: '+', text: 'three'}]},
    ]);
    expect(requestAt('question').body).toMatchObject({
      questions: [{text: 'Which database?', options: [{label: 'Postgres'}, {label: 'SQLite'}]}],
    });
    expect(requestAt('subagent asks')).toMatchObject({summary: 'touch sub', subagent: 'general-purpose'});
  });

  test('are hidden under strict privacy', () => {
    const replay = startReplay('turns');
    replay.playTo('permission');
    expect(JSON.stringify(readBoard().sessions)).toContain('touch a');
    replay.sandbox.configure({privacy: 'strict'});
    const {sessions} = readBoard();
    expect(sessions).toMatchObject([{state: 'approval'}]);
    expect(JSON.stringify(sessions)).not.toMatch(/touch a|make a file/);
  });

  test('that a machine answers are no need', () => {
    const replay = startReplay('turns');
    replay.playTo('working');
    replay.append('permission.requested', shell('rm a'));
    expect(replay.row({nowMs: replay.nowMs + 100}).state).toBe('working');
    replay.append('permission.completed', {requestId: 'rm a'}, {afterMs: 100});
    replay.append('permission.requested', {...shell('rm b'), resolvedByHook: true});
    expect(replay.row({nowMs: replay.nowMs + 5000}).state).toBe('working');
  });

  test('in a queue are one episode', () => {
    const replay = startReplay('turns');
    replay.playTo('working');
    replay.append('permission.requested', shell('rm a'));
    const {episode} = replay.row({nowMs: replay.nowMs + 1000});
    replay.append('permission.requested', shell('rm b'), {afterMs: 1000});
    replay.append('permission.completed', {requestId: 'rm a'});
    expect(replay.row()).toMatchObject({state: 'approval', detail: 'rm b', episode});
  });

  test('of a session behind a newer one keep its row', () => {
    const replay = startReplay('sessions');
    const [{conversationId}] = replay.playTo('fork done').sessions;
    replay.playTo('new');
    const line = {type: 'permission.requested', data: shell('rm a'), timestamp: new Date(replay.nowMs - 500)};
    fs.appendFileSync(
      `${replay.configDir}/session-state/${conversationId}/events.jsonl`,
      `${JSON.stringify(line)}\n`,
    );
    const waiting = replay.read().sessions.find(({state}) => state === 'approval');
    expect(waiting?.requests[0].whyNot).toContain('/resume');
    expect(waiting?.location?.isBehind).toBe(true);
  });
});

test('a final reply is not done while Copilot may still go on by itself', () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('assistant.message', {content: 'All done.', toolRequests: []});
  replay.append('assistant.turn_end', {});
  expect(replay.row().state).toBe('working');
  expect(replay.row({nowMs: replay.nowMs + 1000}).state).toBe('done');
});

test('the end of a background task is not done before the model has heard of it', () => {
  const replay = startReplay('sessions');
  replay.playTo('async shell');
  replay.append('system.notification', {kind: {type: 'shell_completed', shellId: '0'}});
  expect(replay.row().state).toBe('background');
  replay.append('assistant.turn_start', {});
  replay.append('assistant.message', {content: 'It has finished.', toolRequests: []});
  replay.append('assistant.turn_end', {});
  expect(replay.row({nowMs: replay.nowMs + 1000})).toMatchObject({state: 'done', detail: 'It has finished.'});
});

test('a fork does not report the turn that it copied', () => {
  const replay = startReplay('sessions');
  const [{conversationId, pid}] = replay.playTo('forked').sessions;
  // Copilot takes the lock before it writes `session.resume`.
  const lock = replay.sandbox.write(`.copilot/session-state/${conversationId}/inuse.${pid}.lock`, '');
  fs.utimesSync(lock, new Date(), new Date(replay.nowMs));
  replay.append('session.info', {});
  expect(replay.row().state).toBe('idle');
});

test('a request shows after the clock was set back', () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('permission.requested', shell('rm a'), {afterMs: -3_600_000});
  expect(replay.row({nowMs: replay.nowMs + 1000}).state).toBe('approval');
});

test.each([
  ['done', 'assistant.turn_end'],
  ['error', 'session.error'],
])('a /compact that was queued behind a turn leaves the row in %s', (state, ending) => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('assistant.message', {content: 'The result.'});
  replay.append(ending, {message: 'The result.'});
  replay.append('session.compaction_start', {trigger: 'manual'}, {afterMs: 400});
  replay.append('session.compaction_complete', {success: true}, {afterMs: 5000});
  expect(replay.row()).toMatchObject({state, detail: 'The result.'});
});

test('a subagent that outlives Esc keeps the row in background, with no result', () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('subagent.started', {agentDescription: 'Look around', executionMode: 'sync'}, {agentId: 'a'});
  replay.append('abort', {});
  expect(replay.row()).toMatchObject({
    state: 'background',
    waitingFor: 'Look around',
    turn: {prompted: false},
  });
  replay.append('subagent.completed', {}, {agentId: 'a'});
  expect(replay.row().state).toBe('idle');
});

test('after Esc, a row is not idle between the end of a background subagent and the call that it starts', () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('subagent.started', {executionMode: 'background'}, {agentId: 'a'});
  replay.append('abort', {});
  replay.append('subagent.completed', {}, {agentId: 'a'});
  replay.append('system.notification', {kind: {agentId: 'a'}});
  expect(replay.row().state).toBe('background');
  replay.append('assistant.turn_start', {});
  replay.append('abort', {});
  expect(replay.row().state).toBe('idle');
});

test('a row does not wait for a background subagent that the user stopped', () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  replay.append('subagent.started', {executionMode: 'background'}, {agentId: 'a'});
  replay.append('assistant.message', {content: 'The result.'});
  replay.append('assistant.turn_end', {});
  replay.append('subagent.completed', {cancelled: true}, {agentId: 'a', afterMs: 5000});
  expect(replay.row().state).toBe('done');
});

test('an error ends a compaction', () => {
  const replay = startReplay('turns');
  replay.playTo('compacting');
  replay.append('session.error', {message: 'No quota is left.'});
  expect(replay.row()).toMatchObject({state: 'error', detail: 'No quota is left.'});
});

test('a new process with the pid of the last one is a new run', () => {
  const replay = startReplay('sessions', {flags: ['--deny-tool=old']});
  const [{pid}]: any = replay.playTo('shell').sessions;
  running.set(pid, {args: ['--deny-tool=new'], start: 'after a reboot'});
  for (const cleanup of replay.read({reader: directReader}).cleanups) cleanup();
  running.clear();
  expect(replay.read({reader: directReader}).ended?.[0].describe()?.flags).toEqual(['--deny-tool', 'new']);
});

// Wine and some file systems do not record when a file was created.
test.runIf(process.platform === 'linux')(
  'a reader that starts after a rewrite does not report the earlier turn',
  async () => {
    const replay = startReplay('turns', {startMs: Date.now() - 3_600_000});
    replay.playTo('rewritten');
    const file = `${replay.configDir}/session-state/${replay.row().conversationId}/events.jsonl`;
    await vi.waitUntil(
      () => (fs.appendFileSync(file, '\n'), fs.statSync(file).ctimeMs > fs.statSync(file).birthtimeMs),
    );
    expect(replay.row({reader: directReader}).state).toBe('idle');
  },
);

test('sessions are found when Copilot keeps its logs elsewhere', () => {
  const replay = startReplay('sessions');
  replay.playTo('new done');
  fs.rmSync(path.join(replay.configDir, 'logs'), {recursive: true});
  expect(replay.read({reader: directReader}).sessions).toMatchObject([{state: 'done', detail: 'In new.'}]);
});

test('a pass touches neither the list of session folders nor an old session', () => {
  const replay = startReplay('turns');
  replay.playTo('done');
  replay.sandbox.write('.copilot/session-state/old/events.jsonl', '');
  const touched: string[] = [];
  const reader = {
    ...directReader,
    read: (file, load) => (touched.push(file), directReader.read(file, load)),
    list: (folder) => (touched.push(folder), directReader.list(folder)),
  };
  expect(replay.row({reader}).state).toBe('done');
  expect(touched.filter((file) => /session-state(?:$|.old)/.test(file))).toEqual([]);
});

test('a killed session resumes with its restrictions, and without its grants', () => {
  const replay = startReplay('sessions', {flags: ['--allow-all', '--deny-tool=shell(rm)']});
  const details: any = replay.playTo('killed').ended?.[0].describe();
  expect(details).toMatchObject({state: 'approval', cwd: '/home/dev/proj', title: 'last [[script 7]]'});
  expect(resumer.buildCommand(details, details.flags)?.args).toEqual([
    '--resume',
    details.conversationId,
    '--deny-tool',
    'shell(rm)',
  ]);
});

test("the conversation has the parent's steps, and not the prompt that Esc took back", () => {
  const replay = startReplay('turns');
  const [row] = replay.playTo('compacted').sessions;
  const {items}: any = createConversationReader(row as any, 20, {} as any)(replay.context());
  const lines = items.map((item) => item.text ?? `${item.tool} ${item.summary} ${item.status}`);
  expect(lines.slice(0, 8)).toEqual([
    'make a file [[script 0]]',
    'Thinking',
    'Bash touch a done',
    'First done.',
    'write [[script 2]]',
    'Create b.txt done',
    'Edit b.txt failed',
    'Interrupted',
  ]);
  expect(items[5].changes).toEqual([{path: 'b.txt', added: 2, removed: 0}]);
  expect(lines).toContain('Question Which database? done');
  expect(lines).not.toContain('Sub done.');
  expect(lines.slice(-2)).toEqual(['400 Bad thing', 'The conversation was compacted']);
});

test.each(['turns', 'sessions'])(
  'usage equals what the API sent after every step of %s',
  async (recording) => {
    const replay = startReplay(recording);
    for (const step of replay.steps) {
      replay.playTo(step);
      await scanAll();
    }
    expect((await scanAll()).totals).toMatchObject({...replay.sent, usd: null});
  },
);

test('AI credits are the cost of a request', async () => {
  const replay = startReplay('turns');
  replay.playTo('working');
  const usage = {model: 'claude-opus-5.6', inputTokens: 10, outputTokens: 1e6};
  replay.append('session.usage_record', {usage});
  replay.append('session.usage_record', {usage: {...usage, copilotUsage: {totalNanoAiu: 150e9}}});
  expect((await scanAll()).totals.usd).toBeCloseTo(20 + 1.5, 3);
});

test('doctor reads the files, and reports a format that it does not know', async () => {
  const replay = startReplay('turns');
  const [{conversationId}] = replay.playTo('done').sessions;
  expect(await installer.check(replay.configDir)).toMatchObject([
    {level: 'ok', text: expect.stringContaining('1 open session')},
  ]);
  replay.sandbox.write(`.copilot/session-state/${conversationId}/events.jsonl`, '{"kind":"start"}\n');
  expect(await installer.check(replay.configDir)).toMatchObject([{level: 'fault'}]);
});

test.each([
  ['name: plain text', 'plain text'],
  ["name: 'it''s: here'", "it's: here"],
  ['name: "tab\\u0041"', 'tabA'],
  ['name: |-\n  one\n\n  two', 'one two'],
])('reads the title from %j', (yaml, title) => {
  const {sandbox, configDir} = startReplay('turns');
  sandbox.write('.copilot/session-state/a/workspace.yaml', `cwd: /p\n${yaml}\nuser_named: false\n`);
  expect(readWorkspace(configDir, 'a', directReader)).toEqual({cwd: '/p', title, name: null});
});

test.each([
  ['--resume abc', true, 'terminal'],
  ['-i explain -p', true, 'terminal'],
  ['--model m1 -p hello', true, 'headless'],
  ['--prompt=hello', true, 'headless'],
  ['--model m1', false, 'headless'],
  ['--acp', false, 'other'],
  ['mcp list', true, 'other'],
])('copilot %s, with a terminal: %s, is %s', (args, hasTerminal, mode) => {
  expect(parseMode(args.split(' '), hasTerminal)).toBe(mode);
});
