import fs from 'node:fs';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {check} from '../../../../src/agents/codex/setup/checks.ts';
import {snapshotFiles} from '../../../../src/agents/codex/state/records.ts';
import {CONFIRM_MS} from '../../../../src/approvals/model/status.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {answers, sendAnswer} from '../../../../src/approvals/answers.ts';
import {readLog} from '../../../../src/store/log.ts';
import {health} from '../../../../src/store/health.ts';
import {processRef} from '../../../../src/system/process/index.ts';
import {waitFor} from '../../../support/wait.ts';
import {startFakeDaemon} from '../fake-daemon.ts';
import {enterStage, THREAD} from '../stage.ts';

const COMMAND = 'item/commandExecution/requestApproval';
const ALLOW = {decision: 'allow'} as const;

async function linkedStage(settings = {}) {
  const stage = enterStage('daemon');
  stage.sandbox.configure(settings);
  const daemon = await startFakeDaemon(stage.sandbox);
  daemon.addThread(THREAD);
  stage.hook('UserPromptSubmit');
  const link = await stage.connect();
  const setFlags = (...activeFlags) =>
    daemon.notify('thread/status/changed', {threadId: THREAD, status: {type: 'active', activeFlags}});

  /** Opens a request, and gives it as the row has it. */
  async function ask(params = {}, method = COMMAND, id = 7) {
    const call = {threadId: THREAD, turnId: 't1', itemId: 'call-1'};
    const command = method === COMMAND && {command: "/bin/bash -lc 'rm -r secret-plan'"};
    daemon.ask({id, method, params: {...call, ...command, ...params}});
    setFlags('waitingOnApproval');
    await daemon.settle();
    return stage.row().requests.at(-1);
  }

  /** Waits until the link has been through a pass that saw every file as it is now. */
  async function pass() {
    fs.rmSync(snapshotFiles.fileOf(THREAD));
    await waitFor(() => snapshotFiles.read(THREAD));
    await daemon.settle();
  }

  return {stage, daemon, link, ask, setFlags, pass};
}

/** The board's requests once the time to confirm an answer is up. */
function requestsLater() {
  vi.useFakeTimers({toFake: ['Date'], now: Date.now() + CONFIRM_MS});
  try {
    return readBoard().sessions[0].requests;
  } finally {
    vi.useRealTimers();
  }
}

/** Opens a question that lets the turn go on, and answers it. */
async function answerLaterQuestion({stage, daemon, setFlags}) {
  setFlags();
  const tool_input = {questions: [{title: 'Which licence?', options: ['MIT']}]};
  stage.hook('PreToolUse', {tool_name: 'request_user_input_async', tool_use_id: 'call-1', tool_input});
  await daemon.settle();
  expect(sendAnswer('proj', stage.row().requests[0], {decision: 'reply', replies: [['MIT']]}, 'test')).toBe(
    'sent',
  );
}

const callsOf = (daemon, name) => daemon.received.filter(({method}) => method === name);

