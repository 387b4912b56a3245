import fs from 'node:fs';
import {expect, test} from 'vitest';
import {CONFIRM_MS} from '../../src/approvals/model/status.ts';
import {killContainer} from '../support/processes.ts';
import {createSandbox} from '../support/sandbox.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {bash, call} from './support/messages-api.ts';

// These tests mostly wait for time to pass, so they run at once, each on a machine of its own.

async function prepare(context, {settings = {}, ...options}: any = {}) {
  const sandbox = createSandbox(options);
  context.onTestFinished(() => sandbox.dispose());
  const claude = await prepareClaude(sandbox, {settings});
  await sandbox.bellboard(['setup', '--yes']);
  const rows = async () => (await sandbox.status()).sessions;
  const requestWhere = (holds) =>
    waitFor(
      async () => (await rows()).flatMap(({requests}) => requests).find(holds),
      async () => JSON.stringify(await rows()),
    );

  /** Answers the open request with this summary. */
  async function answer(summary, given: any = {decision: 'allow'}) {
    const {id} = await requestWhere((request) => request.summary.includes(summary) && request.answerable);
    const input = JSON.stringify({version: 1, type: 'answer', request: id, answer: given});
    expect((await sandbox.bellboard(['stream'], {input})).stdout).toContain('"outcome":"sent"');
    return id;
  }

  /** Passes what our PermissionRequest hook prints through a shell command. */
  function filterDecisions(filter) {
    const agentSettings = JSON.parse(sandbox.read('.claude/settings.json'));
    agentSettings.hooks.PermissionRequest[0].hooks[0].command += ` | ${filter}`;
    sandbox.write('.claude/settings.json', agentSettings);
  }

  return {sandbox, claude, tmux: createTmux(sandbox), rows, requestWhere, answer, filterDecisions};
}

const delegate = (claude, steps, input = {}) =>
  call('Agent', {
    description: 'Help',
    subagent_type: 'general-purpose',
    prompt: claude.api.script(steps),
    ...input,
  });

test.concurrent("a decision that Claude Code ignores becomes unconfirmed, a subagent's too", async (context) => {
  const {sandbox, claude, tmux, requestWhere, answer, filterDecisions} = await prepare(context, {
    sidecar: true,
  });
  // Claude Code ignores a bare allow for a question. It knows no `behavior` of that name for the subagent's command.
  filterDecisions(`sed 's/"allow"}/"unheard-of"}/; s/,"updatedInput".*/}}}/'`);
  await sandbox.bellboard(['away']);
  const session = await claude.start(tmux);
  const options = ['Red', 'Blue'].map((label) => ({label, description: 'A colour'}));
  const questions = [{question: 'Colour?', header: 'Pick', options, multiSelect: false}];
  await session.prompt([call('AskUserQuestion', {questions}), delegate(claude, [bash('touch late')])]);

  for (const [summary, given, dialog] of [
    ['Colour?', {decision: 'reply', replies: [['Red']]}, '2. Blue'],
    ['touch late', {decision: 'allow'}, 'Do you want to proceed?'],
  ]) {
    const id = await answer(summary, given);
    await requestWhere((request) => request.id === id && request.status === 'unconfirmed');
    expect(await session.row()).toMatchObject({detail: summary, terminal: expect.stringContaining('tmux')});
    await session.answerDialog(dialog);
  }
  await session.waitForState('done', ({requests}) => requests.length === 0);
});

test.concurrent('long commands that were allowed never become unconfirmed, though another dialog waits', async (context) => {
  const {sandbox, claude, tmux, answer} = await prepare(context, {sidecar: true});
  await sandbox.bellboard(['away']);
  const session = await claude.start(tmux);
  const stream = sandbox.bellboard(['stream']);
  const [log, other] = ['log', 'other'].map((name) => sandbox.write(`${sandbox.root}/${name}`, ''));
  const tools = [...bash(`tail -f ${log}`).tools, ...call('Read', {file_path: other}).tools];
  await session.prompt([delegate(claude, [bash('touch begun; sleep 600')]), {tools}]);
  await answer('touch begun');
  await answer('tail -f');
  const overdueAtMs = Date.now() + CONFIRM_MS + 1000;
  await waitFor(() => fs.existsSync(`${session.cwd}/begun`) && Date.now() > overdueAtMs);
  expect((await session.row()).requests).toMatchObject([{tool: 'Read', status: 'open'}]);
  await session.answerDialog('Read file');
  await session.waitForState('working');
  stream.stdin.end();
  expect((await stream).stdout).not.toContain('unconfirmed');
});

test.concurrent('a request in a container is answerable while its hook lives, and not once the container is killed', async (context) => {
  const {sandbox, claude, tmux, rows, requestWhere} = await prepare(context);
  // With a clock of its own, its processes cannot be recognised from outside, like those of a virtual machine.
  const container = ['unshare', '--pid', '--fork', '--mount-proc', '--kill-child', '--time', '--boottime=9'];
  const prompt = `please ${claude.api.script([bash('touch inside')])}`;
  const pane = await tmux.open([...container, claudeBinary(), prompt], {env: claude.env, cwd: sandbox.bin});
  const {id} = await requestWhere(({answerable}) => answerable);
  expect(await rows()).toMatchObject([{pid: null}]);
  const beatAtMs = () => fs.statSync(`${sandbox.state}/requests/claude/${id}.json`).mtimeMs;
  const first = beatAtMs();
  await waitFor(() => beatAtMs() > first);
  await killContainer(pane);
  expect(await requestWhere(({answerable}) => !answerable)).toMatchObject({
    status: 'terminal-only',
    whyNot: expect.stringContaining('container'),
  });
});

test.concurrent("a teammate's request is on its lead's row, which alone needs you", async (context) => {
  const {sandbox, claude, tmux, rows} = await prepare(context, {settings: {teammateMode: 'tmux'}});
  // A teammate's pane gets the environment of the tmux server.
  Object.assign(sandbox.env, claude.env, {CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1'});
  const lead = await claude.start(tmux, {width: 200});
  await lead.prompt([delegate(claude, [bash('touch by-teammate')], {name: 'tester'})]);
  await lead.waitForState('approval', ({requests}) => requests.length > 0);
  expect(await rows()).toMatchObject([
    {pid: lead.pid, detail: 'touch by-teammate', requests: [{subagent: 'tester', status: 'terminal-only'}]},
    {state: 'idle', detail: "Waits for approval in its lead's terminal"},
  ]);
  await lead.answerDialog('Do you want to proceed?');
  await waitFor(async () =>
    (await rows()).every(({state, requests}) => state !== 'approval' && !requests.length),
  );
  await waitFor(() => fs.existsSync(`${lead.cwd}/by-teammate`));
});
