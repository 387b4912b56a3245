import fs from 'node:fs';
import {expect, onTestFinished, test} from 'vitest';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {bash, call, createGate} from './support/messages-api.ts';

async function start({setup = true, settings = {}, ...options}: any = {}) {
  const sandbox = useSandbox();
  const tmux = createTmux(sandbox);
  const claude = await prepareClaude(sandbox, {settings});
  if (setup) await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const session = await claude.start(tmux, options);
  await session.waitForState('idle');
  return {sandbox, tmux, claude, api: claude.api, session};
}

function gated() {
  const gate = createGate();
  onTestFinished(() => gate.open());
  return gate;
}

const says = (text) => (row) => row.detail.includes(text);
const until = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;
const ALLOW_BASH = {permissions: {defaultMode: 'default', allow: ['Bash']}};
const QUESTION = call('AskUserQuestion', {
  questions: [
    {
      question: 'Which colour?',
      header: 'Colour',
      multiSelect: false,
      options: ['Red', 'Blue'].map((label) => ({label, description: label})),
    },
  ],
});

test('before setup, a session goes through approval, work, question, done, error and its end', async () => {
  const {sandbox, session} = await start({setup: false});
  await session.prompt([bash(`touch started; ${until('go')}`), QUESTION, 'All set.\nMore.']);
  await session.waitForState('approval', says('touch started'));
  await session.answerDialog('Do you want to proceed?');
  expect(await session.waitForState('working', says('touch started'))).toMatchObject({
    requests: [],
    tool: 'Bash',
  });

  sandbox.write('proj/go', '');
  await session.waitForState('question', says('Which colour?'));
  await session.answerDialog('enter to select');
  expect(await session.waitForState('done')).toMatchObject({
    detail: 'All set.',
    unseen: true,
    title: 'A scripted title',
    model: 'claude-opus-5-6',
  });

  for (const [status, type] of [
    [400, 'invalid_request_error'],
    [401, 'authentication_error'],
    [429, 'rate_limit_error'],
  ]) {
    const before = await session.row();
    await session.prompt([{error: {status, type, message: `Refused with ${status}`}}]);
    await session.waitForState('error', (row) => row.since !== before.since);
  }
  expect((await session.row()).detail).toContain('429');

  process.kill(session.pid, 'SIGKILL');
  await waitFor(async () => !(await session.row()));
  expect(fs.existsSync(session.statusFile)).toBe(true);
});

test('Esc ends in idle: before the first token, while streaming, during a tool and on a prompt', async () => {
  const {sandbox, session} = await start({
    settings: {permissions: {defaultMode: 'default', allow: ['Bash(sleep *)']}},
  });
  const interrupt = async () => {
    await session.pane.press('Escape');
    expect(await session.waitForState('idle')).toMatchObject({unseen: false, requests: []});
    // An early Esc puts the prompt back for editing.
    await session.pane.press('C-u');
  };
  for (const [gate, when] of [
    [gated(), 'after'],
    [gated(), 'stall'],
  ]) {
    await session.prompt([{text: 'Thinking', [when]: gate}]);
    await waitFor(() => gate.reached);
    await session.waitForState('working');
    await interrupt();
  }
  await session.prompt([bash('sleep 1.5', {timeout: 60_000}), {after: gated()}]);
  await session.waitForState('working', says('sleep'));
  await interrupt();

  await session.prompt([bash('touch never')]);
  await session.waitForState('approval');
  await session.pane.waitForText('Do you want to proceed?');
  await interrupt();
  expect(fs.existsSync(`${sandbox.home}/proj/never`)).toBe(false);
});

test('a row keeps its number and mute through /rename, compaction and /clear, and goes with /exit', async () => {
  const {sandbox, api, session} = await start();
  await session.prompt(['One.']);
  const {id, number} = await session.waitForState('done');
  await sandbox.bellboard(['mute', '--session', String(number)]);
  await session.submit('/rename my-name');
  await session.waitForState('done', (row) => row.title === 'my-name');

  api.compaction.after = gated();
  await session.submit('/compact');
  await session.waitForState('compacting');
  await waitFor(() => api.compaction.after.reached);
  await session.pane.press('Escape');
  await session.waitForState('idle');
  await session.pane.press('C-u');

  await session.prompt(['Two.']);
  await session.waitForState('done', says('Two.'));
  api.compaction.after = gated();
  await session.submit('/compact');
  await session.waitForState('compacting');
  api.compaction.after.open();
  await session.waitForState('idle');

  await session.prompt(['Three.']);
  await session.waitForState('done', says('Three.'));
  await session.submit('/clear');
  await session.waitForState('idle');
  expect((await sandbox.status()).sessions).toMatchObject([{id, number, muted: true}]);
  await session.submit('/exit');
  await waitFor(async () => !(await session.row()));
});