describe('the connection', () => {
  test("is never the daemon's first client, which would name every thread's originator", async () => {
    const stage = enterStage('daemon');
    const daemon = await startFakeDaemon(stage.sandbox);
    daemon.addThread(THREAD);
    const linked = stage.connect();
    expect(await check(`${stage.sandbox.home}/.codex`)).toMatchObject([{level: 'ok'}]);
    expect(daemon.received).toEqual([]);
    stage.hook('SessionStart');
    await linked;
    expect(daemon.received[0]).toMatchObject({
      method: 'initialize',
      params: {clientInfo: {name: 'bellboard'}},
    });
  });

  test('subscribes only while a request is open, and delivers an answer once', async () => {
    const {daemon, ask, setFlags, pass} = await linkedStage();
    expect(daemon.subscribed.size).toBe(0);
    const request = await ask();
    expect(daemon.subscribed.size).toBe(1);
    sendAnswer('proj', request, ALLOW, 'test');
    await pass();
    await pass();
    expect(daemon.replies()).toEqual([{id: 7, result: {decision: 'accept'}}]);
    setFlags();
    await daemon.settle();
    expect(daemon.subscribed.size).toBe(0);
  });

  test('an answer that the daemon ignores becomes unconfirmed, and one that it resolves does not', async () => {
    const {daemon, ask, pass} = await linkedStage();
    const [ignored, resolved] = [await ask(), await ask({itemId: 'call-2'}, COMMAND, 8)];
    for (const request of [ignored, resolved]) sendAnswer('proj', request, ALLOW, 'test');
    await pass();
    daemon.notify('serverRequest/resolved', {threadId: THREAD, requestId: 8});
    await daemon.settle();
    expect(requestsLater()).toMatchObject([{id: ignored.id, status: 'unconfirmed'}]);
  });

  test('a reply that the daemon accepted closes its question, though a long command keeps it out of the rollout', async () => {
    const linked = await linkedStage();
    await answerLaterQuestion(linked);
    await waitFor(() => linked.stage.row().state === 'working');
    expect(requestsLater()).toEqual([]);
    await linked.link.stop();
    await linked.stage.connect();
    await linked.pass();
    expect(callsOf(linked.daemon, 'turn/steer')).toHaveLength(1);
  });

  test('a refused reply opens its question again, and leaves the connection to other approvals', async () => {
    const linked = await linkedStage();
    const {stage, daemon, ask, pass} = linked;
    daemon.methods['turn/steer'] = daemon.methods['turn/start'] = () => undefined;
    await answerLaterQuestion(linked);
    await waitFor(() => readLog().some(({text}) => text.includes('Codex refused a reply')));
    expect(requestsLater()).toMatchObject([{kind: 'question', status: 'open'}]);
    await ask({itemId: 'call-2'});
    sendAnswer('proj', stage.row().requests[0], ALLOW, 'test');
    await pass();
    expect(daemon.replies()).toEqual([{id: 7, result: {decision: 'accept'}}]);
    expect([callsOf(daemon, 'initialize').length, callsOf(daemon, 'turn/start').length]).toEqual([1, 1]);
  });

  test('a reply that ends the connection is not sent again, and becomes unconfirmed', async () => {
    const linked = await linkedStage();
    const {daemon, pass} = linked;
    daemon.methods['turn/steer'] = () => daemon.disconnect() as any;
    await answerLaterQuestion(linked);
    await waitFor(() => callsOf(daemon, 'initialize').length === 2 && snapshotFiles.read(THREAD)?.link);
    await pass();
    expect(callsOf(daemon, 'turn/steer')).toHaveLength(1);
    expect(requestsLater()).toMatchObject([{status: 'unconfirmed'}]);
  });

  test.each([
    [ALLOW, true, 'turn'],
    [{...ALLOW, offers: [0]}, true, 'session'],
    [{decision: 'deny'}, false, 'turn'],
  ])('a request for permissions shows each of them, and takes %j', async (answer: any, isGranted, scope) => {
    const {daemon, ask, pass} = await linkedStage();
    const permissions = {network: {enabled: true}, fileSystem: {read: null, write: ['/a', '/b']}};
    const request = await ask({reason: 'To publish', permissions}, 'item/permissions/requestApproval');
    expect(request.summary).toBe('To publish');
    expect(request.fields.map(({name, value}) => `${name} ${value}`)).toEqual([
      'reason To publish',
      'network.enabled true',
      'fileSystem.write /a',
      'fileSystem.write /b',
    ]);
    sendAnswer('proj', request, answer, 'test');
    await pass();
    expect(daemon.replies()).toEqual([{id: 7, result: {permissions: isGranted ? permissions : {}, scope}}]);
  });

  test('an answer to a request that has closed does not fall on the same command asked again', async () => {
    const {daemon, ask, setFlags, pass} = await linkedStage();
    const first = await ask();
    daemon.notify('serverRequest/resolved', {threadId: THREAD, requestId: 7});
    setFlags();
    await ask();
    sendAnswer('proj', first, ALLOW, 'test');
    await pass();
    expect(daemon.replies()).toEqual([]);
  });

  test.each([
    ['approvals are off', {approvals: {enabled: false}}, ALLOW],
    ['privacy is strict', {privacy: 'strict'}, ALLOW],
    ['the answer does not fit', {}, {decision: 'allow', offers: [3]}],
  ])('delivers nothing when %s', async (_, settings, answer: any) => {
    const {daemon, ask, pass} = await linkedStage(settings);
    answers.createExclusive((await ask()).id, {answer, from: 'test'});
    await pass();
    expect(daemon.replies()).toEqual([]);
  });

  test('stores no conversation text under strict privacy, also once that is switched on', async () => {
    const {stage, ask} = await linkedStage();
    await ask();
    expect(stage.stored()).toContain('secret-plan');
    stage.sandbox.configure({privacy: 'strict'});
    await waitFor(() => !JSON.stringify(snapshotFiles.read(THREAD)).includes('secret-plan'));
    expect(stage.stored()).not.toContain('secret-plan');
    expect(stage.row().state).toBe('approval');
  });

  test('leaves a request that it does not know to the terminal, with no reply', async () => {
    const {stage, daemon, ask} = await linkedStage();
    await ask({}, 'item/somethingNew/requestApproval');
    expect(stage.row({nowMs: Date.now() + 1000})).toMatchObject({state: 'approval', requests: []});
    expect(daemon.replies()).toEqual([]);
  });

  test('shows whoever allows every parameter that may grant something', async () => {
    const {ask} = await linkedStage();
    const request = await ask({cwd: '/etc', environmentId: 'local', reason: null, newPower: {network: true}});
    expect(request.body).toEqual({type: 'command', command: 'rm -r secret-plan'});
    expect(request.fields.map(({name}) => name)).toEqual(['cwd', 'newPower']);
  });

  test.each([
    ['a patch that no hook saw', {}, 'item/fileChange/requestApproval'],
    ['input for a running command', {kind: 'writeStdin'}, COMMAND],
    [
      'a secret',
      {questions: [{id: 'q', question: 'Password?', isSecret: true}]},
      'item/tool/requestUserInput',
    ],
  ])('cannot answer %s', async (_, params, method) => {
    const {ask} = await linkedStage();
    expect(await ask(params, method)).toMatchObject({
      status: 'terminal-only',
      whyNot: expect.stringContaining('terminal'),
    });
  });

  test('a request stays one need while the connection is lost, and is answerable again once it is back', async () => {
    const {stage, ask, link} = await linkedStage();
    stage.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'rm -r secret-plan'}});
    await ask();
    const {episode} = stage.row();
    await link.stop();
    expect(stage.row()).toMatchObject({state: 'approval', episode, requests: [{status: 'terminal-only'}]});
    await stage.connect();
    await waitFor(() => stage.row().requests[0]?.status === 'open');
    expect(stage.row().episode).toBe(episode);
  });

  test('a request that was on the board stays there while a new connection waits for it', async () => {
    const {stage, daemon, link, setFlags} = await linkedStage();
    await link.stop();
    const make = {tool_name: 'Bash', tool_input: {command: 'make'}};
    stage.hook('PermissionRequest', make, {atMs: Date.now() - 1});
    const {episode} = stage.row();
    setFlags('waitingOnApproval');
    await stage.connect();
    await daemon.settle();
    const nowMs = snapshotFiles.read(THREAD)?.waitingAtMs;
    expect(stage.row({nowMs})).toMatchObject({state: 'approval', episode});
  });

  test('between an answer and the end of the wait, no other need appears', async () => {
    const {stage, daemon, ask} = await linkedStage();
    await ask();
    const nowMs = Date.now() + 5000;
    vi.useFakeTimers({toFake: ['Date'], now: nowMs});
    onTestFinished(() => void vi.useRealTimers());
    daemon.notify('serverRequest/resolved', {threadId: THREAD, requestId: 7});
    await daemon.settle();
    expect(stage.row({nowMs}).state).toBe('working');
  });

  test('reconnects, and refills a state folder that was deleted', async () => {
    const {stage, daemon, ask} = await linkedStage();
    const {id} = await ask();
    daemon.disconnect();
    await waitFor(() => ![undefined, id].includes(stage.row().requests[0]?.id));
    fs.rmSync(stage.sandbox.state, {recursive: true});
    await waitFor(() => stage.row()?.requests[0]?.status === 'open');
  });

  test('when the interface changes shape, states go on from hooks, and the board and doctor say why', async () => {
    const {stage, daemon} = await linkedStage();
    stage.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'make'}});
    daemon.notify('thread/status/changed', {threadId: THREAD, status: {type: 'paused'}});
    const fault = await waitFor(() => [...health.readAll().values()][0]);
    expect(fault.text).toContain('a shape that bellboard does not know');
    expect(stage.row()).toMatchObject({
      state: 'approval',
      requests: [{summary: 'make', status: 'terminal-only'}],
    });
    expect(await check(`${stage.sandbox.home}/.codex`)).toMatchObject([
      {level: 'warning', text: expect.stringContaining('a shape that bellboard does not know')},
    ]);
  });
});

