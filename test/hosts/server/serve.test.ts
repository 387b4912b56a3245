import {expect, test} from 'vitest';
import {areAlertsDelegated} from '../../../src/hosts/delegated-alerts.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {sidecarOf} from '../../support/sidecar.ts';
import {startStream} from '../../support/stream.ts';
import {waitFor} from '../../support/wait.ts';

test('a reader gets a snapshot and then changes, marks a session, and silences nothing', async () => {
  const sandbox = enterSandbox();
  const [claude, bystander] = ['api', 'web'].map((project) => fakeClaude(sandbox, {project}));
  const stream = startStream(sandbox);
  await stream.sessionWhere(({project}) => project === 'web');
  expect(stream.reports[0]).toMatchObject({version: 1, type: 'snapshot', sessions: [{}, {}]});

  await claude.prompt();
  await claude.stop('All green.');
  const done = await stream.sessionWhere(({state}) => state === 'done');
  expect(done).toMatchObject({project: 'api', detail: 'All green.', unseen: true, mute: null});
  expect(done).not.toHaveProperty('pid');
  expect(JSON.stringify(stream.reports.slice(1))).not.toContain(bystander.cwd);

  stream.send({type: 'seen', session: done.id, episode: done.episode, seen: true});
  stream.send({type: 'mute', session: done.id, untilMs: null});
  await stream.sessionWhere(({state, unseen, mute}) => state === 'done' && !unseen && mute);
  stream.send({type: 'unmute', session: done.id});
  await waitFor(async () => (await sandbox.status()).sessions.every(({muted}) => !muted));
  await claude.kill();
  await waitFor(() => stream.reports.some(({removed}) => removed?.includes(done.id)));
  expect(areAlertsDelegated()).toBe(false);
});

test('only a fitting answer that comes in time, and first, decides a request', async () => {
  const sandbox = enterSandbox();
  const {id, decision} = await fakeClaude(sandbox).ask();
  const stream = startStream(sandbox);
  await stream.sessionWhere(({requests}) => requests[0]?.answerable);
  stream.child.stdin.write(`allow\n{"version":2,"type":"answer"}\n`);
  stream.send({type: 'answer', request: id, answer: {decision: 'yes'}});

  expect(await stream.answer('../other', {decision: 'allow'})).toBe('lost');
  expect(await stream.answer(id, {decision: 'allow', offers: [7]})).toBe('refused');
  expect(await stream.answer(id, {decision: 'allow'}, {expiresAtMs: Date.now() - 1})).toBe('late');
  expect(await stream.answer(id, {decision: 'deny', message: 'Not now.'})).toBe('sent');
  expect(await stream.answer(id, {decision: 'allow'})).toBe('lost');
  expect(await decision).toMatchObject({behavior: 'deny', message: expect.stringContaining('Not now.')});

  stream.child.stdin.end();
  const {exitCode, stderr} = await stream.child;
  expect(exitCode).toBe(0);
  expect(stderr).toContain('line 1 of the input was ignored: allow is not a JSON object');
  expect(stderr).toContain('line 3 of the input was ignored: its "answer.decision" is missing or wrong.');
});

test.each([{CLAUDECODE: '1'}, {CODEX_THREAD_ID: 'a'}])(
  'with %j it takes no answer and no claim',
  async (env) => {
    const sandbox = enterSandbox();
    const {id} = await fakeClaude(sandbox).ask();
    const stream = startStream(sandbox, env);
    const {requests} = await stream.sessionWhere((session) => session.requests[0]);
    expect(requests[0]).toMatchObject({
      answerable: false,
      whyNot: expect.stringContaining('started this stream'),
    });
    stream.send({type: 'claim'});
    expect(await stream.answer(id, {decision: 'allow'})).toBe('refused');
    expect(areAlertsDelegated()).toBe(false);
    expect((await sandbox.status()).sessions[0].requests[0].answerable).toBe(true);
  },
);

test('a claim holds until the stream ends, but not on a machine that has hosts itself', async () => {
  const sandbox = enterSandbox();
  const stream = startStream(sandbox);
  stream.send({type: 'claim'});
  await waitFor(() => areAlertsDelegated());
  stream.child.stdin.end();
  await stream.child;
  expect(areAlertsDelegated()).toBe(false);

  sandbox.configure({hosts: {box: {}}});
  const second = startStream(sandbox);
  second.send({type: 'claim'});
  await second.answer('none', {decision: 'deny'});
  expect(areAlertsDelegated()).toBe(false);
  expect(second.reports[0].warnings).toEqual([]);
});

test('a request too large to send shows its summary, and cannot be answered', async () => {
  const sandbox = enterSandbox();
  await fakeClaude(sandbox).ask('Write', {file_path: '/srv/big.txt', content: 'x'.repeat(5e6)});
  const {stdout} = await sandbox.bellboard(['stream'], {input: ''});
  expect(JSON.parse(stdout).sessions[0].requests).toMatchObject([
    {summary: expect.stringContaining('big.txt'), body: {type: 'hidden'}, answerable: false},
  ]);
});

test('it ends quietly when its reader leaves', async () => {
  const sandbox = enterSandbox();
  const stream = startStream(sandbox);
  await waitFor(() => stream.reports.length > 0);
  stream.child.stdout.destroy();
  stream.send({type: 'answer', request: 'none', answer: {decision: 'deny'}});
  expect(await stream.child).toMatchObject({exitCode: 0, stderr: ''});
});

test('a last line without a line break is handled', async () => {
  const sandbox = enterSandbox();
  const {id, decision} = await fakeClaude(sandbox).ask();
  const input = JSON.stringify({version: 1, type: 'answer', request: id, answer: {decision: 'allow'}});
  expect((await sandbox.bellboard(['stream'], {input})).stdout).toContain('"outcome":"sent"');
  expect(await decision).toMatchObject({behavior: 'allow'});
});

test('a sidecar that is killed under a stream is started again', async () => {
  const sandbox = useSandbox({sidecar: true});
  const sidecar = sidecarOf(sandbox);
  startStream(sandbox);
  const pid = await sidecar.waitForPid();
  process.kill(pid, 'SIGKILL');
  expect(await sidecar.waitForPid(pid)).not.toBe(pid);
});
