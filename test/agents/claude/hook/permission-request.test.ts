import fs from 'node:fs';
import {expect, test} from 'vitest';
import {requestFiles} from '../../../../src/agents/claude/requests/pending.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {answers, sendAnswer} from '../../../../src/approvals/answers.ts';
import {readLog} from '../../../../src/store/log.ts';
import {holdClock} from '../../../support/clock.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import * as line from '../lines.ts';

const requests = () => readBoard().sessions.flatMap((session) => session.requests);
const answer = (id, given) =>
  sendAnswer(
    'proj',
    requests().find((request) => request.id === id),
    given,
    'board',
  );
const ALLOW = {decision: 'allow'} as const;
const SUBAGENT = {agent_id: 'a1', agent_type: 'reviewer'};

async function working(settings = {}) {
  const sandbox = enterSandbox();
  sandbox.configure(settings);
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  return {sandbox, claude};
}

test('of two answers the first is delivered, and the log has no command text', async () => {
  const {claude} = await working();
  const {decision} = await claude.ask('Bash', {command: 'deploy --secret'});
  const [request] = requests();
  expect(sendAnswer('proj', request, {decision: 'deny', message: 'Not today.'}, 'board')).toBe('sent');
  expect(sendAnswer('proj', request, ALLOW, 'popup')).toBe('lost');
  expect(await decision).toEqual({behavior: 'deny', message: 'Not today.'});
  expect(readLog()).toMatchObject([{kind: 'answer', session: 'proj', text: 'deny for Bash, from board'}]);
});

test('an answer reaches only its own request, which reads "sent" until the agent confirms', async () => {
  const {claude} = await working();
  claude.append(line.toolUse('a', 'Read', {file_path: '/a'}), line.toolUse('b', 'Read', {file_path: '/b'}));
  const first = await claude.ask('Read', {file_path: '/a'});
  const second = await claude.ask('Read', {file_path: '/b'});
  // The dialog of the first stays up, so the status must stay `waiting`.
  const waiting = fs.readFileSync(claude.statusFile);
  fs.rmSync(claude.statusFile);
  answer(second.id, ALLOW);
  expect(await second.decision).toEqual({behavior: 'allow'});
  fs.writeFileSync(claude.statusFile, waiting);
  holdClock(requestFiles.read(second.id).decidedAtMs);
  expect(requests()).toMatchObject([
    {id: first.id, status: 'open'},
    {id: second.id, status: 'sent'},
  ]);
  claude.append(line.toolResult('b'));
  expect(requests()).toMatchObject([{id: first.id}]);
});

test('"always" is offered in parts, in words, and grants only the parts that were taken', async () => {
  const {claude} = await working();
  const rules = [{toolName: 'Bash', ruleContent: 'git *'}, {toolName: 'WebFetch'}];
  const {id, decision} = await claude.ask(
    'Bash',
    {command: 'git init'},
    {
      permission_suggestions: [
        {type: 'addRules', rules, behavior: 'allow', destination: 'localSettings'},
        {type: 'setMode', mode: 'acceptEdits', destination: 'session'},
        {type: 'somethingNew', destination: 'session'},
      ],
    },
  );
  expect(requests()[0].offers.map(({text}) => text)).toEqual([
    'Allow Bash(git *) in this project, saved to .claude/settings.local.json',
    'Allow every use of WebFetch in this project, saved to .claude/settings.local.json',
    'Accept all file edits without asking for this session',
  ]);
  expect(answer(id, {...ALLOW, offers: [3]})).toBe('refused');
  answer(id, {...ALLOW, offers: [0]});
  expect((await decision).updatedPermissions).toEqual([
    {type: 'addRules', rules: [rules[0]], behavior: 'allow', destination: 'localSettings'},
  ]);
});

test('input that the body does not show is listed beside it', async () => {
  const {claude} = await working();
  await claude.ask('Bash', {command: 'ls', dangerouslyDisableSandbox: true});
  expect(requests()[0].fields).toEqual([{name: 'dangerouslyDisableSandbox', value: 'true'}]);
});

test.each([
  ['the status moves on', (claude) => claude.setStatus('busy')],
  ['the transcript names the call', (claude) => claude.append(line.callStarted('a'))],
  ['the agent is killed', (claude) => claude.kill()],
])('the hook leaves in silence, and takes the input with it, when %s', async (_, happen) => {
  const {sandbox, claude} = await working();
  claude.append(line.toolUse('a', 'Bash', {command: 'npm test'}));
  const {waiting} = await claude.ask();
  await happen(claude);
  expect(await waiting).toMatchObject({exitCode: 0, stdout: '', stderr: ''});
  expect(fs.readdirSync(`${sandbox.state}/requests/claude`)).toEqual([]);
});

test('an earlier run of the same command does not close the request', async () => {
  const {claude} = await working();
  claude.append(line.toolUse('a', 'Bash', {command: 'npm test'}), line.toolResult('a'));
  const {id, decision} = await claude.ask();
  answer(id, ALLOW);
  expect(await decision).toEqual({behavior: 'allow'});
});

test.each([
  ['unreadable', '{"version":1,"value":'],
  ['meant for a question', '{"version":1,"value":{"answer":{"decision":"reply","replies":[]},"from":"x"}}'],
])('an answer that is %s decides nothing', async (_, content) => {
  const {sandbox, claude} = await working();
  const {id, decision} = await claude.ask();
  sandbox.write(answers.fileOf(id), content);
  expect(await decision).toBeUndefined();
  expect(requests()).toMatchObject([{status: 'terminal-only'}]);
});

test('a request whose hook was killed stays, and says why it cannot be answered', async () => {
  const {claude} = await working();
  const {id, waiting} = await claude.ask();
  waiting.kill('SIGKILL');
  await waiting;
  expect(requests()).toMatchObject([{summary: 'npm test', whyNot: expect.stringContaining('terminal')}]);
  expect(answer(id, ALLOW)).toBe('refused');
});

test.each([
  [{approvals: {enabled: false}}, 'npm test'],
  [{privacy: 'strict'}, ''],
])('with %j the hook does not wait, and the request still shows', async (settings, summary) => {
  const {claude} = await working(settings);
  expect(await (await claude.ask()).decision).toBeUndefined();
  expect(readBoard().sessions).toMatchObject([
    {state: 'approval', requests: [{tool: 'Bash', summary, status: 'terminal-only'}]},
  ]);
});

test('a script is never held', async () => {
  const claude = fakeClaude(enterSandbox(), {file: {entrypoint: 'sdk-cli'}});
  const result = await claude.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'ls'}});
  expect(result).toMatchObject({exitCode: 0, stdout: ''});
});

test("with no sidecar, a subagent's hook lets go at once, and its request stays on the row", async () => {
  const {claude} = await working();
  expect(await (await claude.ask('Bash', {command: 'ls'}, SUBAGENT)).decision).toBeUndefined();
  expect(requests()).toMatchObject([{subagent: 'reviewer', status: 'terminal-only'}]);
});