test("an error waits a moment for the rollout's reason, because a usage limit has an alert of its own", async () => {
  const {stage, daemon} = await linkedStage();
  const append = (payload) => stage.append({timestamp: new Date(), type: 'event_msg', payload});
  append({type: 'task_started', turn_id: 't1'});
  const {sinceMs} = stage.row();
  await waitFor(() => Date.now() > sinceMs);
  daemon.notify('thread/status/changed', {threadId: THREAD, status: {type: 'systemError'}});
  await daemon.settle();
  const nowMs = snapshotFiles.read(THREAD).statusAtMs;
  expect(stage.row({nowMs}).state).toBe('working');
  expect(stage.row({nowMs: nowMs + 1000})).toMatchObject({state: 'error', limited: false});
  const error = {message: 'No quota.', codex_error_info: 'usage_limit_exceeded'};
  append({type: 'task_complete', turn_id: 't1', error});
  expect(stage.row({nowMs})).toMatchObject({state: 'error', limited: true});
});

test('a subagent that asked before the connection began takes an answer', async () => {
  const stage = enterStage('daemon');
  const daemon = await startFakeDaemon(stage.sandbox);
  daemon.addThread(THREAD);
  daemon.addThread('helper', {
    sessionId: THREAD,
    status: {type: 'active', activeFlags: ['waitingOnApproval']},
  });
  daemon.ask({
    id: 7,
    method: COMMAND,
    params: {threadId: 'helper', turnId: 't2', itemId: 'call-1', command: 'make'},
  });
  stage.hook('UserPromptSubmit');
  await stage.connect();
  const request = await waitFor(() => stage.row().requests[0]);
  expect(request).toMatchObject({summary: 'make', status: 'open'});
});