test('a turn goes on after an automatic compaction', async () => {
  const {api, session} = await start({settings: ALLOW_BASH});
  await session.prompt(['One.']);
  await session.waitForState('done');
  api.compaction.after = gated();
  await session.prompt([{...bash('true'), usage: {cache_read_input_tokens: 990_000}}]);
  await session.waitForState('compacting');
  const resumed = gated();
  api.intercept = ({tools}) => tools?.length && {text: 'Went on.', after: resumed};
  api.compaction.after.open();
  await waitFor(() => resumed.reached);
  await session.waitForState('working');
  resumed.open();
  expect(await session.waitForState('done')).toMatchObject({detail: 'Went on.'});
});

test('background work holds the row until it ends, an old server does not, and a timer does', async () => {
  const {sandbox, session} = await start({settings: ALLOW_BASH});
  await session.prompt([bash(until('built'), {run_in_background: true}), 'Building.']);
  expect(await session.waitForState('background')).toMatchObject({
    detail: 'Building.',
    waitingFor: until('built'),
  });
  sandbox.write('proj/built', '');
  await session.waitForState('done', says('Done.'));

  await session.prompt([bash(until('never'), {run_in_background: true}), 'Serving.']);
  await session.waitForState('background', says('Serving.'));
  await session.prompt(['Something else.']);
  await session.waitForState('done', says('Something else.'));

  await session.submit('/clear');
  await session.waitForState('idle');
  await session.prompt([
    call('CronCreate', {cron: '17 7 1 1 *', prompt: 'check', recurring: false}),
    'Scheduled.',
  ]);
  expect(await session.waitForState('background')).toMatchObject({waitingFor: 'a scheduled wake-up'});
});

test('a background command that is stopped from /tasks lets the row go', async () => {
  const {session} = await start({settings: ALLOW_BASH});
  await session.prompt([bash(until('never'), {run_in_background: true}), 'Serving.']);
  await session.waitForState('background');
  await session.submit('/tasks');
  await session.pane.waitForText(/x to stop/);
  expect((await session.row()).state).toBe('background');
  await session.pressUntil('x', (screen) => !screen.includes('x to stop'));
  await session.pane.press('Escape');
  await session.waitForState('done');
});

test('turns that no prompt hook announces read as working: a queued prompt after Esc, and !command', async () => {
  const {sandbox, session} = await start();
  const [first, queued] = [gated(), gated()];
  await session.prompt([{text: 'Slow', stall: first}]);
  await waitFor(() => first.reached);
  await session.prompt([{text: 'The queued one.', after: queued}]);
  await session.pane.waitForText(/queued/i);
  await session.pane.press('Escape');
  await waitFor(() => queued.reached);
  await session.waitForState('working');
  queued.open();
  await session.waitForState('done', says('The queued one.'));

  await session.submit(`!${until('go')}`);
  await session.waitForState('working');
  sandbox.write('proj/go', '');
  expect((await session.waitForState('done')).unseen).toBe(true);
});

test("work goes on when another tool's Stop hook blocks", async () => {
  const block = `test -e blocked || { touch blocked; echo '{"decision":"block","reason":"Go on."}'; }`;
  const settings = {hooks: {Stop: [{hooks: [{type: 'command', command: block}]}]}};
  const {sandbox, session} = await start({settings});
  const gate = gated();
  await session.prompt(['Not yet.', {text: 'Now.', after: gate}]);
  await waitFor(() => gate.reached);
  await waitFor(async () => !(await sandbox.run('grep', ['-rq', 'Not yet.', sandbox.state])).failed);
  expect((await session.row()).state).toBe('working');
  gate.open();
  await session.waitForState('done', says('Now.'));
});

test('a script is counted and never held, and the spare worker of `claude agents` has no row', async () => {
  const {sandbox, tmux, claude, api, session} = await start();
  const gate = gated();
  const script = sandbox.run(
    claudeBinary(),
    ['-p', api.script([bash('touch never'), {text: 'Scripted.', after: gate}])],
    {env: claude.env, stdin: 'ignore'},
  );
  await waitFor(() => gate.reached);
  expect(await sandbox.status()).toMatchObject({unattended: 1, sessions: [{pid: session.pid}]});
  gate.open();
  expect((await script).stdout).toBe('Scripted.');

  await tmux.open([claudeBinary(), 'agents'], {env: claude.env, cwd: session.cwd});
  const statusFiles = () =>
    fs.readdirSync(`${claude.home}/sessions`).filter((name) => /^\d+\.json$/.test(name));
  await waitFor(() =>
    statusFiles().some((name) => sandbox.read(`${claude.home}/sessions/${name}`).includes('"spare":true')),
  );
  expect((await sandbox.status()).sessions).toMatchObject([{pid: session.pid}]);
});
