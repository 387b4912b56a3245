import fs from 'node:fs';
import {afterAll, beforeAll, describe, expect, test} from 'vitest';
import {waitFor} from '../../support/wait.ts';
import {BUSY, waitPastQueue} from '../support/codex.ts';
import {call, command, failure, held, say, stall} from '../support/responses-api.ts';
import {ASYNC_QUESTION, openDesk} from './desk.ts';

describe.each([
  {mode: 'with the daemon', args: [], answerable: true},
  {mode: 'with --no-daemon', args: ['--no-daemon'], answerable: false},
])('$mode', ({args, answerable}) => {
  let desk, session;
  // The daemon reports a wait before it sends the request that can be answered.
  const hasRequest = ({requests}) => requests[0]?.answerable === answerable;
  const ids = async () => (await desk.sandbox.status()).sessions.map(({id}) => id);

  beforeAll(async () => {
    desk = await openDesk();
    fs.appendFileSync(`${desk.codex.home}/config.toml`, '\n[features]\nrequest_permissions_tool = true\n');
    // The user's own Stop hook, which sends the model back to work once when the file `block` exists.
    const blockOnce = `rm "$HOME/block" 2>/dev/null && echo '{"decision":"block","reason":"Go on."}'; exit 0`;
    desk.sandbox.write('.codex/hooks.json', {
      hooks: {Stop: [{hooks: [{type: 'command', command: blockOnce}]}]},
    });
    await desk.sandbox.bellboard(['setup', '--yes']);
    session = await desk.codex.start(desk.tmux, {args});
    await desk.openBoard();
  });
  afterAll(() => desk.sandbox.dispose());

  test('a session is listed before its first prompt, then works and finishes', async () => {
    expect(await session.waitForState('idle')).toMatchObject({
      agent: 'codex',
      cwd: session.cwd,
      terminal: expect.stringMatching(await session.pane.terminalName()),
    });
    const reply = held(say('All is well.\nMore follows.'));
    await session.prompt([reply.step]);
    await session.waitForState('working');
    reply.release();
    expect(await session.waitForState('done', ({title, context}) => title && context)).toMatchObject({
      detail: 'All is well.',
      title: 'Scripted title',
      model: 'gpt-6-sol',
      context: {tokens: 12_300},
      unseen: true,
    });
  });

  test('an approval in the terminal shows as working while the command still runs', async () => {
    await session.prompt([command('until [ -e go ]; do sleep 0.1; done')]);
    const {requests} = await session.waitForState('approval', hasRequest);
    expect(requests).toMatchObject([{summary: 'until [ -e go ]; do sleep 0.1; done', answerable}]);
    await session.answer('y');
    expect(await session.waitForState('working')).toMatchObject({requests: []});

    desk.sandbox.write('proj/go', '');
    await session.waitForState('done');
  });

  test("a turn works on while the user's own Stop hook blocks, and ends once", async () => {
    desk.sandbox.write('block', '');
    const second = held(say('The real end.'));
    await session.prompt([say('The blocked end.'), second.step]);
    await second.asked;
    expect(await session.row()).toMatchObject({state: 'working'});
    second.release();
    await session.waitForState('done', ({detail}) => detail === 'The real end.');
  });

  test('a !command is no prompted turn', async () => {
    await session.pane.waitForNoText(BUSY);
    await session.pane.type('!echo by hand');
    await session.pane.waitForText('echo by hand');
    await session.pane.press('Enter');
    await session.waitForState('done', ({detail}) => detail === '!echo by hand');
    const {stdout} = await desk.sandbox.bellboard(['stream'], {input: ''});
    expect(JSON.parse(stdout.split('\n')[0]).sessions).toMatchObject([{turn: {prompted: false}}]);
  });

  test('a request for permissions needs you, with its reason', async () => {
    const permissions = {network: {enabled: true}, file_system: {write: [`${desk.sandbox.home}/out`]}};
    await session.prompt([call('request_permissions', {reason: 'To publish the site', permissions})]);
    const row = await session.waitForState('approval', hasRequest);
    expect(row).toMatchObject({detail: 'To publish the site', tool: 'Permissions'});
    if (answerable) {
      const order = {version: 1, type: 'answer', request: row.requests[0].id, answer: {decision: 'allow'}};
      await desk.sandbox.bellboard(['stream'], {input: JSON.stringify(order)});
    } else await session.answer('y');
    await session.waitForState('done');
    expect(desk.codex.api.received(`/out\\"]}},\\"scope\\":\\"turn`)).toBe(true);
  });

  test('Esc is idle, on a dialog and while the model thinks', async () => {
    await session.prompt([command('touch never')]);
    await session.waitForState('approval');
    await session.answer('Escape');
    expect(await session.waitForState('idle')).toMatchObject({requests: []});
    const text = await session.prompt([stall]);
    await waitFor(() => desk.codex.api.received(text));
    await session.waitForState('working');
    await session.pane.waitForText(BUSY);
    await session.pane.press('Escape');
    await session.waitForState('idle');
  });

  test('an API error and a used-up quota are errors, though no hook fires', async () => {
    await session.prompt([failure(400, {message: 'That model is retired.'})]);
    await session.waitForState('error', ({detail}) => detail === 'That model is retired.');
    await session.prompt([failure(429, {type: 'usage_limit_reached', resets_at: 4_000_000_000})]);
    await session.waitForState('error', ({detail}) => detail.startsWith('Usage limit reached: '));
  });

  test('a question outlives its turn, and a compaction ends idle', async () => {
    await session.prompt([
      call('request_user_input_async', {questions: [ASYNC_QUESTION]}),
      say('Do tell me.'),
    ]);
    await session.pane.waitForText(/Do tell me\.[^]*Worked for/);
    expect(await session.waitForState('question')).toMatchObject({detail: 'Which licence?'});
    const summary = held(say('A summary.'));
    desk.codex.api.next(summary.step);
    await waitPastQueue();
    await session.submit('/compact');
    await session.waitForState('compacting');
    summary.release();
    await session.waitForState('idle');
  });

  test('a plan waits until it is implemented, and a review ends as done', async () => {
    await session.enterPlanMode();
    await session.prompt([say('<proposed_plan>\n# Add a cache\n</proposed_plan>')]);
    expect(await session.waitForState('approval')).toMatchObject({detail: 'Plan: Add a cache'});
    await session.pane.waitForText('Implement this plan?');
    await session.pane.press('Enter');
    await session.waitForState('done');
    await session.pane.waitForText(/Implement the plan\.[^]*Worked for/);
    desk.codex.api.next(say('The review found nothing.'));
    await session.submit('/review the cache');
    await session.waitForState('done', ({detail}) => detail === 'The review found nothing.');
  });

  test('/new replaces the row, /quit removes it, and resume brings the old one back in its new pane', async () => {
    const [first] = await ids();
    await session.submit('/new');
    await desk.waitForStatus(({sessions}) => sessions.length === 1 && sessions[0].id !== first);
    await session.submit('/quit');
    await desk.waitForStatus(({sessions}) => sessions.length === 0);
    session = await desk.codex.start(desk.tmux, {args: [...args, 'resume', first.replace('codex-', '')]});
    expect(await session.waitForState('idle')).toMatchObject({
      id: first,
      terminal: expect.stringMatching(await session.pane.terminalName()),
    });
    process.kill(session.pid, 'SIGKILL');
    await desk.waitForStatus(({sessions}) => sessions.length === 0);
  });

  test('a request that auto-review settles never alerts', async () => {
    const needs = async () => (await desk.alerts.titles()).filter((title) => title.includes('permission'));
    const before = await needs();
    const review = held(say('{"outcome":"allow"}'));
    desk.codex.api.review(review.step);
    session = await desk.codex.start(desk.tmux, {args: [...args, '--approve-for-me']});
    await session.prompt([command('touch reviewed')]);
    await review.asked;
    expect(await waitFor(session.row)).toMatchObject({state: 'working', requests: []});
    review.release();
    await session.waitForState('done');
    expect(desk.has('reviewed')).toBe(true);
    expect(await needs()).toEqual(before);
  });
});