async function addRunningSubagent(stage, link) {
  const snapshot = {...snapshotFiles.read(THREAD), link: null, terminal: {process: processRef(), env: {}}};
  await link.stop();
  const started = {timestamp: new Date(), type: 'event_msg', payload: {type: 'task_started', turn_id: 't2'}};
  const rollout = stage.sandbox.write('.codex/helper.jsonl', `${JSON.stringify(started)}\n`);
  snapshotFiles.write(THREAD, snapshot);
  snapshotFiles.write('helper', {...snapshot, rollout});
  return snapshot;
}

test('a subagent that outlives Esc keeps the row in background, with no result', async () => {
  const {stage, link} = await linkedStage();
  stage.hook('Interrupt');
  await addRunningSubagent(stage, link);
  expect(stage.row()).toMatchObject({state: 'background', waitingFor: '1 subagent', turn: {prompted: false}});
});

test("a daemon that dies under a subagent is an error, although the parent's turn had finished", async () => {
  const {stage, link} = await linkedStage();
  stage.hook('Stop', {last_assistant_message: 'Started.'});
  const snapshot = await addRunningSubagent(stage, link);
  expect(stage.row().state).toBe('background');

  const exited = stage.sandbox.run(process.execPath, ['-e', '']);
  const daemon = processRef(exited.pid);
  await exited;
  snapshotFiles.write(THREAD, {...snapshot, daemon});
  expect(stage.row()).toMatchObject({state: 'error', detail: expect.stringContaining('daemon stopped')});
});
