import fs from 'node:fs';
import {expect, test, vi} from 'vitest';
import {requestFiles} from '../../../../src/agents/claude/requests/pending.ts';
import {CONFIRM_MS} from '../../../../src/approvals/model/status.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {answers, sendAnswer} from '../../../../src/approvals/answers.ts';
import {runningSidecar} from '../../../../src/store/sidecar/lifecycle.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {ROOT} from '../../../support/sandbox.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';
import * as line from '../lines.ts';

const ALLOW = {decision: 'allow'} as const;
const IGNORES = {ignoresDecision: true};

/** The row as it is at that time, if nothing else happens. */
function rowAt(atMs) {
  vi.useFakeTimers({toFake: ['Date'], now: atMs});
  try {
    return readBoard().sessions[0];
  } finally {
    vi.useRealTimers();
  }
}

const rowAfter = (delayMs) => rowAt(Date.now() + delayMs);
const statusesLater = () => rowAfter(CONFIRM_MS).requests.map(({summary, status}) => `${summary}: ${status}`);

async function allow({id, decision}) {
  answers.createExclusive(id, {answer: ALLOW, from: 'test'});
  expect(await decision).toMatchObject({behavior: 'allow'});
}

async function working() {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  return {sandbox, claude};
}

test('an ignored decision reads sent, and then unconfirmed with a reason, and takes no second answer', async () => {
  const {claude} = await working();
  const asked = await claude.ask('Bash', {command: 'make'}, IGNORES);
  await allow(asked);
  expect(rowAt(requestFiles.read(asked.id).decidedAtMs).requests).toMatchObject([{status: 'sent'}]);
  const {state, requests, location} = rowAfter(CONFIRM_MS);
  expect([state, location?.pid]).toEqual(['approval', claude.pid]);
  expect(requests).toMatchObject([{status: 'unconfirmed', whyNot: expect.stringContaining('terminal')}]);
  expect(sendAnswer('proj', requests[0], ALLOW, 'board')).toBe('refused');
  claude.setStatus('busy');
  expect(rowAfter(CONFIRM_MS)).toMatchObject({state: 'working', requests: []});
});

// Windows has no SIGSTOP.
test.skipIf(process.platform === 'win32')(
  'an answer that a frozen hook never picks up becomes unconfirmed',
  async () => {
    const {claude} = await working();
    const {id, waiting} = await claude.ask();
    waiting.kill('SIGSTOP');
    answers.createExclusive(id, {answer: ALLOW, from: 'test'});
    expect(statusesLater()).toEqual(['npm test: unconfirmed']);
  },
);

test('a long command is not unconfirmed, even when a dialog that fires no hook opens meanwhile', async () => {
  const {claude} = await working();
  await allow(await claude.ask());
  expect(statusesLater()).toEqual([]);
  claude.setStatus('waiting', {waitingFor: 'permission prompt'});
  expect(statusesLater()).toEqual([]);
});

test('an allowed command is not unconfirmed while another dialog keeps the status waiting, or as that closes', async () => {
  const {claude} = await working();
  claude.append(line.toolUse('b', 'Read', {file_path: '/b'}));
  // Within a queue, a decision that is obeyed leaves the status file as an ignored one does.
  const command = await claude.ask('Bash', {command: 'tail -f log'}, IGNORES);
  await claude.ask('Read', {file_path: '/b'});
  await allow(command);
  expect(statusesLater()).toEqual(['/b: open']);
  const closedAtMs = Date.now() + CONFIRM_MS;
  claude.append({...line.toolResult('b'), timestamp: new Date(closedAtMs)});
  expect(rowAt(closedAtMs).requests).toEqual([]);
});

test('of a queue that was answered in full and still waits, the call that cannot be running is unconfirmed', async () => {
  const {claude} = await working();
  const read = await claude.ask('Read', {file_path: '/b'}, IGNORES);
  const command = await claude.ask('Bash', {command: 'tail -f log'}, IGNORES);
  await allow(read);
  await allow(command);
  expect(statusesLater()).toEqual(['/b: unconfirmed']);
});

test.each([
  [true, ['make: unconfirmed']],
  [false, []],
])('when a subagent ignores its decision (%s), its request reads %j', async (ignoresDecision, statuses) => {
  const {sandbox, claude} = await working();
  await sandbox.bellboard(['away']);
  const sidecar = sandbox.run(process.execPath, [`${ROOT}/dist/sidecar.cjs`]);
  await waitFor(() => runningSidecar());
  const asked = await claude.ask('Bash', {command: 'make'}, {agent_id: 'a1', ignoresDecision});
  const allowed = allow(asked);
  // A dialog that opens two seconds after the decision counts as another one, and the sidecar would remove the request.
  sidecar.kill('SIGKILL');
  await allowed;
  if (ignoresDecision) {
    const statusUpdatedAt = requestFiles.read(asked.id).decidedAtMs + 100;
    claude.setStatus('waiting', {waitingFor: 'permission prompt', statusUpdatedAt});
  }
  expect(statusesLater()).toEqual(statuses);
});

test('switching to strict privacy takes the text out of the file of an open request', async () => {
  const {sandbox, claude} = await working();
  const {id, waiting} = await claude.ask('Bash', {command: 'deploy --token hunter2'});
  sandbox.configure({privacy: 'strict'});
  await waiting;
  expect(fs.readFileSync(requestFiles.fileOf(id), 'utf8')).not.toContain('hunter2');
  expect(statusesLater()).toEqual([': terminal-only']);
});
